"""Image files on disk: their names, stamps, hashes and pixels."""

import hashlib
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from collatio.errors import InputError
from collatio.imaging import Picture, decode


@dataclass(frozen=True, slots=True)
class ImageFile:
    path: Path
    frame: int = 0  # as the file counts them, from 0
    page: int | None = None  # within a multi-page TIFF, from 1

    def digest(self) -> str:
        return digest(self.path, self.frame)

    def load(self, grey: bool, max_pixels: int) -> Picture:
        name = printable(self.path) + (f", page {self.page}" if self.page else "")
        return decode(self.path, name, frame=self.frame, grey=grey, max_pixels=max_pixels)


def printable(path: Path | str) -> str:
    """Spell the bytes of a file name that are not Unicode as %XX, so that it can go into JSON."""
    if (text := str(path)).isascii():
        return text
    return re.sub("[\ud800-\udfff]", lambda found: f"%{ord(found[0]) & 0xFF:02X}", text)


def unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"{printable(path)}: cannot be read: {error.strerror or error}")


def stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""  # loading will say why
    return f"{status.st_size}-{status.st_mtime_ns}"


def digest(path: Path, frame: int = 0) -> str:
    try:
        content = _hash(path, stamp(path))
    except OSError as error:
        raise unreadable(path, error) from error
    return hashlib.sha256(f"{content}#{frame}".encode()).hexdigest()


@lru_cache(maxsize=32)
def _hash(path: Path, stamp: str) -> str:
    """Remembered by stamp, so that a process reads a long PDF once and not for each page."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
