"""A short account of each page, appended whenever its files are written.

It spares `status` and the search index from parsing every record, and tells a reader on another machine which
pages have changed. It is only a cache: an entry counts while the page's files still show its stamp.
"""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from collatio.errors import WorkspaceError
from collatio.page import Page, Status
from collatio.workspace.disk import Disk
from collatio.workspace.locks import locked

Position = tuple[int, int]  # the file's inode, and its size

EDITION = 1  # raise when a field is added, so that older entries are made anew
_NAMED = b'{"name":"'
_UNRELIABLE = {"unreliable", "unreadable", "truncated", "refusal"}


class Brief(BaseModel):
    """What a list of pages needs to know of one."""

    name: str
    stamp: str = ""
    edition: int = 0
    mark: str = ""  # of the run that left the page so; the same run again would change nothing
    status: Status
    failure: str | None = None  # a page that keeps an older text may have one too
    doubts: str = ""  # its flags, in words
    label: str = ""
    order: int = 0
    document: str = ""  # its location
    title: str = ""
    shelfmark: str = ""
    rights: str = ""
    cost: float | None = 0  # of its readings, in US dollars; None if a price is unknown
    expected_cer: float | None = None
    corrected: bool = False
    checked: bool = False
    for_person: bool = False  # routing sent it to a person, who has not checked it yet
    why_person: str = ""
    unreliable: bool = False  # much of its text may be wrong or missing
    expanded: bool = False

    @classmethod
    def of(cls, page: Page, stamp: str = "", mark: str = "") -> "Brief":
        checked = bool(page.correction and page.correction.checked)
        person = [step.why for step in page.route if step.to == "person" and step.sent and not checked]
        is_unpriced = any(each.cost is None and each.tokens_in for each in page.readings if each.replies)
        return cls(
            name=page.name,
            stamp=stamp,
            edition=EDITION,
            mark=mark,
            status=page.status,
            failure=None if page.correction else page.error,
            doubts="; ".join(dict.fromkeys(flag.note or flag.kind for flag in page.flags)),
            label=page.label,
            order=page.order,
            document=page.document.location if page.document else "",
            title=page.document.title if page.document else "",
            shelfmark=page.document.shelfmark if page.document else "",
            rights=page.document.rights if page.document else "",
            cost=None if is_unpriced else sum(each.cost or 0 for each in page.readings),
            expected_cer=page.expected_cer,
            corrected=page.correction is not None,
            checked=checked,
            for_person=bool(person),
            why_person=person[-1] if person else "",
            unreliable=any(flag.kind in _UNRELIABLE for flag in page.flags),
            expanded="expanded" in page.layers and not page.layers["expanded"].stale,
        )


class Ledger:
    def __init__(self, private: Path, disk: Disk) -> None:
        self._file, self._disk = private / "ledger-1.jsonl", disk
        self._lock, self._noted = private / "locks" / "ledger", deque[Brief]()
        self.gathers = False  # until `flush`, since hundreds of jobs cannot each take the lock for each page

    def position(self) -> Position:
        try:
            status = self._file.stat()
        except OSError:
            return 0, 0
        return status.st_ino, status.st_size

    def read(self, start: int = 0) -> list[Brief]:
        """The entries from a byte on, the latest last. One that a crash cut short is left out."""
        briefs = []
        with suppress(OSError), self._file.open("rb") as file:
            file.seek(start)
            for line in filter(bytes.strip, file):
                with suppress(ValidationError):
                    briefs.append(Brief.model_validate_json(line))
        return briefs

    def latest(self) -> tuple[dict[bytes, bytes], int]:
        """Each page's last entry, not yet parsed, by its name in UTF-8; and how many entries there are."""
        entries, count = {}, 0
        with suppress(OSError), self._file.open("rb") as file:
            for line in file:
                if line.startswith(_NAMED):
                    entries[line[len(_NAMED) : line.find(b'"', len(_NAMED))]] = line
                    count += 1
        return entries, count

    def append(self, briefs: Iterable[Brief]) -> None:
        self._noted.extend(briefs)
        if not self.gathers:
            self.flush()

    def flush(self) -> None:
        """Under the lock, since appending to a network disk is not atomic. It may be read-only, or held."""
        if self._noted:
            with suppress(WorkspaceError), locked(self._lock, wait=1), self._file.open("ab") as file:
                file.write(_lines([self._noted.popleft() for _ in range(len(self._noted))]).encode())

    def compact(self) -> None:
        with suppress(WorkspaceError), locked(self._lock, wait=1):
            kept = b"".join(b"\n" + line.rstrip() for line in self.latest()[0].values())
            self._disk.write(self._file, kept.decode(errors="replace"))


def current(entry: bytes | None, stamp: str) -> Brief | None:
    """The entry, if it is whole and the page's files still show its stamp."""
    try:
        brief = Brief.model_validate_json(entry) if entry else None
    except ValidationError:
        return None
    return brief if brief and (brief.stamp, brief.edition) == (stamp, EDITION) else None


def _lines(briefs: Iterable[Brief]) -> str:
    # The line end comes first, so that an entry never runs on from a torn one.
    return "".join("\n" + brief.model_dump_json(exclude_defaults=True) for brief in briefs)
