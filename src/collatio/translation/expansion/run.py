"""Expanding a workspace or a file."""

from collections.abc import Callable

from pydantic import BaseModel

from collatio.errors import InputError, RecordError, UsageError
from collatio.page import Layer, Page
from collatio.text.paths import Several, Where, path_of
from collatio.translation.expansion import expander as expanders
from collatio.translation.reach import Reach
from collatio.translation.texts import Texts, read_text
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
    source: Where,
    out: Where | None = None,
    *,
    abbreviations: Several = (),
    marked: bool = False,
    latin: bool = False,
) -> Expansion:
    """Resolve the abbreviations in a workspace's Latin pages, or in a file. The source's text is not changed.

    `out` is a folder for the expanded texts, in which `marked` shows supplied letters and doubts.
    `abbreviations` are the user's own lists. `latin` takes every page for Latin.
    """
    path = path_of(source)
    workspace = Workspace(path)
    if not path.is_file() and not workspace.exists():
        raise UsageError(f"{source}: neither a Collatio workspace nor a file")
    folder = None if out is None else Texts(out, path)
    text = read_text(path) if path.is_file() else None
    expander = expanders.Expander(abbreviations)
    result = Expansion(engine=expander.engine)

    def deliver(name: str, text: str, layer: Layer) -> str:
        shown = expanders.marked(text, layer) if marked else layer.text
        if folder:
            folder.write(name, shown)
        result.count(name, layer)
        return shown

    if text is not None:
        result.layer = expander(text, latin=latin)
        result.text = deliver(path.stem, text, result.layer)
        return result
    for page in Reach(path).pages(result.failures.__setitem__):
        if not page.text.strip():
            continue
        layer = expander(page.text, latin=latin)
        try:
            if page.layers.get(LAYER) != (None if layer.flags else layer):
                workspace.update(page.name, _keeping(layer))
            deliver(page.name, page.text, layer)
        except (RecordError, InputError) as error:
            result.failures[page.name] = str(error)
    return result


def _keeping(layer: Layer) -> Callable[[Page], None]:
    def change(page: Page) -> None:
        others = {name: each for name, each in page.layers.items() if name != LAYER}
        page.layers = others if layer.flags else others | {LAYER: layer}

    return change
