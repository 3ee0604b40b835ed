"""Writing so that a crash, a full disk or a second run never leaves half a file."""

import os
import time
import uuid
import zlib
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from collatio.workspace import locks

_PAGE_LOCKS = 256
_ABANDONED = 3600  # seconds, after which a half-written file can be no living run's
_REPLACE_TRIES = 20


class Disk:
    """`private` is the workspace's own folder, for the locks and for files that are not yet whole."""

    def __init__(self, private: Path) -> None:
        self._private = private

    def locked(self, wait: float = locks.WAIT) -> AbstractContextManager[None]:
        """For the files that belong to no one page."""
        return locks.locked(self._private / "lock", wait)

    def page_locked(self, name: str) -> AbstractContextManager[None]:
        """Pages share their locks by lot, so that hundreds of jobs seldom wait and the files stay few."""
        return locks.locked(self._private / "locks" / f"{zlib.crc32(name.encode()) % _PAGE_LOCKS}")

    def write(self, path: Path, text: str) -> None:
        """Call with the lock held, if the file may have another writer."""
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
        """Remove what killed runs left half written."""
        for partial in self._private.glob("*.part"):
            with suppress(OSError):
                if time.time() - partial.stat().st_mtime > _ABANDONED:
                    partial.unlink()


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
