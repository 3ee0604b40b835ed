"""What a run and a probe both do before they read: from the user's options to named pages."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from collatio.engines import Named, Options
from collatio.errors import UsageError
from collatio.llm import Ledger
from collatio.pipeline.collecting import uncollected
from collatio.pipeline.lineup import is_priced
from collatio.settings import Definition, tuning_of
from collatio.settings.values import several
from collatio.sources import Listing, Scan, apply_metadata, find
from collatio.text.paths import Several, Where, path_of
from collatio.workspace import Workspace


def options_of(
    lang: str | Sequence[str],
    lines: bool,
    jobs: int | None,
    definitions: Mapping[str, Definition],
    tuning: Mapping[str, object],
) -> Options:
    if jobs is not None and jobs < 1:
        raise UsageError("--jobs must be at least 1")
    codes = re.findall(r"[^\s,+]+", ",".join(several(lang)))
    return Options(tuple(codes), lines, tuning_of(**tuning), definitions, jobs)


def check_limit(max_cost: float | None, engines: Sequence[Named]) -> None:
    if max_cost is not None:
        Ledger.within(max_cost, priced=all(is_priced(named.engine) for named in engines))


@uncollected()
def listing_of(
    inputs: Several,
    pages: str | None,
    metadata: Where | None,
    workspace: Workspace,
    report: Callable[[str], object],
) -> Listing:
    # A string may be an address.
    sources = [each if isinstance(each, str) else Path(each) for each in several(inputs)]
    listing = find(sources, pages=pages, cache=workspace.private / "iiif", ignore=workspace.path)
    if not listing.scans:
        raise UsageError(f"No images, PDFs or IIIF manifests found in {', '.join(map(str, sources))}")
    if metadata:
        listing.scans = apply_metadata(listing.scans, path_of(metadata), report)
    return listing


@uncollected()
def enrolled(scans: Sequence[Scan], workspace: Workspace) -> list[Scan]:
    named = zip(workspace.enrol(scans), scans, strict=True)
    return [scan if name == scan.name else replace(scan, name=name) for name, scan in named]
