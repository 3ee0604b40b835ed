"""Expanding a workspace or a file."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from pydantic import BaseModel

from collatio.errors import RecordError, UsageError
from collatio.page import Layer, Page
from collatio.translation.expansion import expander as expanders
from collatio.translation.texts import read_text, refuse_overwriting, write_text
from collatio.workspace import Workspace

LAYER = "expanded"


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
        refuse_overwriting(path, folder)
    text = read_text(path) if path.is_file() else None
    lists = [abbreviations] if isinstance(abbreviations, str | os.PathLike) else abbreviations
    expander = expanders.Expander(lists)
    result = Expansion(engine=expander.engine)

    def expand_one(name: str, text: str) -> tuple[Layer, str]:
        layer = expander(text, latin=latin)
        result.count(name, layer)
        shown = expanders.marked(text, layer) if marked else layer.text
        if folder:
            write_text(folder / f"{name}.txt", shown)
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
