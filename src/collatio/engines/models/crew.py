"""Asking for the parts of a page together."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from collatio.errors import Deferred

Item = TypeVar("Item")
Result = TypeVar("Result")


class Crew:
    """Up to `size` threads, which all pages share, to help each page's own.

    A standard pool would keep an interrupted program alive for as long as a server stays silent.
    """

    def __init__(self, size: int) -> None:
        self._free = threading.Semaphore(size)

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """After a fault no further item is begun. One that is put off to a batch holds up no other."""
        left = deque(enumerate(items))
        results: dict[int, Result] = {}
        faults: list[Exception] = []

        def serve() -> None:
            with suppress(IndexError):
                while True:
                    at, item = left.popleft()
                    try:
                        results[at] = work(item)
                    except Deferred as fault:
                        faults.append(fault)
                    except Exception as fault:
                        left.clear()
                        faults.append(fault)

        def assist() -> None:
            serve()
            self._free.release()

        helpers: list[threading.Thread] = []
        while left and len(helpers) < len(items) - 1 and self._free.acquire(blocking=False):
            helpers.append(threading.Thread(target=assist, daemon=True))
            helpers[-1].start()
        serve()
        for helper in helpers:
            helper.join()
        if faults:
            raise min(faults, key=lambda fault: isinstance(fault, Deferred))
        return [results[at] for at in range(len(items))]
