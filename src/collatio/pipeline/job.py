"""Bringing one page up to date with one engine."""

import pickle
from collections.abc import Callable, Sequence
from typing import NamedTuple

from collatio.engines import Named
from collatio.errors import EngineError
from collatio.page import Page, Reading, Step
from collatio.pipeline.run import Run
from collatio.pipeline.task import failure, read_scan, reading_key
from collatio.pipeline.workers import Pool
from collatio.sources import Scan
from collatio.workspace import Workspace
from collatio.workspace.record import choose, clean, support

Known = dict[str, Reading]  # by key
TIER = "tier "  # with an engine's name, the key of the steps that count against its budget


class Outcome(NamedTuple):
    digest: str | None  # of the image
    reading: Reading
    reused: bool = False  # an earlier run made it
    supporting: Sequence[Reading] = ()
    route: Sequence[Step] | None = None  # None from a run that does no routing
    mark: str = ""  # for the ledger


class Job:
    """For an engine that runs whole in a worker."""

    def __init__(self, workspace: Workspace, named: Named, pool: Pool, has_metadata: bool) -> None:
        self.workspace, self.named, self.pool, self._has_metadata = workspace, named, pool, has_metadata
        self._pickled: dict[int, bytes] = {}
        self.mark: Callable[[Scan], str] = lambda _: ""

    def do(self, scan: Scan, rank: int, save: Callable[[Outcome], None]) -> None:
        save(self.in_worker(self.named, scan, rank, *recall(self.workspace.page(scan.name), scan)))

    def in_worker(self, named: Named, scan: Scan, rank: int, digest: str | None, known: Known) -> Outcome:
        if digest and (reading := known.get(reading_key(digest, named.engine, scan))):
            return Outcome(digest, reading, reused=True)
        if id(named.engine) not in self._pickled:
            self._pickled[id(named.engine)] = pickle.dumps(named.engine)
        try:
            digest, reading = self.pool.call(
                rank, read_scan, self._pickled[id(named.engine)], scan, set(known)
            )
        except EngineError as error:
            digest, reading = None, failure(f"{scan.source.location}: {error}")
        if reading.key in known:
            return Outcome(digest, known[reading.key], reused=True)
        reading.engine, reading.text = named.name, clean(reading.text)
        return Outcome(digest, reading)

    def save(self, scan: Scan, outcome: Outcome) -> Page:
        def change(page: Page) -> None:
            for reading in outcome.supporting:
                support(page, reading)
            choose(page, outcome.reading)
            if outcome.route is not None:
                page.route = list(outcome.route)
            elif not outcome.reused:  # the old reasons no longer hold, but what was spent still counts
                page.route = [step for step in page.route if step.sent and step.key.startswith(TIER)]
            page.described = page.described or self._has_metadata
            if self._has_metadata or not page.document or not (page.digest or page.described):
                page.document, page.label, page.order = scan.document, scan.label, scan.order
            else:  # titles and labels may have been edited, but a new file in the folder moves the order
                page.document = page.document.model_copy(update={"location": scan.document.location})
                page.order = page.order if page.described else scan.order
            if outcome.digest:
                page.digest, page.stamp = outcome.digest, scan.stamp
            page.source = scan.source

        return self.workspace.update(scan.name, change, outcome.mark)

    def account(self, run: Run) -> None:
        """Bring the run's tokens, cost and cause of stopping up to date."""

    def abandon(self, report: Callable[[str], object]) -> None:
        """The run has been interrupted."""


def recall(page: Page | None, scan: Scan) -> tuple[str | None, Known]:
    """The image's digest, if the record's still holds, and the readings that need not be made again."""
    if page is None:
        return None, {}
    known = {each.key: each for each in page.readings if each.finish != "error"}
    return page.digest if page.stamp == scan.stamp else None, known
