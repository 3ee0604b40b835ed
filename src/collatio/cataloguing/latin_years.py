"""Years in Roman numerals, Latin words and digits, which scribes mix freely: millesimo cccc 72."""

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz, process

from collatio.text.numerals import roman

_UNITS = "prim secund terti quart quint sext septim octau non decim undecim duodecim"
_TENS = "uicesim tricesim quadragesim quinquagesim sexagesim septuagesim octogesim nonagesim"
_HUNDREDS = "cent ducent trecent quadringent quingent sescent septingent octingent nongent"
_ORDINALS = {
    **{stem: value for value, stem in enumerate(_UNITS.split(), 1)},
    **{stem: 10 * value for value, stem in enumerate(_TENS.split(), 2)},
    **{f"{stem}esim": 100 * value for value, stem in enumerate(_HUNDREDS.split(), 1)},
    **{
        "scd": 2,
        "terci": 3,
        "tci": 3,
        "septi": 7,
        "alter": 2,
        "tredecim": 13,
        "quindecim": 15,
        "sedecim": 16,
        "sexdecim": 16,
    },
    **{"duodeuicesim": 18, "undeuicesim": 19, "uigesim": 20, "trigesim": 30, "octuagesim": 80},
    **{"tricentesim": 300, "quatercentesim": 400, "quadricentesim": 400, "sexcentesim": 600},
    **{"noningentesim": 900, "millesim": 1000, "milesim": 1000, "millen": 1000, "millim": 1000, "mill": 1000},
}
_SMALL = "uno duo tribus quatuor quinque sex septem octo nouem decem undecim duodecim tredecim quatuordecim"
_LARGE = "uiginti triginta quadraginta quinquaginta sexaginta septuaginta octoginta nonaginta"
_NUMBERS = {
    # A feminine ordinal counts days, not years.
    **{stem + ending: value for stem, value in _ORDINALS.items() for ending in ("o", "i", "us", "um")},
    **{
        f"{stem}{ending}": 100 * value
        for value, stem in enumerate(_HUNDREDS.split(), 1)
        for ending in ("is", "os")
    },
    **{word: value for value, word in enumerate(_SMALL.split(), 1)},
    **{word: 10 * value for value, word in enumerate(_LARGE.split(), 2)},
    **{"duobus": 2, "tres": 3, "quattuor": 4, "quindecim": 15, "sedecim": 16, "centum": 100, "mille": 1000},
}
_LONG = [word for word in _NUMBERS if len(word) >= 8]
_LONGEST = 40
_ENDING = re.compile("(?:esimo|imo|[mtuod]?o|do|cio|or)$")
_TIMES_HUNDRED = re.compile("(i{2,4}|ui{0,3})c")
_NO_NUMERALS = re.compile("modi?c?o|loco|do|di[cdtu]?o|dicto|cito|[cm]or|imo|ui[cu]o")
_LINKS = frozenset(["et", "ac", "atque", "o", "mo", "to", "do", "uo", "no", "cio", "tio", "°"])
MONTH = re.compile(
    "(i[ae]nn?uar|febr|mar[ct]i|april|mai[io]|madii|iuni|iuli|augus|septemb|octob|nouemb|decemb).*|mai|march|iune|mensis"
)
_BEFORE_MONTH = re.compile("[ck]all?(end.*)?|kl|id(us|ibus)?|non(as|is)|indic[ct]io.*|ind|feria")


class Number(NamedTuple):
    value: int
    end: int  # the first word after it
    whole: bool = True  # false if a part of it could not be read


@lru_cache(100_000)
def _value(word: str) -> int | None:
    if word.isdecimal():
        return int(word) if len(word) <= 4 else None
    if word in _NUMBERS or len(word) > _LONGEST:
        return _NUMBERS.get(word)
    for numeral in (word, word.removesuffix("mo"), word.removesuffix("o"), _ENDING.sub("", word)):
        if hundreds := _TIMES_HUNDRED.fullmatch(numeral):
            return 100 * (roman(hundreds[1]) or 0)
        # Without its ending, many a short word would be a numeral: duo, illo, cito.
        if (value := roman(numeral)) and (numeral == word or not _NO_NUMERALS.fullmatch(word)):
            return value
    if len(word) >= 8 and word[-1] not in "ae":
        near = process.extract(word, _LONG, scorer=fuzz.ratio, score_cutoff=80, limit=8)
        if near and all(
            _NUMBERS[each] == _NUMBERS[near[0][0]] for each, score, _ in near if score > near[0][1] - 4
        ):
            return _NUMBERS[near[0][0]]
    return next((first + second for first, second in _halves(word) if second < first), None)


