"""What a command is given to work on: a workspace, some of its pages, or a file of text."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from collatio.errors import RecordError, UsageError
from collatio.page import Page, numbered
from collatio.text.paths import Where, path_of
from collatio.translation.texts import read_text
from collatio.workspace import Workspace
from collatio.workspace.record import clean

_IMAGES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".jp2", ".webp", ".heic", ".pdf")


class Reach:
    def __init__(self, source: Where, pages: str | Sequence[str] = ()) -> None:
        self.path = path = path_of(source)
        chosen = [pages] if isinstance(pages, str) else list(pages)
        self.workspace: Workspace | None = None
        self._held: dict[str, Page] = {}
        self.is_single = not path.is_dir()
        if path.is_dir():
            self.workspace = Workspace.open(path)
        elif found := _page_at(path):
            self.workspace, chosen = found[0], [found[1], *chosen]
        elif path.suffix.lower() in _IMAGES:
            raise UsageError(f"{source}: a scan must be read first, with collatio transcribe")
        elif not path.exists():
            raise UsageError(f"{source}: no such workspace, page or file")
        else:
            texts = [clean(text).strip("\n") for text in read_text(path).split("\f")]
            for number, text in enumerate(texts, 1):
                name = numbered(path.stem, number) if len(texts) > 1 else path.stem
                self._held[name] = Page(name=name, status="ok", text=text, order=number)
        self._all = _in_reading_order(self.workspace) if self.workspace else list(self._held)
        if unknown := set(chosen) - set(self._all):
            raise UsageError(f"{source}: has no page {min(unknown)!r}")
        self.chosen = set(chosen or self._all)

    def pages(self, failed: Callable[[str, str], object], margin: int = 0) -> Iterator[Page]:
        """The chosen pages, and `margin` on either side. `failed` is told of those that have no text."""
        for at, name in enumerate(self._all):
            if self.chosen.isdisjoint(self._all[max(0, at - margin) : at + margin + 1]):
                continue
            try:
                page = self.workspace.page(name) if self.workspace else self._held[name]
                cause = "has not been read yet" if page is None else f"has no text: {page.error}"
            except RecordError as error:
                page, cause = None, str(error)
            if page and page.status != "failed":
                yield page
            elif name in self.chosen:
                failed(name, cause)


def _page_at(path: Path) -> tuple[Workspace, str] | None:
    """A page may be named by its text, its record or its bare name."""
    whole = path.parent.resolve() / path.name
    stem = whole.with_suffix("") if whole.suffix in (".txt", ".json") else whole
    for folder in whole.parents:
        workspace, name = Workspace(folder), stem.relative_to(folder).as_posix()
        if workspace.private.is_dir() and name in workspace.names():
            return workspace, name
    return None


def _in_reading_order(workspace: Workspace) -> list[str]:
    """A later run may have added a document's earlier pages."""
    names, documents = workspace.names(), dict[str, int]()
    places = {
        brief.name: (documents.setdefault(brief.document, len(documents)), brief.order)
        for brief in workspace.briefs(names)
    }
    return sorted(names, key=lambda name: places.get(name, (len(documents), 0)))
