"""Reading the probe's pages in one way, and timing it. Both readings and times are cached."""

import statistics
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from collatio.engines import Composite, Named
from collatio.errors import StopError
from collatio.page import Page, Reading
from collatio.pipeline.composing import Allowance, ComposingJob
from collatio.pipeline.job import Outcome
from collatio.pipeline.sitting import Sitting
from collatio.pipeline.task import failure
from collatio.sources import Scan
from collatio.workspace.disk import Disk
from collatio.workspace.record import text_hash


class Timing(BaseModel):
    format: int = 1
    seconds: float  # of the clock, for each page
    load: float
    pages: int


@dataclass
class Trial:
    readings: dict[str, Reading]
    timing: Timing
    needs_witness: bool


class _Noting(ComposingJob):
    def __init__(self, sitting: Sitting, named: Named, ledger: Allowance) -> None:
        super().__init__(sitting, named)
        self.ledger, self.outcomes = ledger, dict[str, Outcome]()

    def save(self, scan: Scan, outcome: Outcome) -> Page:
        page = super().save(scan, outcome)
        self.outcomes[scan.name] = outcome
        return page

    def fresh(self, scans: Sequence[Scan]) -> list[Reading]:
        outcomes = filter(None, (self.outcomes.get(scan.name) for scan in scans))
        return [each.reading for each in outcomes if not each.reused and not each.reading.error]


def try_out(sitting: Sitting, named: Named, scans: Sequence[Scan], ledger: Allowance) -> Trial:
    """The first page goes alone, since it waits for a server or a worker to load its model."""
    job, run = _Noting(sitting, named, ledger), sitting.tally(scans, named.name)
    start = time.perf_counter()
    if isinstance(named.engine, Composite):
        named.engine.check()
    ready = time.perf_counter()
    sitting.work(job, [named], scans[:1], run)
    warm = time.perf_counter()
    if not ledger.stopped:
        sitting.work(job, [named], scans[1:], run)
    end = time.perf_counter()
    if run.waiting:
        raise StopError(f"{named.name}: {ledger.stopped}. The readings so far are kept for the next probe")

    readings = {name: each.reading for name, each in job.outcomes.items()}
    readings = {scan.name: readings.get(scan.name) or failure(run.failures[scan.name]) for scan in scans}
    if rest := job.fresh(scans[1:]):
        usual = statistics.median(each.seconds or 0 for each in rest)
        load = ready - start + max(0, warm - ready - usual)
        timing = Timing(seconds=(end - warm) / len(rest), load=load, pages=len(rest))
    else:
        recorded = statistics.fmean(each.seconds or 0 for each in readings.values())
        timing = Timing(seconds=recorded, load=ready - start, pages=0)
    return Trial(
        readings, _best_timing(sitting, named, scans[0], timing), isinstance(named.engine, Composite)
    )


def _best_timing(sitting: Sitting, named: Named, scan: Scan, timing: Timing) -> Timing:
    """That which rests on most pages. Readings from the cache took no time in this run."""
    private = sitting.workspace.private
    path = private / "timings" / f"{text_hash(named.engine.settings(scan))}.json"
    with suppress(OSError, ValidationError):
        if (earlier := Timing.model_validate_json(path.read_bytes())).pages >= timing.pages:
            return earlier
    disk = Disk(private)
    with disk.locked():
        disk.write(path, timing.model_dump_json())
    return timing
