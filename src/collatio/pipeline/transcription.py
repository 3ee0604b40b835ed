"""The run from inputs to workspace."""

import logging
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from collatio.engines import Composite, Named, Options, is_remote
from collatio.errors import StopError, UsageError
from collatio.llm import Ledger
from collatio.pipeline import restriction
from collatio.pipeline.job import Job
from collatio.pipeline.lineup import Lineup, is_priced
from collatio.pipeline.run import Run
from collatio.pipeline.sitting import Sitting
from collatio.pipeline.workers import Pool, cores
from collatio.settings import NAME, Definition, load, tuning_of
from collatio.settings.plan import Quantity, plan_of
from collatio.sources import Listing, Scan, apply_metadata, find
from collatio.workspace import Workspace

PathLike = str | os.PathLike[str]

_log = logging.getLogger("collatio")


def transcribe(
    inputs: PathLike | Sequence[PathLike],
    out: PathLike,
    *,
    engine: str | Sequence[str] = (),
    escalate: str | Sequence[str] = (),
    budget: Quantity | Sequence[Quantity] = (),
    target: Quantity | None = None,
    plan: PathLike | None = None,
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

    `engine` is the built-in reader unless given, and several are collated. `escalate` names further engines,
    or "person", for the pages that need them most, within `budget` (0.2 of the pages, or "$5") or until the
    expected CER is down to `target`. `plan` is a file that may say all this, and choose engines by page.

    A page that fails is recorded and counted in the result, and the others go on. `progress` is called
    at the start and after each page, and `report` with each warning. `tuning` is any of an engine's
    settings in `collatio.toml`, such as `prior`, `by` or `preprocess`. A bad key, a spent quota or
    `max_cost` ends the run early, with the cause in `stopped`. Raises CollatioError if nothing can start
    or `out` cannot be written.
    """
    configured, workspace = load(settings), Workspace(out)
    planned = plan_of(plan, engine, escalate, budget, target)
    definitions = configured.engines | planned.engines
    options = options_of(lang or planned.lang, lines or planned.lines, jobs, definitions, tuning)
    lineup = Lineup(planned, options)
    check_limit(max_cost, lineup.engines)

    listing = listing_of(inputs, pages, workspace)
    scans = apply_metadata(listing.scans, Path(metadata), report) if metadata else listing.scans
    restrictions = {
        "--restricted": restricted,
        settings or NAME: configured.restricted,
        plan: planned.restricted,
    }
    by = next((str(cause) for cause, holds in restrictions.items() if holds), None)
    admit(lineup.engines, scans, workspace, by, dry_run)
    scans = scans if dry_run else enrolled(scans, workspace)
    if by and not dry_run:
        restriction.mark(workspace)
    with closing(Pool(min(jobs or cores(), cores(), len(scans)))) as pool:
        sitting = Sitting(
            workspace, scans, pool, bool(metadata), max_cost, progress or (lambda _: None), report
        )
        run = sitting.tally(scans)
        run.passed_over, run.dry_run = listing.passed_over, dry_run
        _read(sitting, lineup, run)
    return run


def _read(sitting: Sitting, lineup: Lineup, run: Run) -> None:
    if lineup.is_routed or isinstance(lineup.first.engine, Composite):
        _compose(sitting, lineup, run)
    elif not run.dry_run:
        job = Job(sitting.workspace, lineup.first, sitting.pool, sitting.has_metadata)
        sitting.work(job, lineup.engines, sitting.scans, run)
    # Only a model's replies show whether anything was bought at an unknown price.
    unpriced = [each.engine for each in lineup.engines if not is_priced(each.engine)]
    if any(run.dry_run or not isinstance(engine, Composite) for engine in unpriced):
        run.cost = None


def _compose(sitting: Sitting, lineup: Lineup, run: Run) -> None:
    # The built-in reader alone should not wait for these to load.
    from collatio.pipeline.composing import ComposingJob
    from collatio.pipeline.escalation import spend_budgets
    from collatio.pipeline.estimate import estimate
    from collatio.pipeline.routing import RoutedJob

    job = RoutedJob(sitting, lineup) if lineup.is_routed else ComposingJob(sitting, lineup.first)
    if run.dry_run:
        estimate(job, lineup, sitting.scans, run)
        return
    composites = [each.engine for each in lineup.engines if isinstance(each.engine, Composite)]
    for engine in composites:
        engine.begin(sitting.workspace.private)
    sitting.work(job, lineup.engines, sitting.scans, run)
    if isinstance(job, RoutedJob) and not (run.stopped or run.waiting):
        spend_budgets(sitting, job, run)
    for engine in composites:
        try:
            if awaited := engine.end():
                run.deferred = f"{run.deferred or ''} {awaited}".strip()
        except StopError as error:
            run.stopped = run.stopped or str(error)


def options_of(
    lang: str | Sequence[str],
    lines: bool,
    jobs: int | None,
    definitions: Mapping[str, Definition],
    tuning: Mapping[str, object],
) -> Options:
    if jobs is not None and jobs < 1:
        raise UsageError("--jobs must be at least 1")
    codes = re.findall(r"[^\s,+]+", lang if isinstance(lang, str) else ",".join(lang))
    return Options(tuple(codes), lines, tuning_of(**tuning), definitions, jobs)


def listing_of(inputs: PathLike | Sequence[PathLike], pages: str | None, workspace: Workspace) -> Listing:
    given = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    sources = [each if isinstance(each, str) else Path(each) for each in given]
    listing = find(sources, pages=pages, cache=workspace.private / "iiif", ignore=workspace.path)
    if not listing.scans:
        raise UsageError(f"No images, PDFs or IIIF manifests found in {', '.join(map(str, sources))}")
    return listing


def admit(
    engines: Sequence[Named], scans: Sequence[Scan], workspace: Workspace, by: str | None, dry_run: bool
) -> None:
    """Raises UsageError if an engine may not have these pages, and only then asks whether each is ready."""
    if remote := next((named for named in engines if is_remote(named.engine)), None):
        restriction.refuse_if_restricted(remote.name, scans, workspace, by)
    for named in engines:
        if isinstance(named.engine, Composite) and not dry_run:
            named.engine.check()


def enrolled(scans: Sequence[Scan], workspace: Workspace) -> list[Scan]:
    return [replace(scan, name=name) for name, scan in zip(workspace.enrol(scans), scans, strict=True)]


def check_limit(max_cost: float | None, engines: Sequence[Named]) -> None:
    if max_cost is not None:
        Ledger.within(max_cost, priced=all(is_priced(named.engine) for named in engines))
