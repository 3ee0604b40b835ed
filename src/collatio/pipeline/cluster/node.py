"""What one job does on its compute node."""

import os
import pickle
import signal
import sys
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import submitit

from collatio.engines import Options
from collatio.pipeline import passes
from collatio.pipeline.cluster.serving import served
from collatio.pipeline.lineup import Lineup
from collatio.pipeline.reporting import Reporter
from collatio.pipeline.restriction import admit
from collatio.pipeline.sharding import Part, Shard
from collatio.pipeline.sitting import Sitting
from collatio.pipeline.workers import Pool
from collatio.settings.plan import Plan
from collatio.settings.slurm import Slurm
from collatio.sources import Scan
from collatio.workspace import Workspace
from collatio.workspace.jobs import JobReport


class _Signalled(BaseException):
    """SLURM wants the node back."""


def pages_file(workspace: Workspace, shard: int) -> Path:
    """The inputs are listed once, where the jobs are submitted, and each job is left its own pages."""
    return workspace.private / "slurm" / f"pages-{shard}.pickle"


@dataclass
class ShardJob:
    out: Path
    plan: Plan
    options: Options
    slurm: Slurm
    task: str
    has_metadata: bool
    max_cost: float | None  # of all the jobs together

    def __call__(self, shard: Shard, share: float) -> None:
        """`share` is this job's part of `max_cost`."""
        os.environ.setdefault("HF_HUB_OFFLINE", "1")
        workspace, slurm_id = Workspace(self.out), submitit.JobEnvironment().job_id
        reporter = Reporter(workspace, JobReport(shard=shard.number, shards=shard.of, task=self.task))
        earlier = reporter.jobs.read(*shard)
        if earlier and earlier.slurm_id == slurm_id:  # requeued
            reporter = Reporter(workspace, earlier)
        reporter.report.slurm_id = slurm_id

        requeue, caught = signal.getsignal(signal.SIGUSR2), list[int]()

        def stop(number: int, _: object) -> None:
            caught.append(number)
            if len(caught) == 1:
                raise _Signalled

        try:
            with reporter.reporting("starting"):
                signal.signal(signal.SIGTERM, stop)
                signal.signal(signal.SIGUSR2, stop)
                self._read(workspace, reporter, shard, share)
                caught.append(0)  # too late to be stopped
        except _Signalled:
            # SIGTERM alone is a warning if the job still counts as running. Otherwise it has been
            # cancelled, or SLURM is requeueing it already.
            if signal.SIGUSR2 in caught or (reporter.jobs.in_slurm() or {}).get(slurm_id) == "RUNNING":
                reporter.report.state, reporter.report.note = "queued", "it was requeued"
                reporter.write()
                assert callable(requeue)
                requeue(signal.SIGUSR2, None)  # submitit's, which counts the attempts and exits
            sys.exit(1)

    def checkpoint(self, shard: Shard, share: float) -> submitit.helpers.DelayedSubmission:
        """All that a job needs to resume is in the workspace."""
        return submitit.helpers.DelayedSubmission(self, shard, share)

    def _read(self, workspace: Workspace, reporter: Reporter, shard: Shard, share: float) -> None:
        def pages(*shards: int) -> list[Scan]:
            return [
                scan for each in shards for scan in pickle.loads(pages_file(workspace, each).read_bytes())
            ]

        scans = pages(shard.number)
        part = Part(partial(pages, *range(1, shard.of + 1)), self.max_cost)
        limit = None if self.max_cost is None else max(0, share * self.max_cost - reporter.spent_before)
        server = served(self.slurm.server, self.slurm.server_wait) if self.slurm.server else nullcontext()
        with server, closing(Pool.of(self.options.jobs, len(scans))) as pool:
            lineup = Lineup(self.plan, self.options)
            admit(lineup.engines, scans, workspace, None, False, among=[scan.name for scan in scans])
            warn = partial(print, file=sys.stderr)
            sitting = Sitting(workspace, scans, pool, self.has_metadata, limit, lambda _: None, warn)
            passes.read(sitting, lineup, sitting.tally(scans), reporter, part)
