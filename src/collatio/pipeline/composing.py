"""Running a composite engine: it waits in a thread, and hands its heavy work to the workers."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from collatio.engines import Composite, Engine, Named
from collatio.errors import Deferred, EngineError, StopError, WorkspaceError
from collatio.llm import Journal, Ledger
from collatio.page import Page, Reading
from collatio.pipeline.job import Job, Outcome, recall
from collatio.pipeline.run import Run
from collatio.pipeline.sitting import Sitting
from collatio.pipeline.task import attempt, cause_of, failure, made_with, reading_key
from collatio.pipeline.workers import Result
from collatio.sources import Scan
from collatio.workspace.locks import locked
from collatio.workspace.record import text_hash

_GIVES_WAY = 90  # later pages, whose requests should not wait for a step that only ends this one
_GRACE = 20  # seconds that an interrupted run waits for replies that it has to pay for


class Allowance(Ledger):
    """A ledger from which the next stage of a run can tell what is left."""

    @property
    def charged(self) -> float:
        return self._charged

    @property
    def is_spent(self) -> bool:
        """It was the limit that stopped the requests."""
        return "--max-cost" in (self.stopped or "")


class ComposingJob(Job):
    def __init__(self, sitting: Sitting, named: Named) -> None:
        super().__init__(sitting.workspace, named, sitting.pool, sitting.has_metadata)
        self.ledger = Allowance(sitting.max_cost)
        self.folder = sitting.workspace.private / "replies"
        self._scans = sitting.scans

    @cached_property
    def partners(self) -> dict[str, Scan]:
        """For each page another, whose reading serves as its shuffled prior."""
        shuffled = random.Random(0).sample(list(self._scans), len(self._scans))
        return {scan.name: shuffled[at - 1] for at, scan in enumerate(shuffled)}

    def do(self, scan: Scan, rank: int, save: Callable[[Outcome], None]) -> None:
        with self._claimed(scan):
            desk = PageDesk(self, scan, rank, self.workspace.page(scan.name))
            try:
                outcome = self.read(scan, desk)
            except Deferred:
                self.workspace.set_aside(scan.name, desk.supporting)
                raise
            except (StopError, WorkspaceError):
                raise
            except Exception as error:  # a fault in an engine or a library fails this page alone
                outcome = Outcome(None, failure(cause_of(error, scan)))
            save(outcome._replace(supporting=desk.supporting))
            if desk.set_aside:
                self.workspace.set_aside(scan.name, [])
            for journal in [] if outcome.reading.error else desk.journals:
                with suppress(OSError):  # the record has its replies now
                    journal.unlink()

    def read(self, scan: Scan, desk: "PageDesk") -> Outcome:
        return desk.outcome(self.engine_for(scan, desk), scan)

    def engine_for(self, scan: Scan, desk: "PageDesk") -> Named:
        return self.named

    @contextmanager
    def _claimed(self, scan: Scan) -> Iterator[None]:
        """A second run on the same workspace waits for this page, where it would pay for it again."""
        path = self.folder / f"{text_hash(scan.name)}.lock"
        with locked(path, wait=-1):
            yield
        with suppress(OSError):  # whoever comes later finds the record
            path.unlink()

    def account(self, run: Run) -> None:
        ledger = self.ledger
        run.tokens_in, run.tokens_out, run.cost = ledger.tokens_in, ledger.tokens_out, ledger.cost
        run.stopped = ledger.stopped if run.waiting else None

    def abandon(self, report: Callable[[str], object]) -> None:
        self.ledger.stop("the run was interrupted")
        if count := self.ledger.under_way():
            report(f"Waiting up to {_GRACE} seconds for {count} paid replies. Ctrl-C again gives them up.")
            self.ledger.wait(_GRACE)


class PageDesk:
    """The `Desk` of one page."""

    def __init__(self, job: ComposingJob, scan: Scan, rank: int, page: Page | None) -> None:
        self.ledger, self.page = job.ledger, page
        self.set_aside = job.workspace.aside(scan.name)  # by a run that left the page to a batch
        self.supporting = list(self.set_aside)
        self.made: list[Reading] = []  # those of them that no earlier run had made
        self.journals: list[Path] = []
        self._job, self._scan, self._rank = job, scan, rank
        digest, self._known = recall(page, scan)
        self._known |= {reading.key: reading for reading in self.set_aside}
        self._digests = {scan.name: digest}

    def reading(self, helper: Named, scan: Scan) -> Reading:
        _, reading, reused, *_ = self.outcome(helper, scan)
        if reading.error:
            raise EngineError(reading.error)
        if not reused:
            self._known[reading.key] = reading
            self.supporting.append(reading)
            self.made.append(reading)
        return reading

    def outcome(self, named: Named, scan: Scan) -> Outcome:
        if not isinstance(engine := named.engine, Composite):
            if self.ledger.stopped and not self.known(engine, scan):  # a page that is paid for is finished
                self.ledger.go_on()
            return self._job.in_worker(named, scan, self._rank, self._digests.get(scan.name), self._known)
        if known := self.known(engine, scan):
            renewed = engine.renewed(known, scan, self)
            renewed.engine, renewed.key, renewed.seconds = known.engine, known.key, known.seconds
            return Outcome(self.digest(scan), renewed, reused=True)
        key, start = self._key(engine, scan), time.perf_counter()
        reading = engine.compose(scan, self)
        reading.engine, reading.key, reading.seconds = named.name, key, round(time.perf_counter() - start, 3)
        reading.made_with = made_with(named.engine)
        return Outcome(self.digest(scan), reading)

    def known(self, engine: Engine, scan: Scan) -> Reading | None:
        return self._known.get(self._key(engine, scan)) if self._known else None

    def compute(self, function: Callable[..., Result], *arguments: object, may_wait: bool = False) -> Result:
        try:
            result: Result | EngineError = self._job.pool.call(
                self._rank + _GIVES_WAY * may_wait, attempt, self._scan, function, *arguments
            )
        except EngineError as error:
            raise EngineError(f"{self._scan.source.location}: {error}") from error
        if isinstance(result, EngineError):
            raise result
        return result

    def journal(self, engine: Engine, scan: Scan) -> Journal:
        path = self._job.folder / f"{text_hash(self._scan.name)}-{self._key(engine, scan)}.jsonl"
        self.journals.append(path)
        return Journal(path)

    def another(self, scan: Scan) -> Scan:
        if len(self._job.partners) < 2:
            raise EngineError("a shuffled prior needs a run of at least two pages")
        return self._job.partners[scan.name]

    def _key(self, engine: Engine, scan: Scan) -> str:
        return reading_key(self.digest(scan), engine, scan)

    def digest(self, scan: Scan) -> str:
        digest = self._digests[scan.name] = self._digests.get(scan.name) or self.compute(scan.digest)
        return digest
