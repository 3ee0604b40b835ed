"""Choosing the pages of an export, and dividing them among its files."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from pydantic import BaseModel

from collatio.errors import InputError, UsageError
from collatio.exporting.destination import Destination
from collatio.exporting.task import Setting, Task
from collatio.exporting.writers import FORMATS
from collatio.formats.names import IMAGE_SUFFIX
from collatio.text.paths import path_of
from collatio.text.wording import plural
from collatio.workspace import Workspace
from collatio.workspace.ledger import Brief
from collatio.workspace.names import portable

_OTHER_NAMES = {"page-2019": "page", "text": "txt", "markdown": "md", "word": "docx"}
_SUFFIXES = (".txt", ".md", ".docx", ".csv", ".jsonl", ".json", ".xml", ".hocr", ".pdf")


class Exported(BaseModel):
    files: list[Path]
    pages: int  # whose text was written
    skipped: dict[str, str]  # the pages and images that were not, each with the cause
    notes: list[str]


def export(
    out: str | os.PathLike[str],
    format: str,
    to: str | os.PathLike[str],
    *,
    by: str | None = None,
    pages: str | Sequence[str] | None = None,
    document: str | None = None,
    checked: bool = False,
    layer: str | None = None,
    images: bool = False,
    base_url: str | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Exported:
    """Write the workspace `out`, with its corrections, into the folder `to` in one of `FORMATS`.

    Where there is just one file, `to` may name it.
    `by` is "page" or "document". `pages` (names, or patterns such as "box1/*"), `document` (a title or
    shelfmark) and `checked` choose what is written. `layer`, such as "expanded", takes the text's place.
    `images` copies the scans beside the XML, and `base_url` is where IIIF files will be served.
    """
    name = _OTHER_NAMES.get(format.lower(), format.lower())
    if (kind := FORMATS.get(name)) is None:
        raise UsageError(f"No format is called {format!r}; choose from {', '.join(FORMATS)}")
    if (by := by or kind.by[0]) not in kind.by:
        raise UsageError(f"--by {by}: {name} is written by {' or by '.join(kind.by)}")
    if layer and not kind.takes_layer:
        able = (name for name, each in FORMATS.items() if each.takes_layer)
        raise UsageError(f"--layer is for {', '.join(able)}; tei and jsonl hold the expansion anyway")
    workspace, folder = Workspace.open(out), path_of(to)
    names = _named(workspace.names(), [pages] if isinstance(pages, str) else pages)
    wanted = set(names)
    every = list(workspace.briefs(workspace.names() if by == "document" else names))
    briefs = [brief for brief in every if brief.name in wanted]
    waiting = set() if document or checked else wanted - {brief.name for brief in briefs}
    briefs = [each for each in briefs if (each.checked or not checked) and _is_of(each, document)]
    if not briefs:
        which = f" in a document with the title or shelfmark {document!r}" * bool(document)
        raise UsageError(f"{out}: has no page that is {'checked' if checked else 'read'}{which}")

    is_file = folder.suffix.lower() in _SUFFIXES and not folder.is_dir()
    folder, stem = (folder.parent, folder.stem) if is_file else (folder, "")
    destination = Destination(workspace, folder, overwrite)
    setting = Setting(workspace, destination, layer, images, base_url or folder.resolve().as_uri())
    setting.skipped |= {each: "it has not been read yet" for each in names if each in waiting}
    if name == "methods":
        tasks = [Task(setting, name, [brief.name for brief in briefs], True, "")]
    elif by == "page":
        tasks = [Task(setting, brief.name, [brief.name], False, brief.document) for brief in briefs]
    else:
        tasks = list(_by_document(setting, every, briefs))
    if is_file:
        if len(tasks) > 1 or name == "lines":
            raise UsageError(f"{to}: names one file, and this export makes several; give a folder")
        tasks[0].stem = stem
    done = 0
    try:
        for task in tasks:
            try:
                kind.write(task)
            except InputError as error:
                setting.skipped |= dict.fromkeys(task.names, str(error))
            done += len(task.names)
            if progress:
                progress(done, len(briefs))
    finally:
        destination.close()
    return Exported(
        files=destination.files,
        pages=sum(brief.name not in setting.skipped for brief in briefs),
        skipped=setting.skipped | setting.lacking,
        notes=[f"{plural(count, 'page')} {note}." for note, count in setting.notes.items() if count],
    )


def _named(names: list[str], patterns: Sequence[str] | None) -> list[str]:
    if patterns is None:
        return names
    known, chosen = set(names), set()
    for pattern in patterns:
        found = {pattern} if pattern in known else {name for name in names if fnmatchcase(name, pattern)}
        if not found:
            raise UsageError(f"No page is called {pattern!r}")
        chosen |= found
    return [name for name in names if name in chosen]


def _is_of(brief: Brief, document: str | None) -> bool:
    return not document or document.casefold() in map(
        str.casefold, (brief.document, brief.title, brief.shelfmark)
    )


def _by_document(setting: Setting, every: list[Brief], chosen: list[Brief]) -> Iterator[Task]:
    """A file is named after its document's folder or file, alike whichever pages are chosen."""
    documents: dict[str, list[Brief]] = {}
    previous = None
    for brief in every:
        if not brief.document and previous:  # a damaged record leaves a gap after the page before it
            brief = brief.model_copy(update={"document": previous.document, "order": previous.order})
        documents.setdefault(brief.document, []).append(previous := brief)
    taken, wanted = set[str](), {brief.name for brief in chosen}
    for location, own in documents.items():
        stem = own[0].title if "://" in location else IMAGE_SUFFIX.sub("", PurePath(location).name)
        stem = portable(stem.replace("/", "_") or "document")
        choices = itertools.chain([stem], (f"{stem}~{number}" for number in itertools.count(2)))
        stem = next(each for each in choices if each.casefold() not in taken)
        taken.add(stem.casefold())
        in_order = sorted(own, key=lambda brief: brief.order)
        if names := [brief.name for brief in in_order if brief.name in wanted]:
            yield Task(setting, stem, names, True, location)
