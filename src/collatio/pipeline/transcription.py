"""The run from inputs to workspace."""

import os
import pickle
import re
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path

from collatio.engines import Options, make_engine
from collatio.errors import EngineError, RecordError, UsageError
from collatio.page import Page, Reading
from collatio.pipeline.task import failure, read_scan, reading_key
from collatio.pipeline.workers import Worker, cores
from collatio.sources import Scan, apply_metadata, find
from collatio.workspace import Summary, Workspace
from collatio.workspace.record import choose, clean

PathLike = str | os.PathLike[str]


class Run(Summary):
    """What a run did with the pages that it was given. Iterate over `pages()` for their records."""

    out: Path
    names: list[str]
    reused: int = 0  # read by an earlier run
    passed_over: list[Path]

    def pages(self) -> Iterator[Page]:
        workspace = Workspace(self.out)
        return (page for name in self.names if (page := workspace.page(name)))


def transcribe(
    inputs: PathLike | Sequence[PathLike],
    out: PathLike,
    *,
    engine: str = "builtin",
    lang: str | Sequence[str] = (),
    lines: bool = False,
    pages: str | None = None,
    metadata: PathLike | None = None,
    jobs: int | None = None,
    progress: Callable[[Run], None] | None = None,
) -> Run:
    """Read every page of `inputs` into the workspace `out`. Calling it again finishes what is left.

    A page that fails is recorded and counted in the result, and the others go on. `progress` is called
    at the start and after each page. Raises CollatioError if nothing can start or `out` cannot be written.
    """
    if jobs is not None and jobs < 1:
        raise UsageError("--jobs must be at least 1")
    codes = re.findall(r"[^\s,+]+", lang if isinstance(lang, str) else ",".join(lang))
    workspace = Workspace(out)
    job = _Job(workspace, engine, Options(tuple(codes), lines), has_metadata=metadata is not None)
    given = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    sources = [each if isinstance(each, str) else Path(each) for each in given]
    listing = find(sources, pages=pages, cache=workspace.private / "iiif", ignore=workspace.path)
    if not listing.scans:
        raise UsageError(f"No images, PDFs or IIIF manifests found in {', '.join(map(str, sources))}")
    scans = apply_metadata(listing.scans, Path(metadata)) if metadata else listing.scans
    names = workspace.enrol(scans)
    run = Run(
        out=workspace.path.resolve(),
        names=names,
        total=len(names),
        waiting=len(names),
        passed_over=listing.passed_over,
    )
    queue = deque(replace(scan, name=name) for name, scan in zip(names, scans, strict=True))
    _work_through(queue, job, jobs, run, progress or (lambda _: None))
    return run


class _Job:
    """Brings one page after another up to date with one engine."""

    def __init__(self, workspace: Workspace, engine: str, options: Options, has_metadata: bool) -> None:
        self._workspace, self._name, self._has_metadata = workspace, engine, has_metadata
        self._engine = make_engine(engine, options)
        self._pickled = pickle.dumps(self._engine)

    def read(self, scan: Scan, worker: Worker) -> tuple[str | None, Reading, bool]:
        """The image's digest, its reading, and whether an earlier run made that."""
        page = self._workspace.page(scan.name)
        known = {each.key: each for each in page.readings if each.finish != "error"} if page else {}
        digest = page.digest if page and page.stamp == scan.stamp else None
        if digest and (reading := known.get(reading_key(digest, self._engine, scan))):
            return digest, reading, True
        try:
            digest, reading = worker.call(read_scan, self._pickled, scan, set(known))
        except EngineError as error:
            digest, reading = None, failure(f"{scan.source.location}: {error}")
        if reading.key in known:
            return digest, known[reading.key], True
        reading.engine, reading.text = self._name, clean(reading.text)
        return digest, reading, False

    def save(self, scan: Scan, digest: str | None, reading: Reading) -> Page:
        def change(page: Page) -> None:
            choose(page, reading)
            page.described = page.described or self._has_metadata
            if self._has_metadata or not page.document or not (page.digest or page.described):
                page.document, page.label, page.order = scan.document, scan.label, scan.order
            else:  # titles and labels may have been edited, but a new file in the folder moves the order
                page.document = page.document.model_copy(update={"location": scan.document.location})
                page.order = page.order if page.described else scan.order
            if digest:
                page.digest, page.stamp = digest, scan.stamp
            page.source = scan.source

        return self._workspace.update(scan.name, change)


def _work_through(
    queue: deque[Scan], job: _Job, jobs: int | None, run: Run, progress: Callable[[Run], None]
) -> None:
    """A thread for each worker takes the next page, waits for its reading and saves it."""
    count = min(jobs or cores(), cores(), len(queue))
    workers = [Worker(threads=cores() // count) for _ in range(count)]
    stopping, turn = threading.Event(), threading.Lock()

    def serve(worker: Worker) -> None:
        while not stopping.is_set():
            try:
                scan = queue.popleft()
            except IndexError:
                return
            try:
                digest, reading, reused = job.read(scan, worker)
                if stopping.is_set() and reading.error:
                    return  # we ended this worker ourselves: the page is not at fault
                with turn:
                    run.count(job.save(scan, digest, reading))
                    run.reused += reused
                    progress(run)
            except RecordError as error:
                with turn:
                    run.count_failure(scan.name, str(error))
                    progress(run)

    progress(run)
    try:
        with ThreadPoolExecutor(count) as threads:
            try:
                pending = {threads.submit(serve, worker) for worker in workers}
                while pending:
                    # Windows delivers Ctrl-C only between waits.
                    done, pending = wait(pending, timeout=0.2, return_when=FIRST_EXCEPTION)
                    for future in done:
                        future.result()
            finally:
                stopping.set()
                for worker in workers:
                    worker.stop()
    finally:
        for worker in workers:
            worker.close()
