"""Writing so that a crash, a full disk or a second run never leaves half a file."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from collatio.errors import WorkspaceError

_LOCK_WAIT = 600  # seconds
_REPLACE_TRIES = 20


class Disk:
    """`private` is the workspace's own folder, for the lock and for files that are not yet whole."""

    def __init__(self, private: Path) -> None:
        self._private = private
        self._lock = FileLock(private / "lock")

    @contextmanager
    def locked(self, wait: float = _LOCK_WAIT) -> Iterator[None]:
        """The system frees the lock of a killed process, so none is ever stale."""
        try:
            self._private.mkdir(parents=True, exist_ok=True)
            with self._lock.acquire(timeout=wait):
                yield
        except Timeout as error:
            raise WorkspaceError(
                f"{self._private.parent}: held by another run, which may be paused"
            ) from error
        except OSError as error:
            where = error.filename2 or error.filename or self._private.parent
            raise WorkspaceError(f"{where}: cannot be written ({error.strerror})") from error

    def write(self, path: Path, text: str) -> None:
        """Call with the lock held."""
        partial = self._private / f"{uuid.uuid4().hex}.part"
        try:
            with partial.open("wb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
            # The system's own stamp is coarse, and an edit within its tick would go unseen.
            with suppress(OSError):  # some network disks refuse
                os.utime(partial, ns=(time.time_ns(),) * 2)
            path.parent.mkdir(parents=True, exist_ok=True)
            _replace(partial, path)
        finally:
            partial.unlink(missing_ok=True)

    def sweep(self) -> None:
        """Remove what killed runs left half written. Call with the lock held."""
        for partial in self._private.glob("*.part"):
            partial.unlink(missing_ok=True)


def stamp(path: str | Path) -> str:
    """Changes when the file does, and is empty where there is none."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path would take longer than the call)
    except OSError:
        return ""
    return f"{status.st_size}-{status.st_mtime_ns}"


def _replace(partial: Path, path: Path) -> None:
    # Windows refuses while an indexer, a virus scanner or a reader has the file open.
    for left in reversed(range(_REPLACE_TRIES)):
        try:
            partial.replace(path)
            return
        except PermissionError:
            if not left:
                raise
            time.sleep(0.1)
