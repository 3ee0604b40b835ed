"""How many requests a server gets at once."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

POLL = 0.2  # seconds between looks at whether the run is stopping


class Pace:
    """Grows while the server keeps up and halves when it does not, as TCP does."""

    def __init__(self, start: int, most: int) -> None:
        self.limit, self._most = float(min(start, most)), most
        self._busy = 0
        self._resume_at = 0.0
        self._halved_at: float | None = None
        self._changed = threading.Condition()

    @contextmanager
    def slot(self, go_on: Callable[[], None]) -> Iterator[None]:
        """`go_on` raises if waiting has become pointless."""
        with self._changed:
            while (pause := self._resume_at - time.monotonic()) > 0 or self._busy >= int(self.limit):
                go_on()
                self._changed.wait(min(pause, POLL) if pause > 0 else POLL)
            self._busy += 1
        try:
            yield
        finally:
            with self._changed:
                self._busy -= 1
                self._changed.notify(2)

    def kept_up(self) -> None:
        with self._changed:
            if self._busy >= self.limit / 2:  # else nothing has been learnt about the limit
                self.limit = min(self._most, self.limit + (1 if self._halved_at is None else 1 / self.limit))

    def overloaded(self, sent_at: float, wait: float = 0) -> None:
        """Requests that were already under way at the last halving say nothing new."""
        with self._changed:
            now = time.monotonic()
            if self._halved_at is None or sent_at >= self._halved_at:
                self.limit, self._halved_at = max(1, min(self.limit, self._busy) / 2), now
            self._resume_at = max(self._resume_at, now + wait)
