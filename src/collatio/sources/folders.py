"""Walking folders in natural order, and telling scans from stray files."""

import os
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from collatio.imaging import is_image

Kind = Literal["image", "tiff", "pdf"]

IMAGE_SUFFIXES = ".jpg .jpeg .jpe .jfif .png .jp2 .j2k .j2c .jpx .jpf .webp .heic .heif .hif .bmp .gif"
NETPBM_SUFFIXES = ".pbm .pgm .ppm .pnm"
KINDS: dict[str, Kind] = dict.fromkeys(IMAGE_SUFFIXES.split() + NETPBM_SUFFIXES.split(), "image")
KINDS |= {".tif": "tiff", ".tiff": "tiff", ".ptif": "tiff", ".pdf": "pdf"}
SYSTEM_FOLDERS = {"__macosx", "@eadir", "$recycle.bin", "system volume information"}
_DIGITS = re.compile(r"(\d+)")


@dataclass(frozen=True)
class Entry:
    path: Path
    relative: PurePosixPath  # to the input
    kind: Kind | None  # None for what is passed over
    error: OSError | None = None  # why a folder cannot be listed


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts 2 before 10, and f1 before f1-verso whatever their extension or letter case."""
    stem, dot, suffix = name.rpartition(".")
    parts = _DIGITS.split((stem if stem and dot + suffix.lower() in KINDS else name).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def children(folder: Path) -> list[Path]:
    return [folder / name for name in sorted(os.listdir(folder), key=natural_key)]  # noqa: PTH208 (quicker)


def resolve(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises when permission is denied)


def head(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(256)
    except OSError:
        return b""


def kind_of(path: Path, *, named: bool = False) -> Kind | None:
    """What a file holds, if it is a scan. One that the user `named` may be hidden or have any extension."""
    if path.name.startswith("._" if named else ".") or _is_special(path):
        return None
    suffix = path.suffix.lower()
    if suffix in KINDS:
        return KINDS[suffix]
    # Camera raw files look like TIFF inside, so in a folder an unknown extension is believed.
    if not named and suffix and not suffix[1:].isdigit():
        return None
    start = head(path)
    if start.startswith(b"%PDF-"):
        return "pdf"
    if is_image(start):
        return "tiff" if start[:2] in (b"II", b"MM") else "image"
    return None


def _is_special(path: Path) -> bool:
    """A folder, pipe or device. A broken link is none of these: it should fail as a page."""
    try:
        return not stat.S_ISREG(path.stat().st_mode)
    except OSError:
        return False


def walk(root: Path, skipped: set[Path]) -> Iterator[Entry]:
    """Everything under the resolved folder `root`. Links are followed, and no folder is entered twice."""
    entered = {root, *root.parents, *skipped}
    waiting = [(root, PurePosixPath())]
    while waiting:
        path, relative = waiting.pop()
        if not is_folder(path):
            yield Entry(path, relative, kind_of(path))
            continue
        if relative.parts:
            real = resolve(path)
            # A folder inside the input is listed under its own name, not that of a link to it.
            if real in entered or (real.is_relative_to(root) and real != root / relative):
                continue
            if path.name.startswith(".") or path.name.lower() in SYSTEM_FOLDERS:
                yield Entry(path, relative, None)
                continue
            entered.add(real)
            path = real
        try:
            waiting += [(child, relative / child.name) for child in reversed(children(path))]
        except OSError as error:
            yield Entry(path, relative, None, error)
