"""What can be told of a page without a model: its language, script and type, and the dates of a colophon."""

from collections import Counter
from collections.abc import Iterator

import regex

from collatio.cataloguing import dates, formulas
from collatio.cataloguing.record import RULES, Claim, Leaf, PageType
from collatio.cataloguing.words import evidence, words_of
from collatio.page import Page
from collatio.text.language import language_of
from collatio.workspace.record import text_hash

_CODES = ("Latn", "Arab", "Grek", "Cyrl", "Hebr", "Syrc", "Armn", "Geor", "Copt", "Ethi", "Deva", "Hani")
_SCRIPTS = {code: regex.compile(rf"\p{{{code}}}+") for code in _CODES}
_SHORT = 120  # words
_TAIL = 40  # words at a document's end
_BEFORE, _AFTER = 8, 60  # words of a passage, around its formula
_LATIN_FORMULAS = frozenset(
    ["explicit", "incipit", "anno", "domini", "finitum", "scriptum", "gratias", "millesimo"]
)


class Survey:
    """A page, and the parts of it that may speak of the book itself.

    `first` says that it is among the document's opening pages, and `last` that it ends the writing.
    """

    def __init__(self, page: Page, *, first: bool, last: bool) -> None:
        self.page, self._first, self._last = page, first, last
        self.words = words_of(page.text)
        self.spelt = [word.text for word in self.words]
        self._short = len(self.words) <= _SHORT
        self.set_out = self._short and _is_set_out(page.text)
        self._anchors = formulas.anchors(self.spelt)
        self._years = list(dates.years(self.spelt))
        self._one_year = len({year.common for year in self._years}) == 1
        self._signed = [year for year in self._years if self._is_signed(year)]

    def in_formula(self, at: int) -> bool:
        """Whether this word stands in an incipit, an explicit or a dated colophon."""
        return any(anchor - _BEFORE <= at < anchor + _AFTER for anchor in self._anchors) or any(
            year.first - _AFTER <= at < year.end + _TAIL for year in self._signed if year.formula
        )

    def leaf(self) -> Leaf:
        text = self.page.text
        telling = _LATIN_FORMULAS.intersection(self.spelt)
        return Leaf(
            name=self.page.name,
            type=self._type(),
            language=language_of(text) or ("lat" if len(telling) > 1 else None),
            script=_script(text),
            made_from=text_hash(text),
            claims=list(self._claims()),
        )

    def _type(self) -> PageType:
        if not self.words:
            return "blank"
        ends = any(formulas.kind(self.spelt[at]) == "copied" for at in self._anchors)
        if self._first and not ends and (self.set_out or (self._anchors and len(self.words) <= _TAIL)):
            return "colophon" if self._last and any(year.formula for year in self._signed) else "title page"
        return "colophon" if ends or self._signed else "text"

    def _closes(self, year: dates.Year) -> bool:
        return self._last and year.end > len(self.words) - _TAIL

    def _is_signed(self, year: dates.Year) -> bool:
        """Whether the year dates the book. In a chronicle too, "he wrote" may stand near a year."""
        if not year.formula:
            imprint = self._first and self.set_out and year.end > len(self.words) - _BEFORE
            return self._one_year and (imprint or (self._last and self._is_note(year)))
        near = self.spelt[max(0, year.first - _AFTER) : year.end + _TAIL]
        if formulas.anchors(near):
            return True
        signs = len({word for word in near if formulas.SIGNING.fullmatch(word)})
        return signs + 2 * self._closes(year) + self._short + self._last >= 3

    def _is_note(self, year: dates.Year) -> bool:
        """Whether the page is little more than the date, or a signature with it."""
        signs = sum(bool(formulas.SIGNING.fullmatch(word)) for word in set(self.spelt))
        bare = len(self.words) - (year.end - year.first) <= _BEFORE
        return self._short and signs + year.announced + bare >= 2

    def _claims(self) -> Iterator[Claim]:
        signed = set(self._signed)
        for year in self._years:
            opens = self._first and year.first < _TAIL
            if year in signed:
                doubt = "" if year.whole else "a part of the year could not be read"
            elif year.formula or (
                year.announced and (opens or self._closes(year) or (self._last and self._short))
            ):
                doubt = "the year may be only mentioned"
            else:
                continue
            yield Claim(
                field="date",
                value=year.shown,
                year=year.common,
                hijri_year=year.hijri,
                of_composition=year.formula == "composed",
                page=self.page.name,
                by=RULES,
                evidence=evidence(self.page, self.words[year.first], self.words[year.end - 1]),
                doubt=doubt,
            )


def _is_set_out(text: str) -> bool:
    """Like a title page: in short lines, and with many more capitals than verse has."""
    lines = [words for line in text.splitlines() if (words := line.split())]
    inner = [word[0].isupper() for words in lines for word in words[1:] if word[0].isalpha()]
    return 0 < sum(map(len, lines)) <= 7 * len(lines) and sum(inner) >= 0.4 * len(inner)


def _script(text: str) -> str | None:
    letters = Counter({code: sum(map(len, pattern.findall(text))) for code, pattern in _SCRIPTS.items()})
    ((code, count),) = letters.most_common(1)
    return code if count else None
