"""Working through a run's pages: each thread takes the next, waits for its reading and saves it."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from queue import Empty, SimpleQueue

from collatio.errors import Deferred, RecordError, StopError
from collatio.pipeline.job import Job, Outcome
from collatio.pipeline.run import Run
from collatio.sources import Scan


def work_through(
    scans: Sequence[Scan],
    job: Job,
    count: int,
    run: Run,
    progress: Callable[[Run], None],
    report: Callable[[str], object],
) -> None:
    queue = deque(enumerate(scans))
    stopping, turn = threading.Event(), threading.Lock()
    ended: SimpleQueue[BaseException | None] = SimpleQueue()

    @contextmanager
    def counting() -> Iterator[None]:
        with turn:
            if stopping.is_set():
                raise StopError  # we may have ended its worker ourselves: the page is not at fault
            yield
            job.account(run)
            progress(run)

    def save(scan: Scan, mark: str, outcome: Outcome) -> None:
        with counting():
            run.count(job.save(scan, outcome._replace(mark=mark)))
            run.reused += outcome.reused

    def serve() -> None:
        fault = None
        try:
            while not stopping.is_set():
                with turn:
                    if not queue:
                        return
                    rank, scan = queue.popleft()
                try:
                    job.do(scan, rank, partial(save, scan, job.mark(scan)))
                except Deferred:
                    with counting():
                        pass  # the page stays waiting
                except RecordError as error:
                    with counting():
                        run.count_failure(scan.name, str(error))
        except StopError:
            pass  # the other threads finish what is under way
        except BaseException as error:
            fault = error
        finally:
            ended.put(fault)

    progress(run)
    try:
        for _ in range(count):
            # A thread that waits for a silent server must not keep an interrupted program alive.
            threading.Thread(target=serve, daemon=True).start()
        while count:
            try:
                fault = ended.get(timeout=0.2)  # Windows delivers Ctrl-C only between waits
            except Empty:
                continue
            if fault:
                raise fault
            count -= 1
    except BaseException:
        try:
            job.abandon(report)
        finally:
            with turn:
                stopping.set()
        raise
    job.account(run)
