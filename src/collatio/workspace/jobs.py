"""What each job that works on a workspace says of itself. A file has one writer, so none needs a lock."""

import hashlib
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from collatio.errors import WorkspaceError
from collatio.workspace.disk import Disk
from collatio.workspace.store import Stored, Workspace

State = Literal["queued", "starting", "running", "finished", "stopped", "lost"]

_SILENCE = 120  # seconds, after which a job that should be reporting is taken to have been killed
_GLANCE = 5  # seconds that `status` waits for squeue
_PATIENCE = 20  # and that others do: a job that is told to end has 30


class JobReport(BaseModel):
    format: Literal[1] = 1
    shard: int = 1
    shards: int = 1
    state: State = "running"
    note: str = ""  # why it stopped, or what it is doing other than the first reading
    task: str = ""  # stands for the pages of all the shards, and for what is asked of them
    first_read: bool = False  # each of its pages has had its first engine
    slurm_id: str = ""
    host: str = ""
    attempts: int = 0
    total: int = 0
    done: int = 0
    read: int = 0  # pages, less those that had been read before
    began: float = 0  # with `updated`, in seconds since 1970
    updated: float = 0
    spent: float = 0  # US dollars, in all its attempts


class _Submitted(BaseModel):
    format: Literal[1] = 1
    ids: dict[int, str] = {}


class Jobs:
    def __init__(self, workspace: Workspace) -> None:
        self._folder, self._disk = workspace.private / "jobs", Disk(workspace.private)
        self.slurm_name = f"collatio-{hashlib.sha256(bytes(workspace.path.resolve())).hexdigest()[:10]}"

    def write(self, report: JobReport) -> None:
        report.updated = time.time()
        try:
            self._disk.write(self._file(report.shard, report.shards), report.model_dump_json())
        except OSError as error:
            raise WorkspaceError(f"{self._folder}: cannot be written ({error.strerror})") from error

    def name_queued(self, ids: dict[int, str]) -> None:
        """SLURM's id for each shard. A job may have begun already, so its report is left alone."""
        self._disk.write(self._folder / "submitted", _Submitted(ids=ids).model_dump_json())

    def read(self, shard: int, shards: int) -> JobReport | None:
        return _load(self._file(shard, shards), JobReport)

    def of(self, shards: int | str = "*") -> list[JobReport]:
        reports = filter(None, (_load(file, JobReport) for file in self._folder.glob(f"*-of-{shards}")))
        return sorted(reports, key=lambda report: report.shard)

    def latest(self) -> list[JobReport]:
        """The jobs of the last division into shards, with those that died without a word marked as lost."""
        every = self.of()
        shards = max(every, key=lambda report: report.updated).shards if every else 0
        reports = [report for report in every if report.shards == shards]
        active = [report for report in reports if report.state != "finished"]
        submitted = _load(self._folder / "submitted", _Submitted) or _Submitted()
        for report in active:
            if report.state == "queued":
                report.slurm_id = report.slurm_id or submitted.ids.get(report.shard, "")
        queue = self.in_slurm(_GLANCE) if any(report.slurm_id for report in active) else None
        for report in active:
            if queue and queue.get(report.slurm_id) == "PENDING":  # it may have stopped, and been requeued
                report.state = "queued"
            elif report.state == "stopped":
                continue
            elif queue is None or not report.slurm_id:
                if report.state != "queued" and time.time() - report.updated > _SILENCE:
                    report.state, report.note = "lost", "it has fallen silent"
            elif report.slurm_id not in queue:
                again = self.read(report.shard, shards)
                if again and again.updated == report.updated:  # else it has ended in order just now
                    report.state, report.note = "lost", "it was cancelled or killed"
        return reports

    def in_slurm(self, wait: float = _PATIENCE) -> dict[str, str] | None:
        """The state of each of this workspace's jobs in SLURM's queue, or None if SLURM does not answer."""
        command = ["squeue", "--noheader", "--array", "--name", self.slurm_name, "--format", "%i %T"]
        with suppress(OSError, subprocess.SubprocessError):
            said = subprocess.run(command, capture_output=True, text=True, check=True, timeout=wait)
            return dict(row.partition(" ")[::2] for row in said.stdout.splitlines())
        return None

    def _file(self, shard: int, shards: int) -> Path:
        return self._folder / f"{shard}-of-{shards}"


def rate_of(reports: list[JobReport]) -> float | None:
    """Pages a second: of the jobs that are running, else of all from the first start to the last end."""
    if running := [each for each in reports if each.state == "running" and each.read]:
        return sum(each.read / max(each.updated - each.began, 1e-3) for each in running)
    if worked := [each for each in reports if each.read]:
        span = max(each.updated for each in worked) - min(each.began for each in worked)
        return sum(each.read for each in worked) / max(span, 1e-3)
    return None


def _load(file: Path, model: type[Stored]) -> Stored | None:
    with suppress(OSError, ValidationError):
        return model.model_validate_json(file.read_bytes())
    return None
