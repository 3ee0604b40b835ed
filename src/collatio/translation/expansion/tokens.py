"""Finding the words of a diplomatic text, with their signs, also where a line's end parts one."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from collatio.text.numerals import roman
from collatio.translation.expansion.rules import canonical, has_sign
from collatio.translation.expansion.words import Choice, Words

_TOKEN = regex.compile(
    r"""
    (?: [\p{Latin}\p{Co}⁊&] | 9(?!br)(?=[\p{Ll}\p{M}⁹]{3}) )  # 9 is typed for con, but 9bris is November
    (?: [\p{Latin}\p{Co}⁊&\p{M}⁹°]
      | (?<=\p{Ll}\p{M}?) 9(?!\d)                             # and for us
      | (?<=[qb]\p{M}?) ;(?=\p{Ll})
    )*+ ;?
    | (?<!\S)÷(?!\S)
    """,
    regex.VERBOSE,
)
_HYPHENED = re.compile(r"[ \t]*[-¬⸗‐‑\u00ad=][ \t]*\r?\n[ \t]*")
_LINE_END = re.compile(r"[ \t]*\r?\n[ \t]*")
_LONGEST = 40  # a longer run of letters is no word
_RARE = 3.5  # how far above a word met once a word may be, and still be taken for a piece of another


@dataclass(slots=True)
class Token:
    start: int
    end: int
    written: str  # without the hyphen and the line's end, if it was joined
    joined: bool = False


def tokens(text: str, words: Words) -> Iterator[Token]:
    last, on_line = None, 0
    for match in _TOKEN.finditer(text):
        token = _with_stops(Token(*match.span(), match[0]), text, words)
        if len(token.written) > _LONGEST or (last and token.start < last.end):
            continue
        if last and "\n" in (gap := text[last.end : token.start]):
            # A line of one word is a heading or an item in a list, and did not run out of room.
            if len(last.written) + len(token.written) <= _LONGEST and (
                _HYPHENED.fullmatch(gap)
                or (on_line > 1 and _LINE_END.fullmatch(gap) and _is_one(last, token, words))
            ):
                last, on_line = Token(last.start, token.end, last.written + token.written, joined=True), 1
                continue
            on_line = 0
        if last:
            yield last
        last, on_line = token, on_line + 1
    if last:
        yield last


def _with_stops(token: Token, text: str, words: Words) -> Token:
    """Give up a semicolon that is punctuation, and take in full stops that belong to an abbreviation."""
    start, end, written = token.start, token.end, token.written
    if written.endswith(";") and not _is_sign(written, words):
        return Token(start, end - 1, written[:-1])
    if text[end : end + 1] == ".":
        stands_apart = text[start - 1 : start] == "." and not text[start - 2 : start - 1].strip()
        if stands_apart and words.is_short_for_something(canonical(f".{written}.")):
            return Token(start - 1, end + 1, f".{written}.")
        if words.is_listed(canonical(f"{written}.")):
            return Token(start, end + 1, f"{written}.")
    return token


def _is_sign(written: str, words: Words) -> bool:
    word = canonical(written)
    if words.is_listed(word) or words.is_tabled(word) or word.endswith("q;"):
        return True
    if roman(word[:-1]) and len(word) > 2:
        return False
    with_sign, without = words.choices(word)[0], _likeliest(written[:-1], words)
    if word.endswith("b;"):
        return with_sign.score > without.score - 1 or not without.known
    # Editions use single letters as numbers and names, which makes them look like common words.
    return with_sign.known and (len(word) == 2 or not without.known)


def _likeliest(written: str, words: Words) -> Choice:
    word = canonical(written)
    return words.choices(word)[0] if has_sign(word) else words.plain(unicodedata.normalize("NFC", written))


def _is_one(first: Token, second: Token, words: Words) -> bool:
    """Scribes seldom mark a break. Two pieces are one if that makes a word, and they are not both words."""
    if not second.written[0].islower() or first.written[-1] in ";.⁊&":
        return False
    whole = _likeliest(first.written + second.written, words)
    pieces = [_likeliest(each.written, words).score for each in (first, second)]
    return whole.known and min(pieces) < words.counted.once + _RARE and whole.score > sum(pieces) + 2
