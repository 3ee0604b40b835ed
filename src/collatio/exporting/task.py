"""What the writer of a format is given: the pages of one file, and the means to put files beside it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from collatio.errors import InputError, RecordError
from collatio.exporting.destination import Destination
from collatio.exporting.scans import PageImage
from collatio.formats.leaf import Leaf
from collatio.page import Page
from collatio.text.geometry import has_places
from collatio.workspace import Workspace


@dataclass
class Setting:
    """What all files of an export share."""

    workspace: Workspace
    to: Destination
    layer: str | None
    images: bool
    base_url: str
    skipped: dict[str, str] = field(default_factory=dict)
    lacking: dict[str, str] = field(default_factory=dict)  # images that could not be written, and why
    notes: Counter[str] = field(default_factory=Counter)  # each with the number of pages that it is about


@dataclass
class Task:
    setting: Setting
    stem: str  # of the file
    names: list[str]
    whole: bool  # a document, not a single page
    location: str  # of the document

    def pages(self, with_readings: bool = False) -> Iterator[Page]:
        """One that cannot be had counts as failed, so that a document shows the gap."""
        workspace = self.setting.workspace
        for name in self.names:
            try:
                page = workspace.page(name) if with_readings else workspace.glance(name)
                if page is None:
                    raise RecordError(f"{name}: its record has gone")
            except RecordError as error:
                page = Page(name=name, status="failed", error=str(error))
            if self.setting.layer and page.status != "failed":
                page = _as_layer(page, self.setting.layer)
            if page.status == "failed":
                if not self.whole:
                    raise InputError(page.error)
                self.setting.skipped[name] = page.error or "it has not been read"
            yield page

    def leaves(self) -> Iterator[Leaf]:
        """For the formats that need no coordinates."""
        return map(Leaf, self.pages())

    def placed(self) -> Iterator[tuple[Leaf, PageImage | None]]:
        """With coordinates. Only a failed page of a document may come without its image."""
        for page in self.pages():
            try:
                leaf, image = self._placed(page)
            except InputError:
                if page.status != "failed":
                    raise
                yield Leaf(page), None
            else:
                yield leaf, image

    def illustrated(self, linked: bool = False, always: bool = False) -> Iterator[Leaf]:
        """Each names its image, which is written beside it if need be. `linked` takes a library's address."""
        for leaf, image in self.placed():
            source, folder = leaf.page.source, PurePosixPath(leaf.page.name).parent
            if source and source.image_url and linked and (always or not leaf.page.rotation):
                leaf.image = source.image_url
            elif source and image:
                leaf.image = image.name
                if not leaf.gap and (always or self.setting.images or not image.is_own_file):
                    leaf.image = f"{self.stem}/{image.name}" if self.whole else image.name
                    self._save(image, leaf.image if self.whole else str(folder / image.name), source.location)
            yield leaf

    def with_layers(self, leaves: Iterator[Leaf]) -> Iterator[Leaf]:
        """For the formats that hold layers, and must leave out those of an earlier text."""
        for leaf in leaves:
            for name in (name for name, layer in leaf.page.layers.items() if layer.stale):
                command = "expand" if name == "expanded" else "translate"
                cause = f"changed after the {name} layer was made, so that is left out"
                self.setting.notes[f"{cause}; run `collatio {command}` again"] += 1
            yield leaf

    def _save(self, image: PageImage, name: str, original: str) -> None:
        try:
            with self.setting.to.open(name, original) as file:
                image.save(file)
        except InputError as error:  # the text is worth having without it
            self.setting.lacking[name] = str(error)
        else:
            self.setting.notes["had no upright image file, so one was written"] += not image.is_own_file

    def _placed(self, page: Page) -> tuple[Leaf, PageImage]:
        leaf = Leaf(page)
        if page.text.strip() and not has_places(page):
            witness = PageImage(self.setting.workspace, page).witness()
            leaf = Leaf(page.model_copy(update={"readings": [witness]}))
        image = PageImage(self.setting.workspace, leaf.page)
        if not all(leaf.size):
            leaf = Leaf(leaf.page.model_copy(update={"size": image.upright().size}))
        if leaf.guessed:
            self.setting.notes["had lines that were not found on the scan, and that have no sure place"] += 1
        return leaf, image


def _as_layer(page: Page, name: str) -> Page:
    layer = page.layers.get(name)
    if layer and not layer.stale:
        return page.model_copy(update={"text": layer.text, "lines": [], "readings": []})
    if not page.text.strip():
        return page
    cause = f"its {name} layer was made before the text last changed" if layer else f"it has no {name} layer"
    return page.model_copy(update={"status": "failed", "error": cause, "text": "", "lines": []})
