"""The years on a page, and whether each dates the document or is only mentioned in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from collatio.cataloguing import arabic_years, formulas, latin_years
from collatio.cataloguing.words import plain

_ARABIC = re.compile("[\u0621-\u064a]")
_REACH = 60  # words between a formula and its date, which names and titles often fill
_REACH_AFTER, _ERA_REACH = 14, 7


def _some(words: str) -> frozenset[str]:
    return frozenset(map(plain, words.split()))


_OTHER_ERAS = _some("mundi urbe urbis creatione للشهداء الشهداء يونانية لليونان للاسكندر لآدم قبطية")
_CHRISTIAN = _some("م ميلادي ميلادية مسيحي مسيحية للمسيح للميلاد الميلاد المسيح للتجسد")
_HIJRI = _some("ah hegirae hegira hijra hijri")
_COUNTED = _some("f ff fol fols folio p pp page pag no nr ms mss cod codex ca circa")


@dataclass(frozen=True)
class Year:
    first: int  # the words that give it
    end: int
    common: int
    hijri: int | None
    shown: str
    whole: bool
    announced: bool  # by anno or the like
    formula: str | None  # the kind of the nearest one


def years(words: list[str]) -> Iterator[Year]:
    at = 0
    while at < len(words):
        if year := _arabic(words, at) or _latin(words, at):
            yield year
        at = year.end if year else at + 1


def _latin(words: list[str], at: int) -> Year | None:
    number = latin_years.year_at(words, at)
    if not number or _ARABIC.search("".join(words[max(0, at - 3) : at])):  # in Arabic, a year is called one
        return None
    before, after = words[max(0, at - _ERA_REACH) : at], words[number.end : number.end + 3]
    if _HIJRI & {*before[-1:], "".join(before[-2:]), *after[:1], "".join(after[:2])}:
        return _hijri(words, at, number)
    announced = any(map(formulas.ERA.fullmatch, before + after[:1]))
    written = "".join(words[at : number.end])
    if (
        _OTHER_ERAS.intersection(before[-3:])
        or _COUNTED.intersection(before[-1:])
        or (after[:1] in (["r"], ["u"]) and written.isdecimal())
    ):
        return None
    # Short numerals are also words and initials: mi, di, M. Cicero.
    if number.value < 1100 or len(written) < 4:
        close = any(map(formulas.ERA.fullmatch, before[-2:])) and any(
            word.startswith("an") for word in before
        )
        if (
            not close
            or (len(written) < 3 and written not in ("mc", "md"))
            or (written == "mille" and number.whole)
        ):
            return None
    if not 500 <= number.value <= date.today().year:
        return None
    announced |= any(map(latin_years.MONTH.fullmatch, before[-4:] + after)) or written.startswith("milles")
    formula = _formula(
        words, at, number.end, _REACH if announced or not written.isdecimal() else _REACH_AFTER
    )
    return Year(at, number.end, number.value, None, str(number.value), number.whole, announced, formula)


def _arabic(words: list[str], at: int) -> Year | None:
    if not at or arabic_years.bare(words[at - 1]) not in arabic_years.YEAR:
        return None
    number = arabic_years.year_at(words, at)
    if not number or _OTHER_ERAS.intersection(after := words[number.end : number.end + 3]):
        return None
    this_year = date.today().year
    if _CHRISTIAN.intersection(after) or number.value > (this_year - 622) * 33 / 32 + 1:
        if not 500 <= number.value <= this_year:
            return None
        formula = _formula(words, at, number.end, _REACH)
        return Year(at, number.end, number.value, None, str(number.value), number.whole, True, formula)
    return _hijri(words, at, number)


def _hijri(words: list[str], at: int, number: latin_years.Number) -> Year | None:
    if not 1 <= number.value <= 1500:
        return None
    first, middle, last = arabic_years.common_years(
        number.value, arabic_years.month_in(words[max(0, at - 12) : at])
    )
    shown = f"{number.value} AH ({first if first == last else f'{first}/{last}'} CE)"
    # Scribes drop the thousand from a year in digits, and hardly a book survives from before 250.
    whole = number.whole and number.value >= 250
    return Year(
        at, number.end, middle, number.value, shown, whole, True, _formula(words, at, number.end, _REACH)
    )


def _formula(words: list[str], first: int, end: int, reach: int) -> str | None:
    before, after = words[max(0, first - reach) : first], words[end : end + _REACH_AFTER]
    if any(map(formulas.ENGLISH.fullmatch, before[-_ERA_REACH:])):
        return "copied"
    kinds = (formulas.kind(word) for word in (*reversed(before), *after))
    return next((kind for kind in kinds if kind in ("copied", "composed")), None)
