"""How far a word on a page may be from the one sought, by its length and how well the page was read.

The letter groups and the shares were chosen on the reader's training and validation pages.
"""

import math
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

_SHORTEST = 5  # letters; one edit turns a shorter word into too many others
_MOST_EDITS = 5
# The share of a word that may be wrong on a faultless page, its growth with the page's error, and its limit.
_BASE, _SLOPE, _CEILING = 0.1, 1.3, 0.28
_STEP = 0.02  # errors are rounded to this, so that few sets of pages need be looked up
_ALIKE = "aeoic unmrw ltfd hbk gyqpz بتثني جحخ دذ رز سش صض طظ عغ فق"
_SHAPES = str.maketrans({letter: group[0] for group in _ALIKE.split() for letter in group})


def most_edits(letters: int) -> int:
    """Plain edits, beyond which no word is worth weighing."""
    return 0 if letters < _SHORTEST else min(_MOST_EDITS, (letters - 1) // 2)


def weigh(sought: str, found: str) -> tuple[float, float]:
    """The edits between them, and the error that a page must be expected to have for those to be believed.

    A letter taken for one of like shape counts as half an edit.
    """
    shapes = Levenshtein.distance(sought.translate(_SHAPES), found.translate(_SHAPES))
    edits = (Levenshtein.distance(sought, found) + shapes) / 2
    return edits, _least_error(edits, max(len(sought), len(found)))


@lru_cache(maxsize=1024)
def _least_error(edits: float, letters: int) -> float:
    if edits <= (1 if letters > _SHORTEST else 0.5):
        return 0
    if edits > _CEILING * letters:
        return math.inf
    return _STEP * max(0, round((edits / letters - _BASE) / _SLOPE / _STEP))
