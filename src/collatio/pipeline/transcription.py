"""The run from inputs to workspace."""

import logging
import os
import re
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from collatio.engines import Composite, Engine, Named, Options, is_remote, make_engine
from collatio.errors import UsageError
from collatio.pipeline import restriction
from collatio.pipeline.job import Job
from collatio.pipeline.run import Run
from collatio.pipeline.threads import work_through
from collatio.pipeline.workers import Pool, cores
from collatio.settings import NAME, load, tuning_of
from collatio.sources import Listing, apply_metadata, find
from collatio.workspace import Workspace

PathLike = str | os.PathLike[str]

_log = logging.getLogger("collatio")


def transcribe(
    inputs: PathLike | Sequence[PathLike],
    out: PathLike,
    *,
    engine: str = "builtin",
    lang: str | Sequence[str] = (),
    lines: bool = False,
    pages: str | None = None,
    metadata: PathLike | None = None,
    jobs: int | None = None,
    settings: PathLike | None = None,
    restricted: bool = False,
    max_cost: float | None = None,
    dry_run: bool = False,
    progress: Callable[[Run], None] | None = None,
    report: Callable[[str], object] = _log.warning,
    **tuning: object,
) -> Run:
    """Read every page of `inputs` into the workspace `out`. Calling it again finishes what is left.

    A page that fails is recorded and counted in the result, and the others go on. `progress` is called
    at the start and after each page, and `report` with each warning. `tuning` is any of an engine's
    settings in `collatio.toml`, such as `prior`, `by` or `preprocess`. A bad key, a spent quota or
    `max_cost` ends the run early, with the cause in `stopped`. Raises CollatioError if nothing can start
    or `out` cannot be written.
    """
    if jobs is not None and jobs < 1:
        raise UsageError("--jobs must be at least 1")
    codes = re.findall(r"[^\s,+]+", lang if isinstance(lang, str) else ",".join(lang))
    configured, workspace = load(settings), Workspace(out)
    options = Options(tuple(codes), lines, tuning_of(**tuning), configured.engines, jobs)
    named = Named(engine, make_engine(engine, options))
    composite = named.engine if isinstance(named.engine, Composite) else None
    _check_limit(max_cost, named.engine)

    listing = _listing(inputs, pages, workspace)
    scans = apply_metadata(listing.scans, Path(metadata), report) if metadata else listing.scans
    if is_remote(named.engine):
        by = "--restricted" if restricted else str(settings or NAME) if configured.restricted else None
        restriction.refuse_if_restricted(engine, scans, workspace, by)
    if not dry_run:
        if composite:
            composite.check()
        scans = [replace(scan, name=name) for name, scan in zip(workspace.enrol(scans), scans, strict=True)]
        if restricted or configured.restricted:
            restriction.mark(workspace)
    run = Run(
        out=workspace.path.resolve(),
        names=[scan.name for scan in scans],
        total=len(scans),
        waiting=len(scans),
        passed_over=listing.passed_over,
        cost=0 if _is_priced(named.engine) else None,
        dry_run=dry_run,
    )
    count = min(jobs or cores(), cores(), len(scans))
    with closing(Pool(count)) as pool:
        job = Job(workspace, named, pool, metadata is not None)
        if composite:
            from collatio.pipeline.composing import ComposingJob
            from collatio.pipeline.estimate import estimate

            job = ComposingJob(workspace, named, pool, metadata is not None, scans, max_cost)
            count = min(count + composite.at_once, len(scans))
            if dry_run:
                estimate(job, composite, scans, run)
        if not dry_run:
            work_through(scans, job, count, run, progress or (lambda _: None), report)
    return run


def _listing(inputs: PathLike | Sequence[PathLike], pages: str | None, workspace: Workspace) -> Listing:
    given = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    sources = [each if isinstance(each, str) else Path(each) for each in given]
    listing = find(sources, pages=pages, cache=workspace.private / "iiif", ignore=workspace.path)
    if not listing.scans:
        raise UsageError(f"No images, PDFs or IIIF manifests found in {', '.join(map(str, sources))}")
    return listing


def _is_priced(engine: Engine) -> bool:
    return engine.priced if isinstance(engine, Composite) else not is_remote(engine)


def _check_limit(max_cost: float | None, engine: Engine) -> None:
    if max_cost is not None and not max_cost >= 0:
        raise UsageError("--max-cost must be a number of US dollars, 0 or more")
    if max_cost is not None and not _is_priced(engine):
        raise UsageError(
            f"--max-cost needs the engine's prices, which are not known. Define the engine in {NAME}, "
            "with price_input and price_output in US dollars for a million tokens"
        )