def _halves(word: str) -> list[tuple[int, int]]:
    """Two numbers written as one word: sextodecimo, mocccco."""
    found = []
    for cut in (match.end() for match in re.finditer("o(?=..)", word)):
        head, tail = word[:cut], word[cut:]
        first = _NUMBERS.get(head) or roman(head[:-1])
        if first and tail.endswith("o") and not _NO_NUMERALS.fullmatch(word) and (second := _value(tail)):
            found.append((second, first) if second == 10 else (first, second))
    return found


def _room(total: int) -> int:
    """What may still be added to a number so far: under 100 to 1400, and under 5 to 1465."""
    return next((place for place in (1000, 500, 100, 50, 10, 5) if total % place == 0), 0)


def year_at(words: list[str], at: int) -> Number | None:
    """The year that begins at this word, if one does."""
    total = _value(words[at]) or 0
    if (
        words[at].isdecimal()
        and words[at + 1 : at + 2]
        and total in range(10, 20)
        and (rest := roman(words[at + 1]))
    ):
        return Number(100 * total + rest, at + 2)  # 14lxx
    if words[at] == "1" and re.fullmatch(r"1 \d \d \d|1 \d{3}", " ".join(digits := _digits(words, at))):
        return Number(int("".join(digits)), at + len(digits))  # 1.4.6.2
    if total < 500:
        return None
    if words[at].isdecimal() and total % 100:
        return Number(total, at + 1)
    end, numeral = at + 1, words[at] if roman(words[at]) else ""
    while True:
        part = end
        while part < len(words) and words[part] in _LINKS:
            part += 1
        value = _value(words[part]) if part < len(words) else None
        if value is None or _is_a_day(words, part):
            return Number(total, end, value is not None or not _goes_on(words, part, total))
        numeral = numeral + words[part] if numeral and roman(numeral + words[part]) else ""
        if total == 1000 and words[part].isdecimal() and value < 10 and _is_tens(words, part + 1):
            value *= 100  # m 4 72
        elif value < 10 and words[part + 1 : part + 2] == ["c"] and total == 1000:
            value, part = 100 * value, part + 1  # m v c
        if numeral and part == end and value < 100:  # one numeral with stops in it: m.cc.l.x.x.ii
            total += (roman(numeral) or 0) - (roman(numeral[: -len(words[part])]) or 0)
        elif (
            value < _room(total)
            or (value == 10 and total % 100 < 10)
            or (value % 100 == total % 100 == 0 and value < 400)
        ):
            total += value
        else:
            return Number(total, end)
        end = part + 1


def _is_tens(words: list[str], at: int) -> bool:
    following = [word for word in words[at : at + 2] if word not in _LINKS]
    return bool(following) and 10 <= (_value(following[0]) or 0) < 100


def _digits(words: list[str], at: int) -> list[str]:
    return words[at : at + (2 if len("".join(words[at : at + 2])) == 4 else 4)]


def _is_a_day(words: list[str], at: int) -> bool:
    """Whether this number counts days, as in "1460, xii die maii" but not in "1460 ii, die xii maii"."""
    after = words[at + 1 : at + 4]
    after = [word for word in after if word not in _LINKS or word == "et"] + ["", ""]
    if (_value(words[at]) or 0) > 31:
        return False
    if after[0] == "die":
        return bool(MONTH.fullmatch(after[1]))
    if after[0].startswith(("ind", "feria")):
        return False
    if MONTH.fullmatch(after[0]) or _BEFORE_MONTH.fullmatch(after[0]):
        return not any(map(_value, after[1:3])) and after[1] != "die"
    return False


def _goes_on(words: list[str], at: int, total: int) -> bool:
    """Whether the unread word here seems to be a part of the number, misread or misspelt."""
    if at >= len(words) or not _room(total):
        return False
    word = words[at]
    numeral = len(word) > 2 and sum(letter in "mclxui" for letter in word) >= 0.75 * len(word)
    return total == 1000 or numeral or (len(word) > 6 and word.endswith(("simo", "sino", "smo")))
