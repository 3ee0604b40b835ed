"""The run from inputs to workspace."""

import gc
import logging
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from collatio.engines import Named, Options
from collatio.errors import UsageError
from collatio.llm import Ledger
from collatio.pipeline import passes
from collatio.pipeline.cluster.submitting import check_slurm, submit
from collatio.pipeline.lineup import Lineup, is_priced
from collatio.pipeline.reporting import Reporter
from collatio.pipeline.restriction import admit as admit
from collatio.pipeline.run import Run
from collatio.pipeline.sharding import Part, Shard, shard_of, task_of
from collatio.pipeline.sitting import Sitting
from collatio.pipeline.workers import Pool
from collatio.settings import NAME, Definition, load, tuning_of
from collatio.settings.plan import Quantity, plan_of
from collatio.settings.slurm import slurm_of
from collatio.sources import Listing, Scan, apply_metadata, find
from collatio.workspace import Workspace
from collatio.workspace.jobs import JobReport
from collatio.workspace.restriction import mark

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
    shard: str | tuple[int, int] | None = None,
    slurm: bool | Mapping[str, object] = False,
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

    `shard`, such as "2/8", reads one part of the pages. `slurm` submits all the parts as jobs and returns at
    once; it may be a mapping, which is laid over the `[slurm]` table of the settings.

    A page that fails is recorded and counted in the result, and the others go on. `progress` is called
    at the start and after each page, and `report` with each warning. `tuning` is any of an engine's
    settings in `collatio.toml`, such as `prior`, `by` or `preprocess`. A bad key, a spent quota or
    `max_cost` ends the run early, with the cause in `stopped`. Raises CollatioError if nothing can start
    or `out` cannot be written.
    """
    configured, workspace = load(settings), Workspace(out)
    planned = plan_of(plan, engine, escalate, budget, target)
    wanted = None if shard is None else Shard.parse(shard)
    cluster = slurm_of(planned.slurm or configured.slurm, slurm) if slurm or slurm == {} else None
    definitions = configured.engines | planned.engines
    options = options_of(lang or planned.lang, lines or planned.lines, jobs, definitions, tuning)
    lineup = Lineup(planned, options)
    check_limit(max_cost, lineup.engines)
    if cluster and wanted:
        raise UsageError(f"--slurm divides the pages itself: leave out --shard, and set shards in {NAME}")
    if lineup.is_batched and (cluster or wanted):
        raise UsageError(
            "--batch takes neither --shard nor --slurm. Read the pages so with the built-in reader first, "
            "and a run with --batch then has its witness ready"
        )
    if cluster and not dry_run:
        check_slurm()

    listing = listing_of(inputs, pages, workspace)
    scans = apply_metadata(listing.scans, Path(metadata), report) if metadata else listing.scans
    restrictions = {
        "--restricted": restricted,
        settings or NAME: configured.restricted,
        plan: planned.restricted,
    }
    by = next((str(cause) for cause, holds in restrictions.items() if holds), None)
    # The server of a job is not there yet to be asked.
    admit(lineup.engines, scans, workspace, by, dry_run or bool(cluster and cluster.server))
    scans = whole = scans if dry_run else enrolled(scans, workspace)
    if by and not dry_run:
        mark(workspace)
    part, job = None, JobReport()
    if wanted:
        scans = [scan for scan in whole if shard_of(scan.name, wanted.of) == wanted.number]
        part = Part(lambda: whole)
        job = JobReport(shard=wanted.number, shards=wanted.of, task=task_of(whole, planned, options))
    with closing(Pool.of(jobs, len(scans))) as pool:
        sitting = Sitting(
            workspace, scans, pool, bool(metadata), max_cost, progress or (lambda _: None), report
        )
        run = sitting.tally(scans)
        run.passed_over, run.dry_run = listing.passed_over, dry_run
        if dry_run:
            passes.foresee(sitting, lineup, run)
        elif cluster:
            submit(sitting, lineup, cluster, run)
        else:
            reporter = Reporter(workspace, job)
            with reporter.reporting():
                passes.read(sitting, lineup, run, reporter, part)
    return run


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


@contextmanager
def _uncollected() -> Iterator[None]:
    """A listing makes millions of lasting objects, which the collector would walk time and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_uncollected()
def listing_of(inputs: PathLike | Sequence[PathLike], pages: str | None, workspace: Workspace) -> Listing:
    given = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    sources = [each if isinstance(each, str) else Path(each) for each in given]
    listing = find(sources, pages=pages, cache=workspace.private / "iiif", ignore=workspace.path)
    if not listing.scans:
        raise UsageError(f"No images, PDFs or IIIF manifests found in {', '.join(map(str, sources))}")
    return listing


def enrolled(scans: Sequence[Scan], workspace: Workspace) -> list[Scan]:
    named = zip(workspace.enrol(scans), scans, strict=True)
    return [scan if name == scan.name else replace(scan, name=name) for name, scan in named]


def check_limit(max_cost: float | None, engines: Sequence[Named]) -> None:
    if max_cost is not None:
        Ledger.within(max_cost, priced=all(is_priced(named.engine) for named in engines))
