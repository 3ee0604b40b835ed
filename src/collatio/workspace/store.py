"""The workspace's files: a record and a text for each page, and the register of names."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, Field, ValidationError

from collatio.errors import CollatioError, InputError, RecordError, UsageError, WorkspaceError
from collatio.page import FORMAT, Page, Reading
from collatio.text.files import decode, read_bytes
from collatio.text.paths import path_of
from collatio.workspace import record
from collatio.workspace.disk import Disk, stamp
from collatio.workspace.ledger import Brief, Ledger, current
from collatio.workspace.locks import locked
from collatio.workspace.names import Applicant, Identity, assign, identity

Stored = TypeVar("Stored", bound=BaseModel)

_FEW = 50  # pages, whose records are read sooner than a long ledger
_BATCH = 1000


class _Register(BaseModel):
    format: int = FORMAT
    pages: dict[str, Identity]


class _Aside(BaseModel):
    format: int = FORMAT
    readings: list[Reading]


class _WithoutReadings(Page):
    readings: list[Reading] = Field([], validation_alias="not parsed")


class Workspace:
    """A folder of results. Any number of processes may read and write it at once."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = path_of(path)
        self.private = self.path / ".collatio"
        self._register_file = self.private / "pages.json"
        self._disk = Disk(self.private)
        self.ledger = Ledger(self.private, self._disk)

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Workspace":
        """Raises UsageError unless there is a workspace at `path`."""
        workspace = cls(path)
        if not workspace.exists():
            raise UsageError(f"{path}: not a Collatio workspace")
        return workspace

    def exists(self) -> bool:
        return self._register_file.is_file() or any(self._records_on_disk())

    def names(self) -> list[str]:
        """Every page that was asked for, in order, whether or not it has been read yet."""
        return list(self._register())

    def pages(self) -> Iterator[Page]:
        """The pages that have a record, each with its current text."""
        return (page for name in self.names() if (page := self.page(name)))

    def readable(self, names: Iterable[str] | None = None) -> Iterator[Page]:
        """As `pages`, but passing over the damaged ones, for a caller that reports them elsewhere."""
        for name in self.names() if names is None else names:
            with suppress(RecordError):
                if page := self.page(name):
                    yield page

    def page(self, name: str) -> Page | None:
        """Raises RecordError if the page's files are damaged."""
        while True:
            page = self._record(name)
            text = self._text_beside(page, name)
            if page is None:
                return None
            # Without the lock, a new text may be met after the old record, and look like an edit.
            if text is None or record.text_hash(text) in page.text_hashes or page == self._record(name):
                record.notice_edit(page, text)
                record.derive(page)
                return page

    def glance(self, name: str) -> Page | None:
        """As `page`, for showing its text and places. The readings, most of a record, may be left out."""
        page = _load(self._file(name, ".json"), _WithoutReadings, RecordError)
        if page and page.text == self._text_beside(page, name) and any(line.polygon for line in page.lines):
            page.name = name
            return page
        return self.page(name)

    def stamp(self, name: str | None = None) -> str:
        """Changes whenever the page's files do or, without a name, whenever the list of names does."""
        if name is None:
            return stamp(self._register_file)
        stem = f"{self.path}/{name}"
        return f"{stamp(stem + '.json')} {stamp(stem + '.txt')}"

    def briefs(self, names: Sequence[str]) -> Iterator[Brief]:
        """Of those pages that have a record. A damaged one is given as failed."""
        entries, count = self.ledger.latest() if len(names) > _FEW else ({}, 0)
        learnt = []
        for name in names:
            now = self.stamp(name)  # before reading, so that a change meanwhile shows next time
            if brief := current(entries.get(name.encode()), now):
                yield brief
                continue
            try:
                page = self.page(name)
            except RecordError as error:  # never remembered: a new version or permission may mend it
                yield Brief(name=name, status="failed", failure=str(error))
                continue
            if page:
                learnt.append(Brief.of(page, now))
                yield learnt[-1]
            if len(learnt) >= _BATCH:
                self.ledger.append(learnt)
                learnt = []
        if len(names) > _FEW:
            self.ledger.append(learnt)
        if count > 2 * len(entries):
            self.ledger.compact()

    def remembered(self, names: Sequence[str]) -> Iterator[Brief]:
        """As `briefs`, but only those that the ledger has, so that no record is read."""
        entries = self.ledger.latest()[0]
        for name in names:
            if (entry := entries.get(name.encode())) and (brief := current(entry, self.stamp(name))):
                yield brief

    def enrol(self, applicants: Sequence[Applicant]) -> list[str]:
        """The name of each applicant: the one it has here already, or a new one.

        Names are worked out without the lock, which is taken only to write them, and only if no other run has
        written any meanwhile. So of hundreds of jobs with the same inputs, one writes and none waits long.
        """
        self._disk.sweep()
        while True:
            seen = self.stamp()
            register = self._register()
            before, mended = dict(register), self._mended(register, applicants)
            for name in mended:
                del register[name]
            is_occupied, has_moved = partial(self._is_occupied, mended), partial(self._has_moved, register)
            names = assign(applicants, register, is_occupied, has_moved)
            if seen and register == before:
                return names
            with locked(self.private / "locks" / "register", across_nodes=True):
                if self.stamp() == seen:
                    for name in mended:
                        self._file(name, ".json").unlink(missing_ok=True)
                    self._disk.write(self._register_file, _Register(pages=register).model_dump_json())
                    return names

    def update(self, name: str, change: Callable[[Page], None], mark: str = "") -> Page:
        """Apply `change` to the page's record and bring its .txt into line, keeping any edit made there.

        `mark` goes into the ledger, where it lasts until the page's files next change.
        """
        with self._disk.page_locked(name):
            before = self.stamp(name)
            stored = self._record(name)
            on_disk = self._text_beside(stored, name)
            page = stored.model_copy() if stored else Page(name=name, status="failed")
            if stored:
                record.notice_edit(page, on_disk)
            change(page)
            if not stored:
                record.notice_edit(page, on_disk)
            record.derive(page)

            # The record goes first and lists both texts, so a crash between the two never looks like an edit.
            outdated = page.status != "failed" and on_disk != page.text
            if outdated and on_disk is not None:
                page.text_hashes = [record.text_hash(on_disk), record.text_hash(page.text)]
                self._write_record(page)
                self._write_text(page)
                stored, outdated = None, False
            page.text_hashes = [] if page.status == "failed" else [record.text_hash(page.text)]
            if page != stored:
                self._write_record(page)
            if outdated:
                self._write_text(page)
            # A person takes no lock, and may have saved the .txt meanwhile.
            after, mark = self.stamp(name), "" if page.error else mark
            if (after != before or mark) and self._text_beside(page, name) in (None, page.text):
                self.ledger.append([Brief.of(page, after, mark)])
            return page

    def set_aside(self, name: str, readings: list[Reading]) -> None:
        """Keep readings for a page that still waits, and so must have no record yet."""
        with self._disk.page_locked(name):
            if readings:
                self._disk.write(self._aside_file(name), _Aside(readings=readings).model_dump_json())
            else:
                self._aside_file(name).unlink(missing_ok=True)

    def aside(self, name: str) -> list[Reading]:
        kept = _load(self._aside_file(name), _Aside, RecordError)
        return kept.readings if kept else []

    def _aside_file(self, name: str) -> Path:
        return self.private / "aside" / f"{record.text_hash(name)}.readings"

    def _text_beside(self, page: Page | None, name: str) -> str | None:
        """As `text`. Comparing its bytes with the record's text first spares importing the decoder."""
        with suppress(InputError):
            if page and read_bytes(self._file(name, ".txt")) == (page.text and page.text + "\n").encode():
                return page.text
        return self.text(name)

    def _file(self, name: str, suffix: str) -> Path:
        return self.path / (name + suffix)

    def _write_record(self, page: Page) -> None:
        self._disk.write(self._file(page.name, ".json"), page.model_dump_json())

    def _write_text(self, page: Page) -> None:
        self._disk.write(self._file(page.name, ".txt"), page.text and page.text + "\n")

    def _record(self, name: str) -> Page | None:
        page = _load(self._file(name, ".json"), Page, RecordError)
        if page:
            page.name = name
        return page

    def text(self, name: str) -> str | None:
        """What the page's .txt holds, if there is one."""
        path = self._file(name, ".txt")
        try:
            return record.clean(decode(read_bytes(path), str(path))) if path.exists() else None
        except InputError as error:
            raise RecordError(str(error)) from error

    def _register(self) -> dict[str, Identity]:
        if register := _load(self._register_file, _Register, WorkspaceError):
            return register.pages
        # Copying a folder often leaves its hidden part behind.
        pages = sorted((*identity(p.source), p.order, p.name) for p in self._records_on_disk() if p.source)
        return {name: (location, frame) for location, frame, _, name in pages}

    def _records_on_disk(self) -> Iterator[Page]:
        for path in self.path.rglob("*.json"):
            with suppress(RecordError):  # any other JSON file
                if page := self._record(path.relative_to(self.path).as_posix().removesuffix(".json")):
                    yield page

    def _mended(self, register: dict[str, Identity], applicants: Sequence[Applicant]) -> set[str]:
        """A folder or TIFF that would not open failed as one page. Its real pages now replace that."""
        sources = [applicant.source for applicant in applicants]
        folders = set(map(Path, {source.location.rpartition(os.sep)[0] for source in sources}))
        opened = {source.location for source in sources if source.frame}
        opened |= {str(above) for folder in folders for above in (folder, *folder.parents)}
        return {
            name
            for name, (location, frame) in register.items()
            if frame is None and location in opened and not self._file(name, ".txt").exists()
        }

    def _is_occupied(self, freed: set[str], name: str) -> bool:
        stem = f"{self.path}/{name}"
        return name not in freed and (os.path.lexists(stem + ".txt") or os.path.lexists(stem + ".json"))

    def _has_moved(self, register: dict[str, Identity], name: str, applicant: Applicant) -> bool:
        return not os.path.lexists(register[name][0]) and self._shows(name, register[name], applicant)

    def _shows(self, name: str, former: Identity, applicant: Applicant) -> bool:
        """Whether the page of this name, whose file is gone, is of the applicant's image."""
        if "://" in former[0]:
            return False
        try:
            page = self._record(name)
            if page and page.digest:
                return page.digest == applicant.digest()
        except CollatioError:
            return False
        # Nothing was ever read for this name, so nothing can be overwritten.
        return not self._file(name, ".txt").exists()


def _load(path: Path, model: type[Stored], failure: type[CollatioError]) -> Stored | None:
    try:
        raw = path.read_bytes()
        with suppress(ValidationError):  # twice as quick as what follows, which finds the cause
            if getattr(stored := model.model_validate_json(raw), "format", None) == FORMAT:
                return stored
        data = json.loads(raw)
        if isinstance(data, dict) and data.get("format", FORMAT) != FORMAT:
            raise failure(f"{path}: has format {data['format']}, which needs a newer version of Collatio")
        return model.model_validate(data)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise failure(f"{path}: cannot be read ({error.strerror})") from error
    except (ValidationError, ValueError, RecursionError) as error:
        raise failure(f"{path}: is damaged; delete it and run again to make it anew") from error
