"""A page's words in one spelling, each with its place in the text."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

from collatio.cataloguing.record import Evidence
from collatio.page import Page

_WORD = regex.compile(
    r"""
    (?: [\p{L}\p{M}⁊&°]
      | (?<=[\p{L}\p{M}]) (?: [\[(](?=\p{L}{1,20}[\])]) | [\])](?=\p{L}) )  # an editor's: mill[es]imo
      | (?<=[\p{L}\p{M}]) -\n(?=\p{Ll})
    )+ | \d+
    """,
    regex.VERBOSE,
)
# Enough of the abbreviations for numbers and formulas: pͥmo, qͣrto, t̾cio, iiijͨ, and the printers' CIↃ IↃ.
_SIGNS = {
    "p\u0365": "pri",
    "q\u0365": "qui",
    "q\u0363": "qua",
    "\u033e": "er",
    "\u0368": "c",
    "ciↄ": "m",
    "iↄ": "d",
}
_SIGN = re.compile("|".join(_SIGNS))
_NASAL = re.compile("(?<=[aeiou])[\u0303\u0304](?=[cdgnqst])")
_RAISED = re.compile("[\u0363-\u036f°ºªᵃᵉⁱᵒᵐᵗᶜʳˢᵘ]")
_DROPPED = regex.compile(r"[\p{M}\[\]()\n\u0640-]")
_SAME = str.maketrans(
    {
        "ſ": "s",
        "v": "u",
        "j": "i",
        "y": "i",
        "æ": "e",
        "œ": "e",
        "ł": "l",
        "đ": "d",
        "ꝑ": "per",
        "ꝓ": "pro",
        "ꝰ": "us",
    }
    | {"ꝯ": "con", "⁊": "et", "&": "et", "ة": "ه", "ى": "ي", "ی": "ي", "ک": "ك", "ء": ""}
)


class Word(NamedTuple):
    text: str
    start: int
    end: int


@lru_cache(100_000)
def plain(word: str) -> str:
    """In small, bare letters without raised endings, with u for v, and i for j and y."""
    word = unicodedata.normalize("NFD", word.lower())
    word = _NASAL.sub("n", _SIGN.sub(lambda sign: _SIGNS[sign[0]], word))
    return _DROPPED.sub("", _RAISED.sub("", word)).translate(_SAME).replace("ae", "e")


def words_of(text: str) -> list[Word]:
    return [Word(word, *match.span()) for match in _WORD.finditer(text) if (word := plain(match[0]))]


def evidence(page: Page, first: Word, last: Word) -> Evidence:
    text = page.text
    line = text.count("\n", 0, first.start) + 1
    return Evidence(
        page=page.name, line=line, start=first.start, end=last.end, words=text[first.start : last.end]
    )
