"""The files of text that expansion and translation read and write."""

from pathlib import Path

from collatio.errors import InputError, UsageError
from collatio.formats.files import read_pages, split_suffix
from collatio.text.files import decode, read_bytes
from collatio.text.outputs import Outputs
from collatio.text.paths import Where, path_of
from collatio.workspace import Workspace

MAX_BYTES = 8 * 2**20


class Texts:
    """The folder for the texts that are made from `source`. Raises UsageError if it is no place for them."""

    def __init__(self, folder: Where, source: Path) -> None:
        folder = path_of(folder)
        target = folder.resolve()
        if (
            (namesake := target / f"{source.stem}.txt").exists()
            and source.exists()
            and namesake.samefile(source)
        ):
            raise UsageError(f"{folder}: the result would replace {source.name}; name another folder")
        # In a workspace, a new .txt would pass for a person's correction.
        for above in (target, *target.parents):
            workspace = Workspace(above)
            if workspace.private.is_dir() or above == source.resolve():
                inside = target.relative_to(above)
                if any(Path(name).is_relative_to(inside) for name in workspace.names()):
                    raise UsageError(f"{folder}: holds a workspace's own texts; name another folder")
        self._outputs = Outputs(folder)

    def write(self, page: str, text: str) -> None:
        """Raises InputError if someone else's file has the page's name."""
        self._outputs.write(f"{page}.txt", text.removesuffix("\n") + "\n")


def read_text(path: Path) -> str:
    if (parts := split_suffix(path.name)) and not parts[1].endswith(".txt"):
        if pages := read_pages(path):
            return "\n\f".join(reading.text for reading in pages.values())
        raise InputError(f"{path}: not a transcription in a format that Collatio reads")
    return decode(read_bytes(path, MAX_BYTES), str(path))
