"""The passes over a run's pages: the first reading of those that need one, and then the routing."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from collatio.engines import Composite
from collatio.errors import StopError
from collatio.pipeline.job import Job
from collatio.pipeline.lineup import Lineup, is_priced
from collatio.pipeline.marks import Marks
from collatio.pipeline.reporting import Reporter
from collatio.pipeline.run import Run
from collatio.pipeline.sharding import Part
from collatio.pipeline.sitting import Sitting
from collatio.sources import Scan

if TYPE_CHECKING:
    from collatio.pipeline.routing import RoutedJob


def read(sitting: Sitting, lineup: Lineup, run: Run, reporter: Reporter, part: Part | None) -> None:
    shown = sitting.progress

    def progress(current: Run) -> None:
        reporter.note(current)
        shown(current)

    sitting = replace(sitting, progress=progress)
    marks = Marks(lineup, sitting.has_metadata)
    if lineup.is_routed:
        from collatio.pipeline.routing import RoutedJob

        routed = RoutedJob(sitting, lineup)
        _between_batches(sitting, lineup, run, lambda: _route(sitting, routed, run, reporter, part))
    else:
        job, left = _job(sitting, lineup), marks.unsettled(sitting.workspace, sitting.scans, run)
        job.mark = marks.of
        _between_batches(sitting, lineup, run, lambda: sitting.work(job, lineup.engines, left, run))
    # Only a model's replies show whether anything was bought at an unknown price.
    if any(not is_priced(each.engine) and not isinstance(each.engine, Composite) for each in lineup.engines):
        run.cost = None
    reporter.note(run)


def foresee(sitting: Sitting, lineup: Lineup, run: Run) -> None:
    """For a dry run."""
    from collatio.pipeline.composing import ComposingJob
    from collatio.pipeline.estimate import estimate
    from collatio.pipeline.routing import RoutedJob

    job = RoutedJob(sitting, lineup) if lineup.is_routed else _job(sitting, lineup)
    if isinstance(job, ComposingJob):
        estimate(job, lineup, sitting.scans, run)
    if not all(is_priced(each.engine) for each in lineup.engines):
        run.cost = None


def _job(sitting: Sitting, lineup: Lineup) -> Job:
    if not isinstance(lineup.first.engine, Composite):
        return Job(sitting.workspace, lineup.first, sitting.pool, sitting.has_metadata)
    # The built-in reader alone should not wait for this to load.
    from collatio.pipeline.composing import ComposingJob

    return ComposingJob(sitting, lineup.first)


def _between_batches(sitting: Sitting, lineup: Lineup, run: Run, work: Callable[[], object]) -> None:
    composites = [each.engine for each in lineup.engines if isinstance(each.engine, Composite)]
    for engine in composites:
        engine.begin(sitting.workspace.private)
    work()
    for engine in composites:
        try:
            if awaited := engine.end():
                run.deferred = f"{run.deferred or ''} {awaited}".strip()
        except StopError as error:
            run.stopped = run.stopped or str(error)


def _route(sitting: Sitting, job: "RoutedJob", run: Run, reporter: Reporter, part: Part | None) -> None:
    """Budgets go to the worst pages of the whole run, so only the shard that ends last can spend them."""
    from collatio.pipeline.escalation import alone, spend_budgets
    from collatio.pipeline.settlement import is_settled, settle

    if not part and is_settled(sitting, job, run):
        return
    warnings, report = list[str](), sitting.report

    def warn(message: str) -> None:
        warnings.append(message)
        report(message)

    engines, has_budgets = job.lineup.engines, bool(job.lineup.plan.escalate)
    sitting.work(job, engines, sitting.scans, run)
    if run.stopped or run.waiting:
        return
    if part and has_budgets and not reporter.is_last():
        sitting.report("No page has been escalated yet: the shard that ends last does that for all.")
        return
    with alone(sitting) if has_budgets else nullcontext():
        if part and has_budgets:
            sitting, others = _widened(sitting, job, run, reporter, part)
            sitting.work(job, engines, others, run)
        if not (run.stopped or run.waiting):
            spend_budgets(replace(sitting, report=warn), job, run)
            if has_budgets or not part:
                settle(sitting, job, run, warnings)
        if part:  # the next to take the lock must know what was spent
            reporter.note(run)
            reporter.write()


def _widened(
    sitting: Sitting, job: "RoutedJob", run: Run, reporter: Reporter, part: Part
) -> tuple[Sitting, Sequence[Scan]]:
    """Make the run that of every shard's pages. Also gives those that are new to it."""
    own, sitting = set(run.names), replace(sitting, scans=part.whole())
    if part.max_cost is not None:
        spent = reporter.spent_before + sum(each.spent for each in reporter.others())
        sitting.max_cost = job.ledger.limit = max(0, part.max_cost - spent)
    others = [scan for scan in sitting.scans if scan.name not in own]
    job.take_on(sitting)
    run.names, run.total, run.waiting = [scan.name for scan in sitting.scans], len(sitting.scans), len(others)
    if others:
        sitting.report("This shard is the last to end, and escalates the pages of all.")
    return sitting, others
