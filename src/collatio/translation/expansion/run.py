"""Expanding a workspace or a file."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from pydantic import BaseModel

from collatio.errors import InputError, RecordError, UsageError
from collatio.formats.files import read_pages, split_suffix
from collatio.page import Layer, Page
from collatio.text.files import decode, read_bytes
from collatio.translation.expansion import expander as expanders
from collatio.workspace import Workspace

LAYER = "expanded"
MAX_BYTES = 8 * 2**20


class Expansion(BaseModel):
    """What `expand` did. `text` and `layer` are filled for a file; a workspace keeps its own layers."""

    engine: str
    pages: int = 0
    abbreviations: int = 0
    doubtful: int = 0
    joined: int = 0
    not_latin: list[str] = []
    failures: dict[str, str] = {}
    text: str | None = None
    layer: Layer | None = None

    def count(self, name: str, layer: Layer) -> None:
        if layer.flags:
            self.not_latin.append(name)
            return
        self.pages += 1
        for span in layer.spans:
            self.abbreviations += expanders.ABBREVIATION in span.note
            self.doubtful += bool(span.alternatives) or expanders.NO_WORD in span.note
            self.joined += expanders.JOINED in span.note


def expand(
    source: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    abbreviations: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
    marked: bool = False,
    latin: bool = False,
) -> Expansion:
    """Resolve the abbreviations in a workspace's Latin pages, or in a file. The source's text is not changed.

    `out` is a folder for the expanded texts, in which `marked` shows supplied letters and doubts.
    `abbreviations` are the user's own lists. `latin` takes every page for Latin.
    """
    path, folder = Path(source).expanduser(), None if out is None else Path(out).expanduser()
    workspace = Workspace(path)
    if not path.is_file() and not workspace.exists():
        raise UsageError(f"{source}: neither a Collatio workspace nor a file")
    if folder:
        _refuse_overwriting(path, folder)
    text = _read(path) if path.is_file() else None
    lists = [abbreviations] if isinstance(abbreviations, str | os.PathLike) else abbreviations
    expander = expanders.Expander(lists)
    result = Expansion(engine=expander.engine)

    def expand_one(name: str, text: str) -> tuple[Layer, str]:
        layer = expander(text, latin=latin)
        result.count(name, layer)
        shown = expanders.marked(text, layer) if marked else layer.text
        if folder:
            _write(folder / f"{name}.txt", shown)
        return layer, shown

    if text is not None:
        result.layer, result.text = expand_one(path.stem, text)
        return result
    for name in workspace.names():
        try:
            page = workspace.page(name)
            if page and page.status == "failed":
                result.failures[name] = f"has no text: {page.error}"
            elif page and page.text.strip():
                layer, _ = expand_one(name, page.text)
                if page.layers.get(LAYER) != (None if layer.flags else layer):
                    workspace.update(name, _keeping(layer))
        except RecordError as error:
            result.failures[name] = str(error)
    return result


def _keeping(layer: Layer) -> Callable[[Page], None]:
    def change(page: Page) -> None:
        others = {name: each for name, each in page.layers.items() if name != LAYER}
        page.layers = others if layer.flags else others | {LAYER: layer}

    return change


def _refuse_overwriting(source: Path, folder: Path) -> None:
    """In a workspace, a changed .txt would even pass for a person's correction."""
    target = folder.resolve()
    if source.is_file() and (target / f"{source.stem}.txt") == source.resolve():
        raise UsageError(f"{folder}: the expansion would replace {source.name}; name another folder")
    for above in (target, *target.parents):
        workspace = Workspace(above)
        if workspace.private.is_dir() or above == source.resolve():
            inside = target.relative_to(above)
            if any(Path(name).is_relative_to(inside) for name in workspace.names()):
                raise UsageError(f"{folder}: holds a workspace's own texts; name another folder")


def _read(path: Path) -> str:
    if (parts := split_suffix(path.name)) and not parts[1].endswith(".txt"):
        if pages := read_pages(path):
            return "\n\f".join(reading.text for reading in pages.values())
        raise InputError(f"{path}: not a transcription in a format that Collatio reads")
    return decode(read_bytes(path, MAX_BYTES), str(path))


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.removesuffix("\n") + "\n", "utf-8")
    except OSError as error:
        raise UsageError(f"{path}: cannot be written ({error.strerror})") from error
