"""The pages in a file, a folder or a workspace."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from collatio.errors import InputError, RecordError, UsageError
from collatio.formats import Entry, index
from collatio.formats.folder import entries
from collatio.page import Page, Reading, Source
from collatio.scoring.evaluation import listed
from collatio.workspace import Workspace
from collatio.workspace.record import derive, sound

UNCHECKED = "edited but not marked as checked, so not gold"


@dataclass
class Transcript:
    reading: Reading  # its finish is "error" where there is no text
    path: Path
    unreadable: str | None = None
    image: Source | None = None
    started_from: str = ""
    edited: bool = False
    checked: bool = False
    unfinished: bool = False  # begun in the review app, and not yet marked as checked


@dataclass
class Collection:
    path: Path
    pages: dict[str, Transcript] = field(default_factory=dict)
    unchecked: list[str] = field(default_factory=list)  # edited pages that are left out of the gold

    def errors(self) -> list[str]:
        return list(dict.fromkeys(page.unreadable for page in self.pages.values() if page.unreadable))

    def notes(self) -> list[str]:
        """What was irregular in the files, each kind once."""
        names = defaultdict(list, {UNCHECKED: self.unchecked} if self.unchecked else {})
        for name, page in self.pages.items():
            for note in page.reading.notes:
                names[note].append(name)
        return [f"{self.path}: {note}: {listed(pages)}" for note, pages in names.items()]


def load(path: Path, prefer: str = ".txt", uncorrected: bool = False) -> Collection:
    """`prefer` is the suffix that wins where a page has several files. Any but ".txt" asks for gold, and
    of a workspace that has checked pages, only those are gold. `uncorrected` asks for its engines' texts."""
    if not path.exists():
        raise UsageError(f"{path}: no such file or folder")
    if path.is_dir() and (workspace := Workspace(path)).exists():
        pages = {
            name: page
            for name in workspace.names()
            if (page := _from_workspace(workspace, name, uncorrected, placed=prefer != ".txt"))
        }
        if prefer != ".txt" and any(page.checked for page in pages.values()):
            gold = {name: page for name, page in pages.items() if page.checked or page.unreadable}
            unchecked = [name for name, page in pages.items() if page.edited and not page.checked]
            return Collection(path, gold, unchecked)
    else:
        found = index(path, prefer) if path.is_dir() else entries(path)
        pages = {name: _from_file(entry) for name, entry in found.items()}
    return Collection(path, pages)


def _from_file(entry: Entry) -> Transcript:
    if isinstance(entry.content, InputError):
        return Transcript(Reading(finish="error"), entry.path, str(entry.content))
    return Transcript(entry.content, entry.path)


def _from_workspace(workspace: Workspace, name: str, uncorrected: bool, placed: bool) -> Transcript | None:
    path = workspace.path / f"{name}.json"
    try:
        page = workspace.page(name)
    except RecordError as error:
        return Transcript(Reading(finish="error"), path, str(error))
    if page is None:
        return None
    if uncorrected and sound(page):
        page.correction = None
        derive(page)
    found = Transcript(_current(page), path, image=page.source, started_from=page.chosen or "")
    if not placed:  # only gold is divided by its lines, and a library's would not fit in memory
        found.reading.lines, found.reading.regions, found.reading.ink = [], [], None
    if correction := page.correction:
        found.started_from, found.edited = correction.began_from or "", True
        found.checked = correction.checked
        found.unfinished = bool(correction.lines) and not correction.checked
    return found


def _current(page: Page) -> Reading:
    """The current text, with the time of its reading and all that was paid for the page."""
    chosen = next((one for one in reversed(page.readings) if one.engine == page.chosen), Reading())
    paid = [one.cost for one in page.readings if one.cost is not None]
    cost = sum(paid) if paid else None
    if page.status == "failed":
        return Reading(finish="error", error=page.error, cost=cost)
    if page.correction:
        reading = Reading(engine=chosen.engine, text=page.text, seconds=chosen.seconds, cost=cost)
        reading.lines, reading.regions = page.correction.lines, page.correction.regions
        reading.size, reading.rotation = page.size, page.rotation
        return reading
    return chosen.model_copy(update={"text": page.text, "cost": cost})
