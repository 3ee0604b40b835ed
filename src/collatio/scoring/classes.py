"""The Arabic study's classes of error, and the commonest confusions."""

from collections import Counter

import regex
from pydantic import Field

from collatio.scoring.tally import Tally
from collatio.text.alignment import align, distance, substitutions
from collatio.text.letters import fold_arabic
from collatio.text.profiles import nfc, nfd

_ACCENTS = regex.compile(r"[\p{Mn}--\p{Block=Arabic}]", regex.VERSION1)
_LONGEST_CONFUSION = 3  # a longer difference is a passage, not a habit


class ErrorClasses(Tally):
    """Characters put down to each class. They are indicators, and do not add up to the edit distance."""

    substitution: int = 0
    diacritics: int = 0
    omission: int = 0
    hallucination: int = 0
    confusions: Counter[tuple[str, str]] = Field(Counter(), exclude=True)


def classify(gold: str, reading: str) -> ErrorClasses:
    """Both texts still have their marks."""
    bare_gold, bare_reading = _bare(gold), _bare(reading)
    excess = len(bare_reading) - len(bare_gold)
    pairs = ((gold[block.gold], reading[block.reading]) for block in align(gold, reading) if not block.same)
    return ErrorClasses(
        substitution=substitutions(bare_gold, bare_reading),
        diacritics=max(0, distance(gold, reading) - distance(bare_gold, bare_reading)),
        omission=-excess if len(bare_reading) < 0.5 * len(bare_gold) else 0,
        hallucination=excess if len(bare_reading) > 1.5 * len(bare_gold) else 0,
        confusions=Counter(pair for pair in pairs if max(map(len, pair)) <= _LONGEST_CONFUSION),
    )


def _bare(text: str) -> str:
    return nfc(_ACCENTS.sub("", nfd(fold_arabic(text))))
