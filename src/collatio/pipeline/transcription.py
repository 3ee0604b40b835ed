"""The run from inputs to workspace."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

from collatio.errors import UsageError
from collatio.pipeline import passes
from collatio.pipeline.cluster.submitting import check_slurm, submit
from collatio.pipeline.handover import take_corrections
from collatio.pipeline.lineup import Lineup
from collatio.pipeline.preparation import check_limit, enrolled, listing_of, options_of
from collatio.pipeline.reporting import Reporter
from collatio.pipeline.restriction import admit, restricting
from collatio.pipeline.run import Run
from collatio.pipeline.sharding import Part, Shard, shard_of, task_of
from collatio.pipeline.sitting import Sitting
from collatio.pipeline.workers import Pool
from collatio.settings import NAME, load
from collatio.settings.plan import Quantity, plan_of
from collatio.settings.slurm import slurm_of
from collatio.text.paths import Several, Where
from collatio.workspace import Workspace
from collatio.workspace.jobs import JobReport
from collatio.workspace.restriction import mark

_log = logging.getLogger("collatio")


def transcribe(
    inputs: Several,
    out: Where,
    *,
    engine: str | Sequence[str] = (),
    escalate: str | Sequence[str] = (),
    budget: Quantity | Sequence[Quantity] = (),
    target: Quantity | None = None,
    plan: Where | None = None,
    lang: str | Sequence[str] = (),
    lines: bool = False,
    pages: str | None = None,
    metadata: Where | None = None,
    jobs: int | None = None,
    settings: Where | None = None,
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
            "--batch takes neither --shard nor --slurm, since one run must keep count of what was sent. "
            "Read the pages so with the built-in reader first, and a run with --batch has its witness ready"
        )
    if cluster and not dry_run:
        check_slurm()

    listing = listing_of(inputs, pages, metadata, workspace, report)
    by = restricting(restricted, (settings, configured), (plan, planned))
    # The server of a job is not there yet to be asked.
    admit(lineup.engines, listing.scans, workspace, by, dry_run or bool(cluster and cluster.server))
    scans = whole = listing.scans if dry_run else enrolled(listing.scans, workspace)
    if by and not dry_run:
        mark(workspace)
    part, job = None, JobReport()
    if wanted:
        scans = [scan for scan in whole if shard_of(scan.name, wanted.of) == wanted.number]
        part = Part(lambda: whole)
        job = JobReport(shard=wanted.number, shards=wanted.of, task=task_of(whole, planned, options))
    if planned.corrections and not dry_run:
        take_corrections(planned.corrections, scans, workspace, report)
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
