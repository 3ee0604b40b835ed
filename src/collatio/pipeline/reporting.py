"""Keeping a job's report up to date, for `status` and for the other shards."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from collatio.errors import CollatioError, WorkspaceError
from collatio.pipeline.run import Run
from collatio.workspace import Workspace
from collatio.workspace.jobs import JobReport, Jobs, State

_EVERY = 5  # seconds


class Reporter:
    def __init__(self, workspace: Workspace, report: JobReport) -> None:
        self.report, self.jobs, self._ledger = report, Jobs(workspace), workspace.ledger
        self.spent_before = report.spent
        self._run: Run | None = None
        self._writing = threading.Lock()

    @contextmanager
    def reporting(self, state: State = "running") -> Iterator[None]:
        report, ended = self.report, threading.Event()
        report.state, report.note, report.host, report.first_read = state, "", socket.gethostname(), False
        report.attempts, report.began, report.read = report.attempts + 1, time.time(), 0

        def beat() -> None:
            while not ended.wait(_EVERY):
                with suppress(WorkspaceError):  # the run itself will meet what is wrong with the disk
                    self.write()

        if report.task:  # a lone run that is over in moments leaves no report
            self._ledger.gathers = True
            self.write()
        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
            stopped = self._run and self._run.stopped
            report.state, report.note = ("stopped", stopped) if stopped else ("finished", "")
        except BaseException as error:
            report.state = "stopped"
            report.note = str(error) if isinstance(error, CollatioError) else "it was interrupted"
            if isinstance(error, Exception) and not isinstance(error, CollatioError):
                report.note = f"unexpected {type(error).__name__}: {error}"
            raise
        finally:
            ended.set()
            with suppress(WorkspaceError):
                if report.updated or self.jobs.of():  # an older report would now mislead
                    self.write()

    def note(self, run: Run) -> None:
        """Call with each report of progress, and with the run once it is over."""
        report = self.report
        if not run.stage:
            self._run, report.total, report.done = run, run.total, run.total - run.waiting
            report.read = report.done - run.reused
        costs = [self._run.cost if self._run else 0, run.cost if run.stage else 0]
        known = sum(filter(None, costs))  # a price may be unknown
        report.spent = max(report.spent, self.spent_before + known)
        report.state, report.note = "running", run.stage

    def is_last(self) -> bool:
        """Say that this shard's pages have had their first engine. True if those of all the others have."""
        self.report.first_read = True
        self.write()  # before looking, so that of two that end together at least one sees both
        ready = [each for each in self.others() if each.first_read and each.task == self.report.task]
        return len(ready) == self.report.shards - 1

    def others(self) -> list[JobReport]:
        return [each for each in self.jobs.of(self.report.shards) if each.shard != self.report.shard]

    def write(self) -> None:
        with self._writing:
            self._ledger.flush()
            self.jobs.write(self.report)
