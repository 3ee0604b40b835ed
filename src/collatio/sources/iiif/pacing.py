"""Taking turns at a server. The turns are kept in a file, so that all workers and runs share them."""

import hashlib
import time
from pathlib import Path

from filelock import FileLock

from collatio.errors import InputError

GAP = 0.25  # seconds between requests to one server
MAX_GAP = 8.0
MAX_WAIT = 300.0  # a longer pause is left to a later run
FORGET_AFTER = 600.0


class Pace:
    """Without a `cache` folder the turns are this object's alone."""

    def __init__(self, server: str, cache: Path | None) -> None:
        self.server = server
        self.file = cache / f"{hashlib.sha256(server.encode()).hexdigest()[:16]}.pace" if cache else None
        self.turn, self.gap = 0.0, GAP

    def wait(self) -> None:
        """Return when a request may start."""
        while (delay := self._update(take=True)) > 0:
            if delay > MAX_WAIT:
                raise InputError(
                    f"{self.server} asks for no more requests in the next {delay / 60:.0f} minutes; "
                    "run the same command again after that"
                )
            time.sleep(delay)

    def pause(self, seconds: float, *, slow_down: bool) -> None:
        """Keep everyone away for `seconds`."""
        self._update(pause=seconds, slow_down=slow_down)

    def _update(self, *, take: bool = False, pause: float = 0, slow_down: bool = False) -> float:
        if self.file is None:
            return self._advance(take, pause, slow_down)
        with FileLock(self.file.with_suffix(".lock")):
            try:
                self.turn, self.gap = map(float, self.file.read_text("ascii").split())
            except (FileNotFoundError, ValueError):
                self.turn, self.gap = 0.0, GAP
            delay = self._advance(take, pause, slow_down)
            self.file.write_text(f"{self.turn} {self.gap}", "ascii")
        return delay

    def _advance(self, take: bool, pause: float, slow_down: bool) -> float:
        now = time.time()
        delay = self.turn - now
        if delay < -FORGET_AFTER:
            self.gap = GAP
        if slow_down:
            self.gap = min(2 * self.gap, MAX_GAP)
        if not take:
            self.turn = max(self.turn, now + pause)
        elif delay <= 0:
            self.turn = now + self.gap
        return delay
