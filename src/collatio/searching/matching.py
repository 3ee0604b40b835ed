"""Finding a phrase: first the pages that hold it, then its places on one."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from collatio.searching import vocabulary
from collatio.searching.query import Phrase, Sought, expression
from collatio.searching.terms import BREAK
from collatio.searching.tolerance import most_edits, weigh

Edits = NDArray[np.float32]  # for each page by id, infinite where it has no match

_MOST_SPELLINGS = 5000  # tried for a query, the nearest first
_MOST_READ = 2500  # pages looked through for a misread phrase
_ARABIC = re.compile("[\u0621-\u064a]{3,}")
# Conjunctions, prepositions and the article are written as part of the next word.
_CLITICS = [
    first + then for first in ("", "و", "ف") for then in ("", "ب", "ل", "ك", "ال", "بال", "كال", "لل")
]


class Found(NamedTuple):
    edits: float
    first: int  # places among the terms
    last: int


class Spelling(NamedTuple):
    """A word as it may stand on a page."""

    terms: tuple[str, ...]
    edits: float = 0
    least_error: float = 0  # of the page


class Pages:
    """Sets of pages, as arrays over their ids."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._size = 1 + db.execute("SELECT coalesce(max(id), 0) FROM pages").fetchone()[0]
        self._by_error: dict[float, NDArray[np.bool_]] = {}

    def where(self, query: str, value: object) -> NDArray[np.bool_]:
        listed = self.db.execute(f"SELECT group_concat(id) FROM ({query})", (value,)).fetchone()[0]
        found = np.zeros(self._size, bool)
        found[np.fromstring(listed or "", int, sep=",")] = True
        return found

    def holding(self, phrases: Sequence[Phrase]) -> NDArray[np.bool_]:
        """Any of them. One long OR would take time by the square of its length."""
        query = "SELECT texts.rowid AS id FROM json_each(?) CROSS JOIN texts ON texts MATCH value"
        return self.where(query, json.dumps([expression(phrase) for phrase in phrases]))

    def with_error(self, least: float) -> NDArray[np.bool_]:
        if least not in self._by_error:
            query = "SELECT id FROM pages WHERE error >= ?"
            self._by_error[least] = self.where(query, least) if least else np.ones(self._size, bool)
        return self._by_error[least]


class Matcher:
    """One phrase of a query. `share` is its part of the work that a query may take."""

    def __init__(self, pages: Pages, phrase: Phrase, fuzzy: bool, share: float) -> None:
        self._pages, self._phrase, self._fuzzy, self._share = pages, phrase, fuzzy, share
        self._anchor = max(range(len(phrase)), key=lambda place: len(phrase[place].term))
        self.complete = True  # no near match was left untried

    def edits(self) -> Edits:
        found = np.where(self._pages.holding([self._phrase]), 0, np.inf).astype(np.float32)
        if not self._fuzzy:
            return found
        near = self._near_anchor()
        if len(self._phrase) == 1:
            return np.minimum(found, near)
        # FTS5 cannot put alternatives in a phrase, so the likeliest pages are read through.
        others = [(word,) for place, word in enumerate(self._phrase) if place != self._anchor]
        missing = sum(~self._pages.holding([word]) for word in others)
        candidates = np.flatnonzero(np.isfinite(near) & np.isinf(found))
        most = int(_MOST_READ * self._share)
        self.complete &= len(candidates) <= most
        # A page with every word as typed, yet not the phrase, is the least likely to hide it.
        doubt = (near + missing)[candidates]
        chosen = candidates[np.argsort(np.where(doubt, doubt, np.inf), kind="stable")[:most]]
        query = """
            SELECT id, terms, error FROM pages CROSS JOIN texts ON texts.rowid = id
            WHERE id IN (SELECT value FROM json_each(?))
        """
        for number, terms, error in self._pages.db.execute(query, (json.dumps(chosen.tolist()),)):
            found[number] = min((each.edits for each in self.places(terms.split(" "), error)), default=np.inf)
        return found

    def places(self, terms: Sequence[str], error: float) -> Iterator[Found]:
        """Among the terms of a page with this expected error."""
        word = self._phrase[self._anchor]
        for edits, first, last in self._anchors(word, terms, error):
            start, end = first - self._anchor, last + len(self._phrase) - self._anchor
            if start < 0 or end > len(terms):
                continue
            sought = (*self._phrase[: self._anchor], *self._phrase[self._anchor + 1 :])
            for other, term in zip(sought, (*terms[start:first], *terms[last + 1 : end]), strict=True):
                if (more := self._beside(other, term, error)) is None:
                    break
                edits += more
            else:
                yield Found(edits, start, end - 1)

    def _anchors(self, word: Sought, terms: Sequence[str], error: float) -> Iterator[Found]:
        starts = self._starts
        if word.prefix:
            starts = {term: [Spelling((term,))] for term in terms if term.startswith(word.term)}
        for place in [place for place, term in enumerate(terms) if term in starts]:
            for spelling, edits, least in starts[terms[place]]:
                if least <= error and tuple(terms[place : place + len(spelling)]) == spelling:
                    yield Found(edits, place, place + len(spelling) - 1)

    def _beside(self, word: Sought, term: str, error: float) -> float | None:
        """The rest of a phrase vouches for a short word, which may then have an edit too."""
        found = term[: len(word.term)] if word.prefix else term
        if found == word.term:
            return 0
        if not self._fuzzy or term == BREAK or word.term.isdigit():
            return None
        edits, least = weigh(word.term, found)
        return edits if least <= error or edits <= min(1, len(word.term) / 3) else None

    def _near_anchor(self) -> Edits:
        word, groups = self._phrase[self._anchor], defaultdict(list)
        for spelling, edits, least in self._spellings:
            groups[edits, least].append(tuple(Sought(term, word.prefix) for term in spelling))
        found = [
            np.where(self._pages.holding(phrases) & self._pages.with_error(least), edits, np.inf)
            for (edits, least), phrases in groups.items()
        ]
        return np.min(found, axis=0).astype(np.float32)

    @cached_property
    def _spellings(self) -> list[Spelling]:
        """Of the longest word."""
        term, prefix = self._phrase[self._anchor]
        found = [Spelling((term,))]
        if not self._fuzzy or prefix or term.isdigit():  # another year or sum is no near match
            return found
        if _ARABIC.fullmatch(term):
            stem = term.removeprefix("ال") if len(term) > 4 else term
            found += [Spelling((each + stem,), 1) for each in _CLITICS if each + stem != term]
        if most := most_edits(len(term)):
            # Broken by a stray space, or over two lines without a hyphen.
            found += [Spelling((term[:cut], term[cut:]), 1) for cut in range(2, len(term) - 1)]
            weighed = ((*weigh(term, other), other) for other in vocabulary.near(self._pages.db, term, most))
            near = sorted(each for each in weighed if each[0] and each[1] <= 1)
            limit = int(_MOST_SPELLINGS * self._share)
            self.complete &= len(near) <= limit
            found += [Spelling((other,), edits, least) for edits, least, other in near[:limit]]
        return found

    @cached_property
    def _starts(self) -> dict[str, list[Spelling]]:
        starts = defaultdict(list)
        for each in self._spellings:
            starts[each.terms[0]].append(each)
        return dict(starts)
