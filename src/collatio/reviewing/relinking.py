"""Finding scans that have moved."""

import glob
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PureWindowsPath

from collatio.cataloguing.store import refile
from collatio.errors import InputError, UsageError
from collatio.page import Page, Source
from collatio.reviewing.images import has_moved
from collatio.sources.folders import resolve
from collatio.sources.recorded import origin_of
from collatio.text.paths import path_of
from collatio.workspace import Workspace


@dataclass
class _Found:
    """Applies for the name that it has already, which `Workspace.enrol` gives to the same image."""

    name: str
    source: Source
    content: str
    input_name: str = ""
    suffix: str = ""

    def digest(self) -> str:
        return self.content


def relink(workspace: Workspace, page: Page, folder: str) -> int:
    """Find the page's scan under `folder`, and those that moved with it. Returns how many were found."""
    if not (page.source and has_moved(page)):
        return 0
    root = resolve(path_of(folder.strip().strip("\"'")))  # Explorer copies a path in quotes
    root = root.parent if root.is_file() else root
    if not root.is_dir():
        raise UsageError(f"{root}: no such folder")
    old = _parts(page.source.location)
    new = next((path for path in root.rglob(glob.escape(old[-1])) if _found(workspace, page, path)), None)
    if new is None:
        raise UsageError(f"{root}: holds no {old[-1]} with the image that was read")
    # What the two paths end in has stayed the same, and what comes before it has moved.
    while len(old) > 1 and old[-1] == new.name:
        old, new = old[:-1], new.parent

    def moved(location: str) -> Path | None:
        parts = _parts(location)
        return new.joinpath(*parts[len(old) :]) if parts[: len(old)] == old else None

    lost = (each for each in workspace.readable() if has_moved(each))
    found = [
        one for each in lost if each.source and (one := _found(workspace, each, moved(each.source.location)))
    ]

    def change(source: Source, page: Page) -> None:
        page.source = source
        if page.document and (location := moved(page.document.location)):
            page.document = page.document.model_copy(update={"location": str(location)})

    workspace.enrol(found)
    for one in found:
        workspace.update(one.name, partial(change, one.source))
    refile(workspace)
    return len(found)


def _found(workspace: Workspace, page: Page, path: Path | None) -> _Found | None:
    if page.source and path:
        source = page.source.model_copy(update={"location": str(path)})
        with suppress(InputError):
            digest = origin_of(source, workspace.private / "iiif").digest()
            if digest == page.digest or (page.digest is None and page.status == "failed"):
                return _Found(page.name, source, digest)
    return None


def _parts(location: str) -> tuple[str, ...]:
    """The workspace may have come from another system."""
    return (PureWindowsPath if PureWindowsPath(location).drive else PurePath)(location).parts
