"""Collections that must not leave the machine."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from collatio import settings
from collatio.errors import RecordError, UsageError, WorkspaceError
from collatio.page import Page
from collatio.sources import Scan
from collatio.workspace import Workspace

MARK = "RESTRICTED"
_MARKS = (MARK, f"{MARK}.txt")  # Windows adds the extension and hides it
_RIGHTS = re.compile(r"\W*restricted\b", re.IGNORECASE)


def mark(workspace: Workspace) -> None:
    try:
        (workspace.path / MARK).write_text("Collatio sends none of these pages off this machine.\n", "utf-8")
    except OSError as error:
        raise WorkspaceError(f"{workspace.path}: cannot be written ({error.strerror})") from error


def refuse_if_restricted(engine: str, scans: Sequence[Scan], workspace: Workspace, by: str | None) -> None:
    """For an engine that is remote. `by` names an option or setting that restricts the whole run."""
    if cause := by or _marked(scans, workspace) or _by_rights(scans, workspace):
        raise UsageError(
            f"{engine}, or its prior, would send pages off this machine, "
            f"and the collection is restricted by {cause}"
        )


def _marked(scans: Sequence[Scan], workspace: Workspace) -> str | None:
    places = {place for scan in scans for place in (scan.source.location, scan.document.location)}
    starts = {Path(place) for place in places if "://" not in place} | {workspace.path / MARK}
    for folder in sorted(
        {folder for start in starts for way in (start, start.resolve()) for folder in way.parents}
    ):
        for name in _MARKS:
            if (folder / name).is_file():
                return str(folder / name)
        if (file := folder / settings.NAME).is_file() and settings.load(file).restricted:
            return str(file)
    return None


def _by_rights(scans: Sequence[Scan], workspace: Workspace) -> str | None:
    """The workspace remembers a table of metadata that this run was not given."""
    documents = {scan.document.location: scan.document for scan in scans}
    earlier = (page.document for page in readable_pages(workspace) if page.document)
    for document in (*documents.values(), *earlier):
        if document.location in documents and _RIGHTS.match(document.rights):
            return f"the rights of {document.title or document.location}"
    return None


def readable_pages(workspace: Workspace) -> Iterator[Page]:
    for name in workspace.names():
        with suppress(RecordError):  # the run itself reports these
            if page := workspace.page(name):
                yield page
