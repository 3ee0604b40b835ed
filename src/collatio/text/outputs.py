"""A folder that a command writes its results to, where people may keep and edit files too."""

import hashlib
from contextlib import suppress
from pathlib import Path

from collatio.errors import InputError, UsageError

_LIST = ".collatio-written-1"  # the hash of each text that was written here, one to a line


class Outputs:
    """A file is replaced only while it holds what Collatio wrote."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._ours = folder, set[bytes]()
        with suppress(OSError):
            self._ours = set((folder / _LIST).read_bytes().split())

    def write(self, name: str, text: str) -> None:
        """Raises InputError if the file must stay, and UsageError if it cannot be written."""
        path, data = self._folder / name, text.encode()
        try:
            old = path.read_bytes() if path.exists() else b""
            if old and old != data and _hash(old) not in self._ours:
                raise InputError(
                    f"{path}: is there already, and may hold someone's work; move it, or name another folder"
                )
            path.parent.mkdir(parents=True, exist_ok=True)
            if (digest := _hash(data)) not in self._ours:
                with (self._folder / _LIST).open("ab") as file:
                    file.write(digest + b"\n")
                self._ours.add(digest)
            path.write_bytes(data)
        except OSError as error:
            raise UsageError(f"{path}: cannot be written ({error.strerror})") from error


def _hash(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest()[:16].encode()
