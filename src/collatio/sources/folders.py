"""Walking folders in natural order, and telling scans from stray files."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from collatio.imaging import is_image

Kind = Literal["image", "tiff", "pdf"]
Contents = dict[str, Kind | Literal["folder"] | None]  # by name, in natural order

IMAGE_SUFFIXES = ".jpg .jpeg .jpe .jfif .png .jp2 .j2k .j2c .jpx .jpf .webp .heic .heif .hif .bmp .gif"
NETPBM_SUFFIXES = ".pbm .pgm .ppm .pnm"
KINDS: dict[str, Kind] = dict.fromkeys(IMAGE_SUFFIXES.split() + NETPBM_SUFFIXES.split(), "image")
KINDS |= {".tif": "tiff", ".tiff": "tiff", ".ptif": "tiff", ".pdf": "pdf"}
SYSTEM_FOLDERS = {"__macosx", "@eadir", "$recycle.bin", "system volume information"}
MAX_DEPTH = 100
_DIGITS = re.compile(r"(\d+)")


class Entry(NamedTuple):
    path: Path
    relative: str  # to the input, with '/' between its parts
    kind: Kind | None  # None for what is passed over
    error: OSError | None = None  # why a folder cannot be listed


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts 2 before 10, and f1 before f1-verso whatever their extension or letter case."""
    stem, dot, suffix = name.rpartition(".")
    parts: list[Any] = _DIGITS.split((stem if stem and dot + suffix.lower() in KINDS else name).casefold())
    parts[1::2] = map(int, parts[1::2])
    return parts, name


def contents_of(folder: Path) -> Contents:
    """Raises OSError. A plain file with a scan's extension costs no further call to the disk."""
    found: Contents = {}
    with os.scandir(folder) as entries:
        for entry in sorted(entries, key=lambda entry: natural_key(entry.name)):
            name = entry.name
            kind = None if name.startswith(".") else KINDS.get(name[name.rfind(".") :].lower())
            if kind and entry.is_file(follow_symlinks=False):
                found[name] = kind
            else:
                found[name] = "folder" if is_folder(folder / name) else kind_of(folder / name)
    return found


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


def walk(
    root: Path, skipped: set[Path], contents: Callable[[Path], Contents] = contents_of
) -> Iterator[Entry]:
    """Everything under the resolved folder `root`. Links are followed, and no folder is entered twice."""
    entered = {root, *root.parents, *skipped}

    def within(folder: Path, relative: str) -> Iterator[Entry]:
        try:
            found = contents(folder)
        except OSError as error:
            yield Entry(folder, relative, None, error)
            return
        prefix = relative and f"{relative}/"
        for name, kind in found.items():
            if kind == "folder":
                yield from enter(folder / name, prefix + name)
            else:
                yield Entry(folder / name, prefix + name, kind)

    def enter(folder: Path, relative: str) -> Iterator[Entry]:
        real = resolve(folder)
        # A folder inside the input is listed under its own name, not that of a link to it.
        if real in entered or (real.is_relative_to(root) and real != root / relative):
            return
        if folder.name.startswith(".") or folder.name.lower() in SYSTEM_FOLDERS:
            yield Entry(folder, relative, None)
        elif relative.count("/") >= MAX_DEPTH:
            yield Entry(folder, relative, None, OSError(f"it lies over {MAX_DEPTH} folders deep"))
        else:
            entered.add(real)
            yield from within(real, relative)

    return within(root, "")
