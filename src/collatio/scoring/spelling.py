"""Whether two words are one word in two spellings."""

import re

import regex
from rapidfuzz.distance import LCSseq

from collatio.text.letters import fold_arabic
from collatio.text.profiles import nfd

_MARKS = regex.compile(r"\p{Mn}")
_ABBREVIATION = regex.compile(r"[\u0303-\u0305\u033e\u035b\u0363-\u036f\u1dc0-\u1dff\ua748-\ua778\p{Co}]")
# Spellings that alternated before print fixed them, in English, Latin, French, German and Arabic.
_ALTERNATIONS = [
    (re.compile(pattern), common)
    for pattern, common in [
        ("vv|uu", "w"),
        ("v", "u"),
        ("[jy]", "i"),
        ("ae|oe|æ|œ", "e"),
        ("ou", "o"),
        ("ea|ie|ee", "e"),
        ("oi(?=[st]|ent)", "ai"),
        ("ck|k|que$", "c"),
        ("ph", "f"),
        ("th|dt", "t"),
        ("ci(?=[aeou])", "ti"),
        ("z", "s"),
        ("(?<=..)e(?=[sd]?$)", ""),
        ("ى", "ي"),
        ("ة", "ه"),
        ("ء", ""),
        (r"(\D)\1+", r"\1"),
    ]
]


def respelled(written: str, read: str) -> bool:
    """Whether `read` is `written` in another spelling, or with its abbreviation expanded."""
    if written in ("&", "⁊"):
        return read in ("and", "et", "und", "e", "y")
    if _ABBREVIATION.search(nfd(written)) and len(written) <= len(read) <= 2 * len(written) + 3:
        letters = _skeleton(_ABBREVIATION.sub("", nfd(written)))
        return written != read and LCSseq.similarity(letters, _skeleton(read)) == len(letters)
    # Short words lose letters as they grow modern ("doe", "bee"); with one more they are other words.
    grown = len(written) <= 3 and len(read) > len(written)
    return written != read and not grown and _skeleton(written) == _skeleton(read)


def _skeleton(word: str) -> str:
    word = _MARKS.sub("", nfd(fold_arabic(word)))
    for pattern, common in _ALTERNATIONS:
        word = pattern.sub(common, word)
    return word
