"""A text's words without case or punctuation, for comparing two readings, with the way back to the text.

Unlike `text.letters.bare`, this keeps accents, u and v, and a word for every run of letters. The guards'
thresholds count its characters.
"""

import unicodedata
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex

from collatio.text.alignment import Span
from collatio.text.letters import fold_arabic

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")


class Folded(NamedTuple):
    text: str  # words in lower case, one space apart
    starts: list[int]  # of each word in `text`
    spans: list[Span]  # of each word in the original

    def original(self, start: int, end: int) -> Span:
        """The whole words that a span of the folded text touches."""
        first, last = (max(0, bisect_right(self.starts, at) - 1) for at in (start + 1, end - 2))
        return self.spans[first][0], self.spans[max(first, last)][1]


def fold(text: str) -> Folded:
    found = list(_WORD.finditer(text))
    words = [_folded(word[0]) for word in found]
    starts = list(accumulate((len(word) + 1 for word in words), initial=0))[:-1]
    return Folded(" ".join(words), starts, [word.span() for word in found])


def length(text: str) -> int:
    """Without punctuation and layout, on which two readings of a page differ most."""
    return len(" ".join(map(_folded, _WORD.findall(text))))


@lru_cache(maxsize=50_000)
def _folded(word: str) -> str:
    return fold_arabic(unicodedata.normalize("NFC", word.casefold()))
