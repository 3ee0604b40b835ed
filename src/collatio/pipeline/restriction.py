"""The rule on restricted collections, for pages that are about to be read."""

from collections.abc import Sequence
from itertools import chain

from collatio.sources import Scan
from collatio.workspace import Workspace
from collatio.workspace.restriction import MARK, mark, readable_pages, refuse

__all__ = ["MARK", "mark", "readable_pages", "refuse_if_restricted"]


def refuse_if_restricted(engine: str, scans: Sequence[Scan], workspace: Workspace, by: str | None) -> None:
    """For an engine that is remote. `by` names an option or setting that restricts the whole run."""
    places = [place for scan in scans for place in (scan.source.location, scan.document.location)]
    documents = {scan.document.location: scan.document for scan in scans}
    # The workspace remembers a table of metadata that this run was not given.
    earlier = (
        page.document
        for page in readable_pages(workspace)
        if page.document and page.document.location in documents
    )
    refuse(
        f"{engine}, or its prior,", [*places, workspace.path / MARK], chain(documents.values(), earlier), by
    )
