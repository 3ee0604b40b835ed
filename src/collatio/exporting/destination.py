"""The folder that an export goes to. No file is left half written, and none of the user's is lost."""

import filecmp
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from collatio.errors import InputError, UsageError, WorkspaceError
from collatio.workspace import Workspace
from collatio.workspace.disk import Disk, stamp
from collatio.workspace.record import text_hash


class Destination:
    """A file is replaced only if an export from this workspace wrote it and nobody has changed it since."""

    def __init__(self, workspace: Workspace, folder: Path, overwrite: bool) -> None:
        self.folder, self.files = folder, list[Path]()
        self._workspace, self._overwrite = workspace, overwrite
        self._root = workspace.path.resolve()
        self._names = {name.casefold() for name in workspace.names()}
        self._memory = workspace.private / "exports-1" / f"{text_hash(ascii(folder.resolve()))}.json"
        self._ours: dict[str, str] = {}
        with suppress(OSError, ValueError):
            self._ours = json.loads(self._memory.read_bytes())
        if folder.resolve() == self._root:
            raise UsageError(f"{folder}: is the workspace itself; export to a folder of its own")
        if os.path.lexists(folder) and not folder.is_dir():
            raise UsageError(f"{folder}: is a file; give a folder to export to")

    @contextmanager
    def open(self, name: str, protected: str = "") -> Iterator[BinaryIO]:
        """`protected` is a scan, which is never replaced. Raises InputError if the file must stay."""
        path = self.folder / name
        partial = path.with_name(f".{uuid.uuid4().hex}.part")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                yield file
            if not (path.is_file() and filecmp.cmp(path, partial, shallow=False)):
                self._check(path, name, protected)
                partial.replace(path)
                self._ours[name] = stamp(path)
            self.files.append(path)
        except OSError as error:
            raise UsageError(f"{path}: cannot be written ({error.strerror})") from error
        finally:
            with suppress(OSError):
                partial.unlink()

    def write(self, name: str, data: bytes) -> None:
        with self.open(name) as file:
            file.write(data)

    def close(self) -> None:
        disk = Disk(self._workspace.private)
        with suppress(WorkspaceError), disk.locked(wait=5):  # a read-only workspace can be exported too
            disk.write(self._memory, json.dumps(self._ours))

    def _check(self, path: Path, name: str, protected: str) -> None:
        real = path.resolve()
        inside = real.is_relative_to(self._root) and real.suffix in (".txt", ".json")
        if inside and real.relative_to(self._root).with_suffix("").as_posix().casefold() in self._names:
            raise InputError(f"{path}: is a page of the workspace; export to another folder")
        if not path.exists():
            return
        if protected and os.path.lexists(protected) and path.samefile(protected):
            raise InputError(f"{path}: is the scan itself; export to another folder")
        if not self._overwrite and self._ours.get(name) != stamp(path):
            raise InputError(
                f"{path}: is there already, and may hold someone's work; --overwrite replaces it"
            )
