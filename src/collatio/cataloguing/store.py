"""Records in a workspace, one file for each document."""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from collatio.cataloguing.record import FORMAT, Leaf, Record
from collatio.errors import RecordError
from collatio.page import Document
from collatio.text.files import read_bytes
from collatio.workspace import Workspace
from collatio.workspace.disk import Disk
from collatio.workspace.record import text_hash


def stored(workspace: Workspace, document: Document) -> Record | None:
    """The record that `catalogue` last made of the document. Raises RecordError if its file is damaged."""
    path = _file(workspace, document)
    if not path.exists():
        return None
    try:
        record = Record.model_validate_json(read_bytes(path))
    except ValidationError as error:
        raise RecordError(f"{path}: is damaged; delete it and run again to make it anew") from error
    if record.format != FORMAT:
        raise RecordError(f"{path}: has format {record.format}, which needs a newer version of Collatio")
    cited = {each.page for each in record.evidence.values()} | {claim.page for claim in record.held}
    cited |= {leaf.name for leaf in record.pages[:1] + record.pages[-1:]}
    record.stale = any(_has_changed(workspace, leaf) for leaf in record.pages if leaf.name in cited)
    return record


def _has_changed(workspace: Workspace, leaf: Leaf) -> bool:
    try:
        page = workspace.page(leaf.name)
    except RecordError:  # a damaged page must not hide its document's record
        return True
    return page is not None and text_hash(page.text) != leaf.made_from


def keep(workspace: Workspace, record: Record) -> None:
    disk = Disk(workspace.private)
    with disk.locked():
        disk.write(_file(workspace, record.document), record.model_dump_json())


def refile(workspace: Workspace) -> None:
    """A record is filed under its document's place, so it must follow scans that have moved."""
    for path in (workspace.private / "catalogue").glob("*.json"):
        with suppress(ValidationError, RecordError):  # `stored` names what is damaged
            record = Record.model_validate_json(read_bytes(path))
            page = workspace.page(record.pages[0].name) if record.pages else None
            if (
                record.format == FORMAT
                and page
                and page.document
                and not _file(workspace, page.document).exists()
            ):
                keep(workspace, record.model_copy(update={"document": page.document}))
                path.unlink(missing_ok=True)


def _file(workspace: Workspace, document: Document) -> Path:
    return workspace.private / "catalogue" / f"{text_hash(document.location)}.json"
