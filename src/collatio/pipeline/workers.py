"""Worker processes that can each die without harming the others.

The standard pools re-import the caller's script, so they need a main guard, and one death breaks them
whole. These workers start afresh, take pickled calls over a pipe, and end when the pipe closes.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from bisect import insort
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from collatio.errors import EngineError

Result = TypeVar("Result")

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


def cores() -> int:
    """Those that this process may use, which on a cluster are fewer than the machine has."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(count, int(os.environ.get("SLURM_CPUS_PER_TASK") or count))  # not every cluster binds a job


class Worker:
    """One process, started when first called and again after it has died."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False

    def call(self, request: bytes) -> bytes:
        """Both are pickles, which the caller makes and opens while the worker serves another."""
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        if self._stopped:
            process.kill()
        try:
            process.stdin.write(request)
            process.stdin.flush()
            return bytes(pickle.load(process.stdout))
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self.close()
            raise EngineError(
                f"the worker died with status {process.returncode}, perhaps for lack of memory"
            ) from error

    def stop(self) -> None:
        """End a call in progress, from another thread."""
        self._stopped = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        if process := self._process:
            process.kill()
            with suppress(OSError), process:  # closes the pipes and reaps the process
                self._process = None
            process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        environment = os.environ | dict.fromkeys(_THREAD_VARIABLES, str(self._threads))
        environment["PYTHONPATH"] = os.pathsep.join(sys.path)
        command = [sys.executable, "-P", "-m", __name__]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


class Pool:
    """Workers shared by any number of threads. The earliest page goes first, so none is left half done."""

    def __init__(self, count: int) -> None:
        self.size = count
        self._all = [Worker(threads=cores() // count) for _ in range(count)]
        self._idle = list(self._all)
        # Each caller waits on a condition of its own, or a hundred would wake whenever a worker is free.
        self._waiting: list[tuple[int, threading.Condition]] = []
        self._lock = threading.Lock()
        self._changed = threading.Condition(self._lock)
        self._closed = False

    @classmethod
    def of(cls, jobs: int | None, pages: int) -> "Pool":
        return cls(max(1, min(jobs or cores(), cores(), pages)))

    def call(self, rank: int, function: Callable[..., Result], *arguments: object) -> Result:
        request = pickle.dumps((function, arguments))
        turn = rank, threading.Condition(self._lock)
        with self._changed:
            insort(self._waiting, turn, key=lambda each: each[0])
            turn[1].wait_for(lambda: self._closed or turn in self._waiting[: len(self._idle)])
            self._waiting.remove(turn)
            if self._closed:
                raise EngineError("the run was stopped")
            worker = self._idle.pop()
        try:
            reply = worker.call(request)
        finally:
            with self._changed:
                self._idle.append(worker)
                self._changed.notify_all()
                for _, waiter in self._waiting[: len(self._idle)]:
                    waiter.notify()
        result: Result = pickle.loads(reply)
        return result

    def close(self) -> None:
        """Ends the calls in progress too."""
        with self._changed:
            self._closed = True
            for _, waiter in self._waiting:
                waiter.notify()
            for worker in self._all:
                worker.stop()
            self._changed.wait_for(lambda: len(self._idle) == len(self._all))
        for worker in self._all:
            worker.close()


def _serve() -> None:
    # Ctrl-C and a scheduler's warnings reach every process, and are the parent's to handle.
    for name in {"SIGINT", "SIGTERM", "SIGUSR2"} & set(dir(signal)):
        signal.signal(getattr(signal, name), signal.SIG_IGN)
    # Whatever a library prints must not get into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError), replies:
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(pickle.dumps(function(*arguments)), replies)
            replies.flush()


if __name__ == "__main__":
    _serve()
