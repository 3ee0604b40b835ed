"""Roman numerals as scribes write them: iiii for iv, and j for a last i."""

import re

_VALUES = {"i": 1, "j": 1, "v": 5, "u": 5, "x": 10, "l": 50, "c": 100, "d": 500, "m": 1000}
_NUMERAL = re.compile("m{0,3}(cm|cd|d?c{0,5})(xc|xl|l?x{0,4})(i{1,2}x|i[uv]|[uv]?[ij]{0,4})")


def roman(word: str) -> int | None:
    """The value of a well-formed numeral in either case, or None."""
    word = word.lower()
    if not word or not _NUMERAL.fullmatch(word):
        return None
    values = [_VALUES[letter] for letter in word]
    return sum(-value if value < max(values[at:]) else value for at, value in enumerate(values))
