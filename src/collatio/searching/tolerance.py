"""How far a word on a page may be from the one sought, by its length and how well the page was read."""

_SHORTEST = 5  # letters; one edit turns a shorter word into too many others
_MOST = 4
# The share of a word's letters that may be wrong on a faultless page, and how it grows with the page's error.
_BASE, _SLOPE, _CEILING = 0.1, 2.0, 0.36


def least_error(letters: int, edits: int) -> float | None:
    """The error that a page must be expected to have for so many edits to be believed, if any will do."""
    if not edits or (edits == 1 and letters >= _SHORTEST):
        return 0
    if letters < _SHORTEST or edits > min(_MOST, _CEILING * letters):
        return None
    return max(0, (edits / letters - _BASE) / _SLOPE)


def most_edits(letters: int, error: float = 1) -> int:
    needed = ((edits, least_error(letters, edits)) for edits in range(_MOST + 1))
    return max(edits for edits, least in needed if least is not None and least <= error)
