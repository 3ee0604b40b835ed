"""A short account of each page, appended whenever its files are written.

It spares `status` and the search index from parsing every record, and tells a reader on another machine which
pages have changed. It is only a cache: an entry counts while the page's files still show its stamp.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from collatio.page import Page, Status
from collatio.workspace.disk import Disk

Position = tuple[int, int]  # the file's inode, and its size

_UNRELIABLE = {"unreliable", "unreadable", "truncated", "refusal"}


class Brief(BaseModel):
    """What a list of pages needs to know of one."""

    name: str
    stamp: str = ""
    status: Status
    failure: str | None = None  # a page that keeps an older text may have one too
    doubts: str = ""  # its flags, in words
    label: str = ""
    order: int = 0
    document: str = ""  # its location
    title: str = ""
    shelfmark: str = ""
    expected_cer: float | None = None
    corrected: bool = False
    checked: bool = False
    for_person: bool = False  # routing sent it to a person, who has not checked it yet
    unreliable: bool = False  # much of its text may be wrong or missing
    expanded: bool = False

    @classmethod
    def of(cls, page: Page, stamp: str = "") -> "Brief":
        checked = bool(page.correction and page.correction.checked)
        return cls(
            name=page.name,
            stamp=stamp,
            status=page.status,
            failure=None if page.correction else page.error,
            doubts="; ".join(dict.fromkeys(flag.note or flag.kind for flag in page.flags)),
            label=page.label,
            order=page.order,
            document=page.document.location if page.document else "",
            title=page.document.title if page.document else "",
            shelfmark=page.document.shelfmark if page.document else "",
            expected_cer=page.expected_cer,
            corrected=page.correction is not None,
            checked=checked,
            for_person=not checked and any(step.to == "person" and step.sent for step in page.route),
            unreliable=any(flag.kind in _UNRELIABLE for flag in page.flags),
            expanded="expanded" in page.layers and not page.layers["expanded"].stale,
        )


class Ledger:
    def __init__(self, private: Path, disk: Disk) -> None:
        self._file, self._disk = private / "ledger-1.jsonl", disk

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

    def append(self, briefs: Iterable[Brief]) -> None:
        """Call with the lock held: on a network disk, appending is not atomic."""
        with self._file.open("ab") as file:
            file.write(_lines(briefs).encode())

    def rewrite(self, briefs: Iterable[Brief]) -> None:
        """Call with the lock held."""
        self._disk.write(self._file, _lines(briefs))


def _lines(briefs: Iterable[Brief]) -> str:
    # The line end comes first, so that an entry never runs on from a torn one.
    return "".join("\n" + brief.model_dump_json(exclude_defaults=True) for brief in briefs)
