"""Collections that must not leave the machine."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from collatio import settings
from collatio.errors import UsageError, WorkspaceError
from collatio.page import Document
from collatio.workspace.store import Workspace

MARK = "RESTRICTED"
_MARKS = (MARK, f"{MARK}.txt")  # Windows adds the extension and hides it
_RIGHTS = re.compile(r"\W*restricted\b", re.IGNORECASE)


def mark(workspace: Workspace) -> None:
    try:
        (workspace.path / MARK).write_text("Collatio sends none of these pages off this machine.\n", "utf-8")
    except OSError as error:
        raise WorkspaceError(f"{workspace.path}: cannot be written ({error.strerror})") from error


def refuse(engine: str, places: Iterable[str | Path], documents: Iterable[Document], by: str | None) -> None:
    """For an engine that is remote, and would be sent the files at `places` or pages of `documents`.

    `by` names an option or setting that restricts the whole run.
    """
    if cause := by or restricted_by(places, documents):
        raise UsageError(
            f"{engine} would send pages off this machine, and the collection is restricted by {cause}"
        )


def restricted_by(places: Iterable[str | Path], documents: Iterable[Document]) -> str | None:
    return _marked(places) or _by_rights(documents)


def _marked(places: Iterable[str | Path]) -> str | None:
    local = {str(place) for place in places if "://" not in str(place)}
    # A folder stands for all its files but the links, which is far quicker for a large collection.
    links = set(filter(os.path.islink, local))
    one_each = {place.rpartition(os.sep)[0] if os.sep in place else place: place for place in local - links}
    starts = {Path(place).absolute() for place in (*one_each.values(), *links)}
    for folder in sorted(
        {folder for start in starts for way in (start, start.resolve()) for folder in way.parents}
    ):
        for name in _MARKS:
            if (folder / name).is_file():
                return str(folder / name)
        if (file := folder / settings.NAME).is_file() and settings.load(file).restricted:
            return str(file)
    return None


def _by_rights(documents: Iterable[Document]) -> str | None:
    for document in documents:
        if _RIGHTS.match(document.rights):
            return f"the rights of {document.title or document.location}"
    return None
