"""A table cell as the words and numbers in it, so that 1,000 on a page equals 1000 in a spreadsheet."""

import unicodedata
from decimal import Decimal

import regex

Value = tuple[str, ...]

_TOKEN = regex.compile(r"(?<![\w.,])-?\d*\.?\d+(?:[.,]\d+)*(?:e[-+]\d{1,2})?(?!\w)|\w+")
_DIGIT = regex.compile(r"[^\D0-9]")
_SPACED = regex.compile(r"-?\d{1,3}(?:[\s']\d{3})+(?:[.,]\d+)?")
# A single point is taken for a decimal one.
_GROUPED = regex.compile(
    r"-?[1-9]\d{0,2}(?:(,)\d{3})+(?:\.\d+)?|-?[1-9]\d{0,2}(?:(\.)\d{3})+(?:\.\d{3}|,\d+)"
)
_FRACTION = regex.compile(r"-?\d*[.,]\d+(?:e[-+]\d+)?|-?\d+e[-+]\d+")


def cell_value(cell: str) -> Value:
    cell = unicodedata.normalize("NFKC", cell).casefold().strip()
    cell = _DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0], digit[0])), cell)
    if _SPACED.fullmatch(cell):
        cell = "".join(cell.replace("'", "").split())
    return tuple(map(_canonical, _TOKEN.findall(cell)))


def _canonical(token: str) -> str:
    if grouped := _GROUPED.fullmatch(token):
        token = token.replace(grouped[1] or grouped[2], "")
    if token.isascii() and _FRACTION.fullmatch(token):
        return f"{Decimal(token.replace(',', '.')).normalize():f}"
    return token
