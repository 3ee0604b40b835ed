"""Lists and counts of pages, for a view of the whole collection."""

import sqlite3
from typing import Literal

from pydantic import BaseModel

from collatio.errors import UsageError
from collatio.page import Status

_STATES = ("ok", "flagged", "blank", "failed", "waiting")
_MARKS = ("unreadable", "corrected", "checked", "for_person")
_FILTERS = (
    {"all": "1", "unchecked": "NOT checked"}
    | {state: f"status = '{state}'" for state in _STATES}
    | {mark: mark for mark in _MARKS}
)
_ORDERS = {"worst": "urgency DESC, id", "order": "document, place, id"}


class Row(BaseModel):
    name: str
    label: str
    order: int
    document: str  # its location
    title: str
    shelfmark: str
    status: Status | Literal["waiting"]
    failure: str | None
    expected_cer: float | None
    corrected: bool
    checked: bool
    for_person: bool
    unreadable: bool


class Listing(BaseModel):
    total: int  # of the pages that pass the filter
    rows: list[Row]


class Counts(BaseModel):
    total: int
    ok: int
    flagged: int
    blank: int
    failed: int
    waiting: int
    unreadable: int
    corrected: int
    checked: int
    for_person: int


class Volume(BaseModel):
    document: str  # its location
    title: str
    shelfmark: str
    pages: int


def pages(
    db: sqlite3.Connection, sort: str, show: str, document: str | None, named: str, offset: int, limit: int
) -> Listing:
    for given, known in ((sort, _ORDERS), (show, _FILTERS)):
        if given not in known:
            raise UsageError(f"{given!r} is none of {', '.join(known)}")
    where = _FILTERS[show] + " AND document = :document" * (document is not None)
    if named:
        where += " AND instr(casefold(name || ' ' || label || ' ' || title || ' ' || shelfmark), :named)"
    values = {"document": document, "named": named.casefold(), "offset": offset, "limit": limit}
    total = db.execute(f"SELECT count(*) FROM pages WHERE {where}", values).fetchone()[0]
    query = f"FROM pages WHERE {where} ORDER BY {_ORDERS[sort]} LIMIT :limit OFFSET :offset"
    rows = db.execute(f'SELECT *, place AS "order" {query}', values)
    rows.row_factory = sqlite3.Row
    return Listing(total=total, rows=[Row(**row) for row in rows])


def counts(db: sqlite3.Connection) -> Counts:
    columns = ", ".join(["status", *_MARKS])
    found = dict.fromkeys(Counts.model_fields, 0)
    for count, status, *marks in db.execute(f"SELECT count(*), {columns} FROM pages GROUP BY {columns}"):
        for name in ("total", status, *(name for name, mark in zip(_MARKS, marks, strict=True) if mark)):
            found[name] += count
    return Counts(**found)


def documents(db: sqlite3.Connection) -> list[Volume]:
    query = "SELECT document, title, shelfmark, count(*) FROM pages WHERE document != '' GROUP BY document"
    return [Volume(**dict(zip(Volume.model_fields, row, strict=True))) for row in db.execute(query)]


def neighbours(db: sqlite3.Connection, name: str) -> tuple[str | None, str | None]:
    query = """
        SELECT name FROM pages
        WHERE (document, place, id) {0} (SELECT document, place, id FROM pages WHERE name = ?)
        ORDER BY document {1}, place {1}, id {1} LIMIT 1
    """
    before, after = (db.execute(query.format(*way), (name,)).fetchone() for way in (("<", "DESC"), (">", "")))
    return before and before[0], after and after[0]
