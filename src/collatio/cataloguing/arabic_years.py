"""Years in Arabic words and digits, and their place in the common era."""

import math
from datetime import date

from collatio.cataloguing.latin_years import Number
from collatio.cataloguing.words import plain


def _table(*rows: str, step: int = 1) -> dict[str, int]:
    return {plain(word): value * step for value, row in enumerate(rows, 1) for word in row.split()}


_UNITS = _table(
    *("إحدى أحد واحد واحدة", "اثنتين اثنين اثنتي اثني اثنتان اثنان ثنتين اثنا اثنتا", "ثلاث ثلاثة ثلث ثلثة"),
    *("أربع أربعة", "خمس خمسة", "ست ستة", "سبع سبعة", "ثمان ثماني ثمانية ثمن", "تسع تسعة"),
)
_TENS = _table("عشر عشرة", step=10) | {
    plain(stem) + ending: 10 * value
    for value, stems in enumerate(("عشر", "ثلاث ثلث", "أربع", "خمس", "ست", "سبع", "ثمان ثمن", "تسع"), 2)
    for stem in stems.split()
    for ending in ("ين", "ون")
}
_HUNDRED = [plain(word) for word in ("مائة", "مئة", "مأة")]
_NUMBERS = {
    **_UNITS,
    **_TENS,
    **{unit + hundred: 100 * value for unit, value in _UNITS.items() for hundred in _HUNDRED if value > 2},
    **_table(" ".join(_HUNDRED), "مائتين مئتين مائتان مئتان مأتين مائتي", step=100),
    **_table("ألف", step=1000),
}
_MONTHS = _table("محرم", "صفر", "", "", "", "", "رجب", "شعبان", "رمضان", "شوال", "قعدة", "حجة")
_PAIRED_MONTHS = {plain("ربيع"): 3, plain("جمادى"): 5, plain("جماد"): 5}
_LINKS = frozenset(["و", "بعد"])
YEAR = frozenset(plain(lead + word) for lead in ("", "ل", "ب", "و") for word in ("سنة", "عام"))
_EPOCH = 1948439.5  # the Julian day on which 1 Muharram 1 began


def bare(word: str) -> str:
    """Without the article."""
    return word.removeprefix("ال") if len(word) > 4 else word


def _value(word: str) -> int | None:
    return _NUMBERS.get(word) or _NUMBERS.get(bare(word)) or _NUMBERS.get(bare(word.removeprefix("و")))


def year_at(words: list[str], at: int) -> Number | None:
    """The year that begins at this word. Its parts may come in any order, but each place only once."""
    if words[at].isdecimal():
        return Number(int(words[at]), at + 1) if len(words[at]) <= 4 else None
    parts: list[int] = []
    end = at
    for place in range(at, min(len(words), at + 12)):
        if words[place] in _LINKS:
            continue
        if (value := _value(words[place])) is None:
            break
        if words[place] in _HUNDRED and end == place and parts and 2 < parts[-1] < 10:
            value = 100 * parts.pop()
        parts.append(value)
        end = place + 1
    if not parts:
        return None
    repeated = len({len(str(part)) for part in parts}) < len(parts)
    # "And" with a word that is no number, and then a number: a part was misread.
    broken = any(word.startswith("و") and _value(word) for word in words[end + 1 : end + 3])
    return Number(sum(parts), end, sum(parts) > 100 and not repeated and not broken)


def month_in(words: list[str]) -> int | None:
    for word, following in zip(map(bare, words), [*map(bare, words[1:]), ""], strict=False):
        if word in _PAIRED_MONTHS:
            return _PAIRED_MONTHS[word] + following.startswith(("ثان", "اخ"))
        if word in _MONTHS:
            return _MONTHS[word]
    return None


def common_years(hijri: int, month: int | None) -> tuple[int, int, int]:
    """The CE years in which the Hijri year, or that month of it, begins, is half gone, and ends.

    By the tabular calendar, which is within a day or two of the moon; Julian years until 1582.
    """
    new_year = _EPOCH + 354 * (hijri - 1) + (11 * hijri + 3) // 30
    start, length = (new_year + math.ceil(29.5 * (month - 1)), 29) if month else (new_year, 353)
    return _year_of(start), _year_of(start + length // 2), _year_of(start + length)


def _year_of(julian_day: float) -> int:
    if julian_day >= 2299160.5:
        return date.fromordinal(int(julian_day - 1721424.5)).year
    return int(4 * (julian_day - 1721423.5) + 3) // 1461 + 1
