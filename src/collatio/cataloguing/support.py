"""Whether the transcription bears out what a model says of a document.

That the words are on the page is not enough: a model that fills every field takes them from the body text.
"""

from collections.abc import Iterator
from itertools import accumulate

from rapidfuzz import fuzz

from collatio.cataloguing import dates, formulas
from collatio.cataloguing.record import Claim, Field
from collatio.cataloguing.rules import Survey
from collatio.cataloguing.words import evidence, words_of

_MOST_WORDS: dict[Field, int] = {
    "title": 25,
    "author": 14,
    "scribe": 14,
    "place": 8,
    "date": 25,
    "subject": 4,
}
_LONGEST = 400  # characters kept of a value, or looked for of its words
_FOUND, _ALIKE = 85, 65  # per cent


def judged(
    said: dict[Field, tuple[str, str | None]], survey: Survey, title_page: bool, by: str
) -> Iterator[Claim]:
    """A claim for each field's value and words. `title_page` is what the model takes the page for."""
    places = {field: _find(words or value, survey) for field, (value, words) in said.items()}
    values = [" ".join(_spelt(value)) for value, _ in said.values()]
    for field, (value, _) in said.items():
        claim = Claim(field=field, value=" ".join(value.split())[:_LONGEST], page=survey.page.name, by=by)
        if place := places[field]:
            claim.evidence = evidence(survey.page, survey.words[place[0]], survey.words[place[-1]])
        if field == "date":
            _read_year(claim, place, survey)
        if len(_spelt(value)) > _MOST_WORDS[field]:
            claim.doubt = f"too long for a {field}" if field != "author" else "too long for an author"
        elif values.count(" ".join(_spelt(value))) > (2 if field in ("author", "scribe") else 1):
            claim.doubt = "the same words are given for several fields"
        else:
            claim.doubt = _doubt(claim, place, survey, title_page)
        yield claim


def _doubt(claim: Claim, place: range | None, survey: Survey, title_page: bool) -> str:
    if not place:
        return "the words are not in the transcription"
    start: int | None = place[0]
    if claim.field == "date" and claim.year is None:
        return "no year can be read from the words"
    if claim.field not in ("date", "subject"):
        start = _start_of(claim.value, place, survey)
    if start is None:
        return "the words do not give this value"
    if title_page and survey.set_out:
        return ""
    if not survey.in_formula(start):
        return "the words are not in a title, an incipit or a colophon"
    if not formulas.leads(claim.field, survey.spelt, start):
        return f"nothing marks the words as the {claim.field}"
    return ""


def _spelt(text: str) -> list[str]:
    return [word.text for word in words_of(text[:_LONGEST])]


def _find(quoted: str, survey: Survey) -> range | None:
    """Which words of the page these are. Of several places, one in a formula is taken."""
    wanted, spelt = _spelt(quoted), survey.spelt
    if not (wanted and spelt):
        return None
    exact = [
        at for at, word in enumerate(spelt) if word == wanted[0] and spelt[at : at + len(wanted)] == wanted
    ]
    if exact:
        at = next(filter(survey.in_formula, exact), exact[0])
        return range(at, at + len(wanted))
    needle, page = " ".join(wanted), " ".join(spelt)
    match = fuzz.partial_ratio_alignment(needle, page, score_cutoff=_FOUND)
    if not match or not 6 <= len(needle) <= len(page) / 0.85:
        return None
    ends = list(accumulate(len(word) + 1 for word in spelt))
    inside = [
        at for at, end in enumerate(ends) if match.dest_start < end - 1 - len(spelt[at]) / 2 < match.dest_end
    ]
    return range(inside[0], inside[-1] + 1) if inside else None


def _start_of(value: str, place: range, survey: Survey) -> int | None:
    """Where the value begins, if all its longer words are there, perhaps in another case or abbreviated."""
    found = []
    wanted = _spelt(value)
    for word in [word for word in wanted if len(word) > 2] or wanted:
        likeness, at = max((fuzz.ratio(word, survey.spelt[at]), -at) for at in place)
        if likeness < _ALIKE:
            return None
        found.append(-at)
    return min(found, default=None)


def _read_year(claim: Claim, place: range | None, survey: Survey) -> None:
    """Models miscount Roman numerals and Hijri years, so the year is read from the words that they cite."""
    years = [year for year in dates.years(survey.spelt) if place and year.first in place and year.whole]
    if len(years) == 1:
        claim.value, claim.year, claim.hijri_year = years[0].shown, years[0].common, years[0].hijri
        claim.of_composition = years[0].formula == "composed"
