"""`--dry-run`: the tokens and cost to expect, from a sample of the pages still to be read."""

import heapq
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from collatio.engines import Composite, Named
from collatio.errors import EngineError
from collatio.page import Page, Reading
from collatio.pipeline.composing import ComposingJob, PageDesk
from collatio.pipeline.lineup import Lineup
from collatio.pipeline.run import Run
from collatio.pipeline.workers import cores
from collatio.settings.plan import pages_within
from collatio.sources import Scan
from collatio.workspace.names import identity

SAMPLE = 20


class _Usual(NamedTuple):
    """The mean of a page."""

    tokens_in: float
    tokens_out: float
    cost: float


def expected(named: Named, scan: Scan, desk: PageDesk) -> Reading:
    """A reading with no text, but the tokens and cost to expect."""
    return named.engine.estimate(scan, desk) if isinstance(named.engine, Composite) else Reading(cost=0)


def estimate(job: ComposingJob, lineup: Lineup, scans: Sequence[Scan], run: Run) -> None:
    """Each tier is taken to spend its whole budget on the longest pages, which routing favours."""
    records = {identity(p.source): p for p in job.workspace.readable() if p.source}
    pages = [(scan, records.get(identity(scan.source))) for scan in scans]
    left = []
    for scan, page in pages:
        with suppress(EngineError):
            if page and (desk := PageDesk(job, scan, 0, page)).known(job.engine_for(scan, desk).engine, scan):
                run.count(page)
                run.reused += 1
                continue
        left.append((scan, page))
    usual = _usual(job, None, left, run)
    _add(run, usual, run.waiting)

    for tier in lineup.plan.escalate:
        if named := lineup.tiers.get(tier.engine):
            steps = [s for _, page in pages for s in lineup.route_of(page) if s.sent and s.to == named.name]
            share = (tier.budget and tier.budget.share) or 1
            usual = _usual(job, named, pages, run.model_copy(deep=True), share)
            count = len(scans) - len(steps)
            if tier.budget and tier.budget.share is not None:
                count = pages_within(tier.budget.share, len(scans)) - len(steps)
            elif tier.budget and tier.budget.dollars is not None and usual.cost:
                count = min(count, int((tier.budget.dollars - sum(s.cost or 0 for s in steps)) / usual.cost))
            _add(run, usual, max(0, count))


def _usual(
    job: ComposingJob,
    named: Named | None,
    pages: Sequence[tuple[Scan, Page | None]],
    run: Run,
    share: float = 1,
) -> _Usual:
    """Of the longest `share` of the pages. Without `named`, by the engine that reads each page first."""

    def one(at: int) -> Reading | None:
        scan, page = pages[at]
        try:
            desk = PageDesk(job, scan, at, page)
            return expected(named or job.engine_for(scan, desk), scan, desk)
        except EngineError as error:
            run.count_failure(scan.name, str(error))
            return None

    size = min(SAMPLE, len(pages))
    with ThreadPoolExecutor(cores()) as threads:
        sample = list(filter(None, threads.map(one, [at * len(pages) // size for at in range(size)])))
    sample = heapq.nlargest(math.ceil(share * len(sample)), sample, key=lambda each: each.tokens_out)
    count = max(1, len(sample))
    return _Usual(
        sum(each.tokens_in for each in sample) / count,
        sum(each.tokens_out for each in sample) / count,
        sum(each.cost or 0 for each in sample) / count,
    )


def _add(run: Run, usual: _Usual, count: int) -> None:
    run.tokens_in += round(count * usual.tokens_in)
    run.tokens_out += round(count * usual.tokens_out)
    run.cost = (run.cost or 0) + count * usual.cost
