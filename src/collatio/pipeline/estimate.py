"""`--dry-run`: the tokens and cost to expect, from a sample of the pages still to be read."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from collatio.engines import Composite
from collatio.errors import EngineError
from collatio.page import Page, Reading
from collatio.pipeline.composing import ComposingJob, PageDesk
from collatio.pipeline.restriction import readable_pages
from collatio.pipeline.run import Run
from collatio.pipeline.workers import cores
from collatio.sources import Scan

SAMPLE = 20


def estimate(job: ComposingJob, engine: Composite, scans: Sequence[Scan], run: Run) -> None:
    records = {(p.source.location, p.source.frame): p for p in readable_pages(job.workspace) if p.source}
    left: list[tuple[Scan, Page | None]] = []
    for scan in scans:
        page = records.get((scan.source.location, scan.source.frame))
        with suppress(EngineError):
            if page and PageDesk(job, scan, 0, page).known(engine, scan):
                run.count(page)
                run.reused += 1
                continue
        left.append((scan, page))

    def expected(at: int) -> Reading | None:
        scan, page = left[at]
        try:
            return engine.estimate(scan, PageDesk(job, scan, at, page))
        except EngineError as error:
            run.count_failure(scan.name, str(error))
            return None

    size = min(SAMPLE, len(left))
    with ThreadPoolExecutor(cores()) as threads:
        sample = list(filter(None, threads.map(expected, [at * len(left) // size for at in range(size)])))
    scale = run.waiting / max(1, len(sample))
    run.tokens_in = round(scale * sum(each.tokens_in for each in sample))
    run.tokens_out = round(scale * sum(each.tokens_out for each in sample))
    run.cost = scale * sum(each.cost or 0 for each in sample) if engine.priced else None
