"""Answering a query: which pages match, and in what order."""

import sqlite3
from contextlib import suppress

import numpy as np

from collatio.errors import RecordError, UsageError
from collatio.searching.answer import Answer, Hit, hit
from collatio.searching.matching import Matcher, Pages
from collatio.searching.query import expression, parse
from collatio.workspace import Workspace

_MOST_WEIGHED = 5000  # beyond so many exact matches, weighing them takes long and tells little
_COUNTS = """
    SELECT (SELECT count(*) FROM pages), (SELECT count(*) FROM pages WHERE unreadable),
        (SELECT count(*) FROM pages WHERE status = 'waiting')
"""
_NAMED = "SELECT id FROM pages WHERE ?1 = document OR casefold(?1) IN (casefold(title), casefold(shelfmark))"


def answer(
    db: sqlite3.Connection, workspace: Workspace, query: str, fuzzy: bool, window: slice, document: str | None
) -> Answer:
    """Fewest edits first; then the words side by side as typed; then by BM25; then in order."""
    phrases, pages = parse(query), Pages(db)
    matchers = [Matcher(pages, phrase, fuzzy, 1 / len(phrases)) for phrase in phrases]
    edits = np.sum([matcher.edits() for matcher in matchers], axis=0) if matchers else np.array([np.inf])
    if document is not None:
        if not (within := pages.where(_NAMED, document)).any():
            raise UsageError(f"No document has the title or shelfmark {document!r}")
        edits = np.where(within, edits, np.inf)
    found, exact = np.flatnonzero(np.isfinite(edits)), int((edits == 0).sum())

    apart, weight = np.ones(len(edits), bool), np.zeros(len(edits))
    if len(phrases) > 1 and exact:
        whole = tuple(word for phrase in phrases for word in phrase)
        apart = ~pages.holding([whole])
        matchers.insert(0, Matcher(pages, whole, fuzzy=False, share=0))
    if 1 < exact <= _MOST_WEIGHED and document is None:
        everything = " AND ".join(map(expression, phrases))
        for number, rank in db.execute("SELECT rowid, bm25(texts) FROM texts(?)", (everything,)):
            weight[number] = rank
    found = found[np.lexsort((weight[found], apart[found], edits[found]))]

    hits: list[Hit] = []
    for number in found[window].tolist():
        name, error = db.execute("SELECT name, error FROM pages WHERE id = ?", (number,)).fetchone()
        with suppress(RecordError):  # damaged since it was indexed
            if (page := workspace.glance(name)) and (one := hit(page, matchers, error, not edits[number])):
                hits.append(one)
    size, unreadable, waiting = db.execute(_COUNTS).fetchone()
    return Answer(
        query=query.encode(errors="replace").decode(),  # a terminal may send bytes that are no text
        hits=hits,
        total=len(found),
        exact=exact,
        complete=all(matcher.complete for matcher in matchers),
        pages=size,
        unreadable_pages=unreadable,
        waiting_pages=waiting,
    )
