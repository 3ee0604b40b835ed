"""Handing a run to SLURM."""

import pickle
import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from collatio.errors import InputError, UsageError
from collatio.pipeline.lineup import Lineup
from collatio.pipeline.marks import Marks
from collatio.pipeline.run import Run
from collatio.pipeline.sharding import Shard, shard_of, task_of
from collatio.pipeline.sitting import Sitting
from collatio.settings.slurm import Slurm
from collatio.sources import Scan
from collatio.workspace.jobs import JobReport, Jobs
from collatio.workspace.locks import locked

if TYPE_CHECKING:
    import submitit

_WARNING = 120  # seconds before its time is up at which a job stops and is requeued


def check_slurm() -> None:
    if not find_spec("submitit"):
        raise UsageError('--slurm needs submitit. In Collatio\'s folder, run: pip install ".[cluster]"')
    if lacking := next((name for name in ("sbatch", "srun", "squeue") if not shutil.which(name)), None):
        raise UsageError(f"--slurm: {lacking} is not installed here. Run this on the cluster's login node")


def submit(sitting: Sitting, lineup: Lineup, slurm: Slurm, run: Run) -> None:
    """Submit a job for each shard that has work left."""
    import submitit

    from collatio.pipeline.cluster.node import ShardJob, pages_file

    workspace, jobs, scans = sitting.workspace, Jobs(sitting.workspace), sitting.scans
    with locked(workspace.private / "slurm" / "lock", across_nodes=True):
        _refuse_if_queued(jobs)
        marks = Marks(lineup, sitting.has_metadata)
        if not (left := scans if lineup.is_routed else marks.unsettled(workspace, scans, run)):
            return
        _download(sitting, left)
        count, task = min(slurm.shards, len(scans)), task_of(scans, lineup.plan, lineup.options)
        parts: dict[int, list[Scan]] = {number: [] for number in range(1, count + 1)}
        for scan in left:
            parts[shard_of(scan.name, count)].append(scan)

        reports = []
        jobs.name_queued({})
        for number, part in parts.items():
            pages_file(workspace, number).write_bytes(pickle.dumps(part))
            report = JobReport(shard=number, shards=count, task=task, total=len(part))
            report.state, report.first_read = ("queued", False) if part else ("finished", True)
            jobs.write(report)
            reports += [report] * bool(part)

        job = ShardJob(
            run.out, lineup.plan, lineup.options, slurm, task, sitting.has_metadata, sitting.max_cost
        )
        shards, shares = [Shard(r.shard, count) for r in reports], [r.total / len(left) for r in reports]
        try:
            submitted = _executor(sitting, jobs, slurm).map_array(job, shards, shares)
        except (submitit.core.utils.FailedJobError, submitit.core.utils.FailedSubmissionError) as error:
            refusal = f"SLURM refused the jobs: {' '.join(str(error).split())}"
            for report in reports:
                report.state, report.note = "stopped", refusal
                jobs.write(report)
            raise UsageError(refusal) from None
        run.submitted = [each.job_id for each in submitted]
        jobs.name_queued(dict(zip((each.number for each in shards), run.submitted, strict=True)))


def _refuse_if_queued(jobs: Jobs) -> None:
    queue = jobs.in_slurm()
    if queue is None:
        raise UsageError("--slurm: squeue does not answer, so nothing was submitted")
    if queue:
        raise UsageError(
            f"SLURM still has {len(queue):,} of this workspace's jobs. Wait for them, or end them with: "
            f"scancel --name {jobs.slurm_name}"
        )


def _download(sitting: Sitting, scans: Sequence[Scan]) -> None:
    """Compute nodes may have no internet, so IIIF images go into the workspace first."""
    remote = [scan for scan in scans if scan.source.image_url]
    stage = sitting.tally(remote, "Downloading")
    for scan in remote:
        try:
            scan.digest()
        except InputError as error:  # its job will fail the page, though perhaps for want of a network
            sitting.report(str(error))
        stage.waiting -= 1
        sitting.progress(stage)


def _executor(sitting: Sitting, jobs: Jobs, slurm: Slurm) -> "submitit.SlurmExecutor":
    import submitit

    logs = sitting.workspace.private.resolve() / "slurm" / "logs"
    executor = submitit.SlurmExecutor(logs, max_num_timeout=slurm.requeues)
    executor.update_parameters(
        job_name=jobs.slurm_name,
        partition=slurm.partition,
        account=slurm.account,
        time=slurm.time,
        cpus_per_task=slurm.cpus,
        gpus_per_node=slurm.gpus or None,
        mem=slurm.memory,
        array_parallelism=slurm.at_once or slurm.shards,
        signal_delay_s=min(_WARNING, 15 * slurm.time),
        setup=slurm.setup,
        stderr_to_stdout=True,
        srun_args=[f"--cpus-per-task={slurm.cpus}"],  # some releases of srun do not inherit it
        additional_parameters={"requeue": True, "wckey": "collatio", **slurm.sbatch},
    )
    return executor
