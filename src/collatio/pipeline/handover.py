"""Taking what a person corrected for a probe into the run that follows its plan."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from collatio.errors import InputError, RecordError
from collatio.page import Page
from collatio.sources import Scan
from collatio.workspace import Workspace
from collatio.workspace.names import identity
from collatio.workspace.record import support


def take_corrections(
    folder: Path, scans: Sequence[Scan], workspace: Workspace, report: Callable[[str], object]
) -> None:
    """From the workspace in `folder`, for the same images. A page's own correction stays."""
    earlier = Workspace(folder)
    if not earlier.exists():
        report(f"{folder}: the plan takes corrected pages from there, but it is not a workspace")
        return
    names = [brief.name for brief in earlier.briefs(earlier.names()) if brief.corrected]
    corrected = {identity(page.source): page for page in earlier.readable(names) if page.source}
    for scan in scans:
        with suppress(InputError, RecordError):  # the run itself names a bad page
            if (source := corrected.get(identity(scan.source))) and source.digest == scan.digest():
                workspace.update(scan.name, partial(_take, source, scan))


def _take(source: Page, scan: Scan, page: Page) -> None:
    if page.correction:
        return
    page.correction, page.size, page.rotation = source.correction, source.size, source.rotation
    if page.digest is None:
        page.source, page.digest, page.stamp = scan.source, source.digest, scan.stamp
        page.document, page.label, page.order = scan.document, scan.label, scan.order
    if page.digest == source.digest:
        for reading in source.readings:
            if reading.finish != "error":
                support(page, reading)
