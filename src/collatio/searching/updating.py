"""Bringing the index into line with the workspace."""

import json
import sqlite3
from collections.abc import Callable, Collection, Sequence
from itertools import islice

from collatio.errors import RecordError
from collatio.page import Page, Span
from collatio.searching import terms, vocabulary
from collatio.searching.database import writing
from collatio.workspace import Workspace
from collatio.workspace.ledger import Brief

Progress = Callable[[int, int], None]  # pages indexed, and pages to index

POORLY_READ = 0.17  # of characters wrong: from here on, even a fuzzy search misses many words
_UNKNOWN_ERROR = 0.05  # taken for an engine that gives no estimate
_BATCH = 2000  # pages in a transaction: what an interruption loses, and how long another process waits
_NO_FILES = " "


def update(
    db: sqlite3.Connection, workspace: Workspace, suspects: Collection[str] | None, progress: Progress | None
) -> None:
    """Index those of the `suspects`, or else of all pages, whose files have changed."""
    query, values = "SELECT name, stamp FROM pages", []
    if not _enrol(db, workspace) and suspects is not None:
        query, values = f"{query} WHERE name IN (SELECT value FROM json_each(?))", [json.dumps([*suspects])]
    # In order of id, as FTS5 writes out what it holds whenever ids go backwards.
    rows = db.execute(f"{query} ORDER BY id", values).fetchall()
    stamps = {name: now for name, then in rows if (now := workspace.stamp(name)) != then}
    stale = list(stamps)
    briefs = workspace.briefs(stale)
    done = 0
    while batch := list(islice(briefs, _BATCH)):
        with writing(db):
            found = set()
            for brief in batch:
                found.update(_index(db, workspace, brief).split())
                del stamps[brief.name]
            vocabulary.add(db, found)
        done += len(batch)
        if progress:
            progress(done, len(stale))
    if stamps:  # these have no record
        with writing(db):
            for name, stamp in stamps.items():
                number = _number(db, name)
                db.execute("DELETE FROM texts WHERE rowid = ?", (number,))
                db.execute("REPLACE INTO pages (id, name, stamp) VALUES (?, ?, ?)", (number, name, stamp))


def expansions(page: Page) -> Sequence[Span]:
    layer = page.layers.get("expanded")
    return layer.spans if layer and not layer.stale else ()


def _enrol(db: sqlite3.Connection, workspace: Workspace) -> bool:
    """Whether the list of pages had changed."""
    stamp = workspace.stamp()
    if stamp and db.execute("SELECT stamp FROM register").fetchall() == [(stamp,)]:
        return False
    with writing(db):
        names = workspace.names()
        gone = "SELECT id FROM pages WHERE name NOT IN (SELECT value FROM json_each(?))"
        for row in db.execute(gone, (json.dumps(names),)).fetchall():
            db.execute("DELETE FROM texts WHERE rowid = ?", row)
            db.execute("DELETE FROM pages WHERE id = ?", row)
        rows = ((name, _NO_FILES) for name in names)
        db.executemany("INSERT OR IGNORE INTO pages (name, stamp) VALUES (?, ?)", rows)
        db.execute("REPLACE INTO register (rowid, stamp) VALUES (1, ?)", (stamp,))
    return True


def _index(db: sqlite3.Connection, workspace: Workspace, brief: Brief) -> str:
    """Returns the page's terms."""
    failed = brief.status == "failed"
    found = "" if failed else terms.indexed(terms.passages(*_text(workspace, brief)))
    unreadable = failed or brief.unreliable or (brief.expected_cer or 0) > POORLY_READ
    urgency = (
        2 * failed + brief.for_person + (brief.expected_cer or POORLY_READ * (brief.status == "flagged"))
    )
    error = _UNKNOWN_ERROR if brief.expected_cer is None else brief.expected_cer
    row = vars(brief) | {"unreadable": unreadable, "urgency": urgency, "error": error}
    if brief.checked:
        row |= {"urgency": -2, "error": 0}
    query = """
        UPDATE pages SET stamp = :stamp, status = :status, failure = :failure, label = :label, place = :order,
            document = :document, title = :title, shelfmark = :shelfmark, expected_cer = :expected_cer,
            corrected = :corrected, checked = :checked, for_person = :for_person, unreadable = :unreadable,
            urgency = :urgency, error = :error
        WHERE name = :name
    """
    db.execute(query, row)
    if number := _number(db, brief.name):
        db.execute("REPLACE INTO texts (rowid, terms) VALUES (?, ?)", (number, found))
    return found


def _text(workspace: Workspace, brief: Brief) -> tuple[str, Sequence[Span]]:
    try:
        if not brief.expanded and (text := workspace.text(brief.name)) is not None:
            return text, ()
        page = workspace.glance(brief.name)
    except RecordError:
        page = None
    return (page.text, expansions(page)) if page else ("", ())


def _number(db: sqlite3.Connection, name: str) -> int | None:
    return next((number for (number,) in db.execute("SELECT id FROM pages WHERE name = ?", (name,))), None)
