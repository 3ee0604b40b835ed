"""Locks that need no server, on a laptop's disk and on a cluster's."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, SoftFileLease, Timeout

from collatio.errors import WorkspaceError

WAIT = 600  # seconds
_NO_FLOCK = {errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP}


class Held(WorkspaceError):
    """Another run has the lock."""


@contextmanager
def locked(path: Path, wait: float = WAIT, *, across_nodes: bool = False) -> Iterator[None]:
    """A negative `wait` is for ever. An OSError within becomes a WorkspaceError.

    The system frees the flock of a killed process at once. But some shared disks have no flock, and on others
    it binds one node only. A lease, which is a file that lapses unless its holder renews it, holds on all.
    """
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as held:
            try:
                held.enter_context(FileLock(path, timeout=wait, fallback_to_soft=False))
            except OSError as error:
                if error.errno not in _NO_FLOCK:
                    raise
                across_nodes = True
            if across_nodes:
                held.enter_context(SoftFileLease(f"{path}.lease", timeout=wait))
            yield
    except Timeout as error:
        raise Held(f"{path}: held by another run, which may be paused") from error
    except OSError as error:
        where = error.filename2 or error.filename or path.parent
        raise WorkspaceError(f"{where}: cannot be written ({error.strerror})") from error
