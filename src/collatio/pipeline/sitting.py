"""What all the passes over a run's pages share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from collatio.engines import Composite, Named
from collatio.pipeline.job import Job
from collatio.pipeline.run import Run
from collatio.pipeline.threads import work_through
from collatio.pipeline.workers import Pool
from collatio.sources import Scan
from collatio.workspace import Workspace


@dataclass
class Sitting:
    workspace: Workspace
    scans: Sequence[Scan]
    pool: Pool
    has_metadata: bool
    max_cost: float | None
    progress: Callable[[Run], None]
    report: Callable[[str], object]

    def tally(self, scans: Sequence[Scan], stage: str = "") -> Run:
        names = [scan.name for scan in scans]
        out = self.workspace.path.resolve()
        return Run(out=out, names=names, total=len(names), waiting=len(names), passed_over=[], stage=stage)

    def work(self, job: Job, engines: Sequence[Named], scans: Sequence[Scan], run: Run) -> Run:
        waiting = max(each.engine.at_once if isinstance(each.engine, Composite) else 0 for each in engines)
        work_through(scans, job, min(self.pool.size + waiting, len(scans)), run, self.progress, self.report)
        return run
