"""From text to the terms that are indexed and sought, which are blind to how a word happens to be written."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from collatio.page import Span
from collatio.searching.abbreviations import spellings
from collatio.text.letters import FORMS, fold_arabic

BREAK = "¦"  # stands between passages in the index, and is in no word

_ALONE = r"[&⁊\p{Han}\p{Hiragana}\p{Katakana}]"  # each is a word, whatever stands beside it
# A semicolon after q or b is the sign for -ue or -us.
_PART = rf"[[\p{{L}}\p{{M}}\p{{N}}\p{{Co}}\xad\u200c\u200d]--{_ALONE}]+(?:(?<=[qb]\p{{M}}?);)?"
_BROKEN = r"(?:(?<=[\p{L}\p{M};])[\-‐¬⸗=]|(?<=\xad))[^\S\n]*\n\s*(?=\p{L})"
_WORD = regex.compile(f"{_PART}(?:{_BROKEN}{_PART})*|{_ALONE}", regex.V1)
_PARTS = regex.compile(_PART, regex.V1)
_SILENT = regex.compile(r"[^\p{L}\p{N}\p{Co}&⁊]")
_DIGIT = re.compile(r"\d")
_SAME = str.maketrans(FORMS) | str.maketrans("ʒ&ۃہ", "z⁊هه")
_CONTEXT = 5  # words kept on either side of another reading, so that phrases through it are found


class Token(NamedTuple):
    term: str
    start: int
    end: int


@lru_cache(maxsize=2**16)
def fold(word: str) -> str:
    word = fold_arabic(unicodedata.normalize("NFKD", word).casefold())
    if not (word.isascii() and word.isalnum()):
        word = _DIGIT.sub(lambda digit: str(int(digit[0])), _SILENT.sub("", word))
    return word.translate(_SAME)


def tokens(text: str) -> list[Token]:
    """The words as written, with those that a hyphen breaks over two lines joined."""
    return [Token(term, *word.span()) for word in _WORD.finditer(text) if (term := fold(word[0]))]


def passages(text: str, expansions: Sequence[Span] = ()) -> list[list[Token]]:
    """The text's words, then the stretches that can be read in another way too."""
    words = tokens(text)
    halves, first, second = (dict[int, list[Token]]() for _ in range(3))
    for place, (term, start, end) in enumerate(words):
        written = text[start:end]
        if written.isascii() and written.isalnum():
            continue
        if "\n" in written:  # the hyphen may be the word's own
            parts = _PARTS.finditer(text, start, end)
            halves[place] = [Token(half, *part.span()) for part in parts if (half := fold(part[0]))]
        others = [other for other in map(fold, spellings(written)) if other and other != term]
        for readings, other in zip((first, second), others, strict=False):
            readings[place] = [Token(other, start, end)]
    found = [words, *_around(words, halves), *_around(words, first)]
    found += _around(words, second, beside=first)
    return [*found, *_around(words, _expanded(words, text, expansions))] if expansions else found


def _expanded(words: list[Token], text: str, expansions: Sequence[Span]) -> dict[int, list[Token]]:
    places = {word.start: place for place, word in enumerate(words)}
    readings: dict[int, list[Token]] = {}
    for span in expansions:
        covered = [places[at] for at in range(span.start, span.end) if at in places]
        if covered:
            start, end = words[covered[0]].start, words[covered[-1]].end
            readings |= {place: [] for place in covered}
            readings[covered[0]] = [
                Token(word.term, start, end) for word in tokens(span.text + text[span.end : end])
            ]
    return readings


def _around(
    words: list[Token], readings: dict[int, list[Token]], beside: dict[int, list[Token]] | None = None
) -> Iterator[list[Token]]:
    """The words near those in `readings`, with these in their place."""
    near = {at for place in readings for at in range(place - _CONTEXT, place + _CONTEXT + 1)}
    readings = (beside or {}) | readings
    passage: list[Token] = []
    for place in sorted(near):
        if 0 <= place < len(words):
            passage += readings.get(place, [words[place]])
        if place + 1 not in near:
            yield passage
            passage = []


def indexed(found: list[list[Token]]) -> str:
    return f" {BREAK} ".join(" ".join(token.term for token in passage) for passage in found)
