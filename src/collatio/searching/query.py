"""What a user typed, as words and phrases. Only quotation marks and a closing star mean anything."""

import re
from typing import NamedTuple

from collatio.errors import UsageError
from collatio.searching.terms import tokens

MOST_WORDS = 32

_PIECES = re.compile(r'["“”„«»]([^"“”„«»]*)["“”„«»]?|([^\s"“”„«»]+)')


class Sought(NamedTuple):
    term: str
    prefix: bool = False


Phrase = tuple[Sought, ...]


def parse(query: str) -> list[Phrase]:
    """A page must hold all of them. A word alone is a phrase too, and so is one like "well-known"."""
    if len(query) > 100 * MOST_WORDS or len(tokens(query)) > MOST_WORDS:
        raise UsageError(f"The query is longer than the limit of {MOST_WORDS} words")
    pieces = (quoted or bare for quoted, bare in _PIECES.findall(query))
    phrases = (
        tuple(Sought(term, piece[end : end + 1] == "*") for term, _, end in tokens(piece)) for piece in pieces
    )
    return list(dict.fromkeys(filter(None, phrases)))


def expression(phrase: Phrase) -> str:
    """For FTS5. Terms hold only letters and digits, so none can end its quotes."""
    return " + ".join(f'"{term}"' + "*" * prefix for term, prefix in phrase)
