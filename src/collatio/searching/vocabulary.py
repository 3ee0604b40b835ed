"""Every term ever indexed, stored so that those within a few edits of a word are found among millions.

Terms of one length lie in a few sorted arrays, each beside a 64-bit sketch of its letters. An edit changes
at most one bit each way, so comparing sketches leaves few terms whose distance need be worked out.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

SCHEMA = """
CREATE TABLE vocabulary (id INTEGER PRIMARY KEY, letters INT, bytes INT, size INT, sketches BLOB, terms BLOB);
CREATE INDEX by_length ON vocabulary (letters, bytes, size)
"""
LONGEST = 40  # letters; a longer run is found only exactly

_ONE = np.uint64(1)


def add(db: sqlite3.Connection, terms: Iterable[str]) -> None:
    groups = defaultdict(list)
    for term in terms:
        if len(term) <= LONGEST:
            data = term.encode()
            groups[len(term), len(data)].append(data)
    for (letters, width), group in groups.items():
        found = np.array(group, f"S{width}")
        sketches = _sketches(np.array([term.decode() for term in group]))
        # Only arrays of like size are merged, so that one corrected page never rewrites a long one.
        query = "SELECT id, size FROM vocabulary WHERE letters = ? AND bytes = ? ORDER BY size"
        for number, size in db.execute(query, (letters, width)).fetchall():
            if size <= 2 * len(found):
                old = db.execute("DELETE FROM vocabulary WHERE id = ? RETURNING terms, sketches", (number,))
                old_terms, old_sketches = old.fetchall()[0]
                both = np.concatenate([np.frombuffer(old_terms, found.dtype), found])
                found, kept = np.unique(both, return_index=True)
                sketches = np.concatenate([np.frombuffer(old_sketches, "<u8"), sketches])[kept]
        row = letters, width, len(found), sketches.tobytes(), found.tobytes()
        db.execute("INSERT INTO vocabulary VALUES (NULL, ?, ?, ?, ?, ?)", row)


def near(db: sqlite3.Connection, term: str, edits: int) -> set[str]:
    """The terms within so many edits. Some may be on no page any more."""
    if len(term) > LONGEST:
        return set()
    sketch, candidates = _sketches(np.array([term]))[0], list[str]()
    query = "SELECT letters, bytes, sketches, terms FROM vocabulary WHERE letters BETWEEN ? AND ?"
    for letters, width, stored, terms in db.execute(query, (len(term) - edits, len(term) + edits)):
        sketches, longer = np.frombuffer(stored, "<u8"), letters - len(term)
        places = np.flatnonzero(_at_most(sketch & ~sketches, edits - max(longer, 0)))
        places = places[_at_most(sketches[places] & ~sketch, edits + min(longer, 0))]
        candidates += map(bytes.decode, np.frombuffer(terms, f"S{width}")[places].tolist())
    distances = process.cdist([term], candidates, scorer=Levenshtein.distance)[0]
    return {candidates[place] for place in np.flatnonzero(distances <= edits)}


def _sketches(terms: NDArray[np.str_]) -> NDArray[np.uint64]:
    """A low bit for each letter that is there, and a high one for each that is there twice."""
    once, twice = np.zeros((2, len(terms)), "<u8")
    for letters in terms.view(np.uint32).reshape(len(terms), -1).T:
        bit = _ONE << (letters % 32).astype(np.uint64)
        twice |= once & bit
        once |= bit
    return once | (twice << np.uint64(32))


def _at_most(bits: NDArray[np.uint64], count: int) -> NDArray[np.bool_]:
    for _ in range(count):
        bits &= bits - _ONE  # clears the lowest
    return bits == 0
