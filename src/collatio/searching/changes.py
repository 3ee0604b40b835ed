"""Learning which pages of a large workspace have changed, without looking at each."""

import time
import uuid
from contextlib import suppress
from pathlib import Path

import watchfiles

from collatio.workspace import Workspace

_PATIENCE = 0.5  # seconds
_MOST_SILENCES = 3  # then this disk reports nothing, and waiting for it is no use


class Changes:
    """The system reports what this machine writes, and the ledger what Collatio writes on any other."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._root = workspace, workspace.path.resolve()
        self._position = workspace.ledger.position()
        self._events = watchfiles.watch(
            self._root,
            watch_filter=None,
            debounce=1,
            step=1,
            rust_timeout=1,
            yield_on_timeout=True,
            force_polling=False,
        )
        self._silences = 0  # in a row
        with suppress(OSError, RuntimeError):
            next(self._events)  # starts the watch

    def since_last(self) -> set[str] | None:
        """The names that may have changed, or None if any may have."""
        (old_file, start), self._position = self._position, self._workspace.ledger.position()
        paths = self._reported()
        file, size = self._position
        if paths is None or file != old_file or size < start:
            return None
        # A folder that was moved here reports none of its files.
        if any(path.suffix not in (".txt", ".json") for path in paths):
            return None
        entries = self._workspace.ledger.read(start)
        return {path.with_suffix("").as_posix() for path in paths} | {brief.name for brief in entries}

    def _reported(self) -> set[Path] | None:
        """Events come in order, so once a file of our own is reported, all that went before has been."""
        marker, paths = self._root / self._workspace.private.name / f"{uuid.uuid4().hex}.seen", set()
        deadline = time.monotonic() + _PATIENCE
        with suppress(OSError, RuntimeError, StopIteration):  # a disk or system that cannot be watched
            while self._silences < _MOST_SILENCES and time.monotonic() < deadline:
                marker.touch()
                marker.unlink()
                paths |= {Path(path) for _, path in next(self._events)}
                if marker in paths:
                    self._silences = 0
                    ours = (path for path in paths if not path.is_relative_to(marker.parent))
                    return {path.relative_to(self._root) for path in ours}
        self._silences += 1
        return None
