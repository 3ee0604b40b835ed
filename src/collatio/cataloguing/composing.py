"""A document's record, from what its pages say."""

from collections import Counter

from rapidfuzz import fuzz

from collatio.cataloguing import dates
from collatio.cataloguing.record import FIELDS, RULES, Claim, Field, Leaf, Record
from collatio.cataloguing.words import words_of
from collatio.page import Document

_CLASSES = ("language", "script", "style")
_SAME = 80  # per cent


def compose(document: Document, leaves: list[Leaf], confirmed: dict[Field, str]) -> Record:
    engine = next((leaf.engine for leaf in leaves if leaf.engine), None)
    record = Record(document=document, pages=leaves, confirmed=confirmed, engine=engine)
    for name in _CLASSES:
        votes = Counter(value for leaf in leaves if (value := getattr(leaf, name)))
        setattr(record, name, next((value for value, _ in votes.most_common(1)), None))
    title_pages = {leaf.name for leaf in leaves if leaf.type == "title page"}
    claims = [claim for leaf in leaves for claim in leaf.claims]
    for field in FIELDS:
        rivals = [claim for claim in claims if claim.field == field]
        if field in confirmed:
            chosen = next((each for each in rivals if each.value == confirmed[field]), None)
            _accept(record, chosen or _typed(field, confirmed[field]))
            continue
        rivals.sort(key=lambda each: (each.of_composition, each.by != RULES, each.page not in title_pages))
        chosen = _chosen([each for each in rivals if not each.doubt])
        if chosen:
            _accept(record, chosen)
        held: dict[str, Claim] = {}
        for rival in rivals:
            if not (chosen and _agree(chosen, rival)):
                doubt = rival.doubt or (
                    "it dates the work" if rival.of_composition else f"another {field} is given too"
                )
                held.setdefault(rival.value, rival.model_copy(update={"doubt": doubt}))
        record.held += held.values()
    return record


def _chosen(sound: list[Claim]) -> Claim | None:
    """The first of the ranked claims. But of several years of copying, none is the whole book's."""
    if sound and sound[0].field == "date":
        peers = [each for each in sound if each.of_composition == sound[0].of_composition]
        if len({each.year for each in peers}) > 1:
            return None
    return sound[0] if sound else None


def _agree(one: Claim, other: Claim) -> bool:
    if one.field == "date":
        return one.year == other.year
    return fuzz.ratio(one.value.lower(), other.value.lower()) >= _SAME


def _typed(field: Field, value: str) -> Claim:
    claim = Claim(field=field, value=value, page="", by="")
    if field == "date":
        years = list(dates.years(["anno", *(word.text for word in words_of(value))]))
        if years and (len(years) == 1 or years[0].hijri):
            claim.year, claim.hijri_year = years[0].common, years[0].hijri
    return claim


def _accept(record: Record, claim: Claim) -> None:
    setattr(record, claim.field, claim.value or None)
    if claim.evidence:
        record.evidence[claim.field] = claim.evidence
    if claim.field == "date":
        record.year, record.hijri_year = claim.year, claim.hijri_year
