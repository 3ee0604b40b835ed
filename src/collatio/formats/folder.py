"""A folder of transcriptions, by page name."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from collatio.formats.files import SUFFIXES, read
from collatio.page import Reading


@dataclass(frozen=True)
class Entry:
    path: Path

    def read(self) -> Reading:
        return read(self.path)


def index(folder: Path) -> Mapping[str, Entry]:
    found: dict[str, Entry] = {}
    for path in sorted(folder.rglob("*")):
        if suffix := next((suffix for suffix in SUFFIXES if path.name.lower().endswith(suffix)), None):
            found.setdefault(path.relative_to(folder).as_posix()[: -len(suffix)], Entry(path))
    return found
