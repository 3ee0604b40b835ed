"""The files of text that expansion and translation read and write."""

from pathlib import Path

from collatio.errors import InputError, UsageError
from collatio.formats.files import read_pages, split_suffix
from collatio.text.files import decode, read_bytes
from collatio.workspace import Workspace

MAX_BYTES = 8 * 2**20


def refuse_overwriting(source: Path, folder: Path) -> None:
    """In a workspace, a changed .txt would even pass for a person's correction."""
    target = folder.resolve()
    if source.is_file() and (target / f"{source.stem}.txt") == source.resolve():
        raise UsageError(f"{folder}: the result would replace {source.name}; name another folder")
    for above in (target, *target.parents):
        workspace = Workspace(above)
        if workspace.private.is_dir() or above == source.resolve():
            inside = target.relative_to(above)
            if any(Path(name).is_relative_to(inside) for name in workspace.names()):
                raise UsageError(f"{folder}: holds a workspace's own texts; name another folder")


def read_text(path: Path) -> str:
    if (parts := split_suffix(path.name)) and not parts[1].endswith(".txt"):
        if pages := read_pages(path):
            return "\n\f".join(reading.text for reading in pages.values())
        raise InputError(f"{path}: not a transcription in a format that Collatio reads")
    return decode(read_bytes(path, MAX_BYTES), str(path))


def write_text(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.removesuffix("\n") + "\n", "utf-8")
    except OSError as error:
        raise UsageError(f"{path}: cannot be written ({error.strerror})") from error
