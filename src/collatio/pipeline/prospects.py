"""How many errors a page is expected to have, and how many another engine should save."""

import math
from dataclasses import dataclass

from collatio.checks import Evidence
from collatio.checks.folding import fold, length
from collatio.page import Reading
from collatio.text.alignment import distance

# Chosen on InkBench's training pages: see docs/routing.md.
_SAVED = 0.55  # times the geometric mean of the expected CER and the distance from the witness
_UNSEEN = 0.03  # CER that the witness's estimate for itself leaves out, as of lines in the wrong order
_MARGIN = 0.07  # by which a later reading's expected CER must be higher for it to lose

_BROKEN = {"loop", "truncated", "refusal", "omission", "gap", "unreliable", "unreadable"}
_SOUND, _USELESS = 0.1, 0.4  # expected CER
_UNCHECKED_CER, _BROKEN_CER = 0.2, 0.5  # where the ink gives no estimate
_USUAL_LENGTH = 1500  # characters, for a page that nothing could measure


@dataclass(frozen=True)
class Prospect:
    length: int  # characters on the page
    cer: float  # of its present reading
    gain: float  # by how much a better engine should lower that
    fault: str | None  # why the present reading is a failure
    is_mended: bool  # the witness has made good that fault

    @property
    def errors(self) -> float:
        return self.length * self.cer

    @property
    def saving(self) -> float:
        return self.length * self.gain

    def __str__(self) -> str:
        state = self.fault or f"about {self.errors:,.0f} of {self.length:,} characters should be wrong"
        return f"{state}; a better engine should save about {self.saving:,.0f} errors"


def prospect(reading: Reading, witness: Reading | None) -> Prospect:
    fault, cer = fault_of(reading), expected_cer(reading)
    seen = (Evidence.of(witness).amount or 0) if witness else 0
    size = (seen or _USUAL_LENGTH) if fault else max(seen, length(reading.text))
    gain = 1 if reading.error else min(cer, _SAVED * math.sqrt(cer * _apart(reading, witness, size)))
    return Prospect(size, cer, gain, fault, bool(fault) and cer <= _SOUND)


def _apart(reading: Reading, witness: Reading | None, size: int) -> float:
    """The rate of edits from the witness. Where the text is the witness's own, its doubt stands in."""
    if witness is None or reading.key == witness.key:
        return expected_cer(reading)
    filled = sum(flag.end - flag.start for flag in reading.flags if flag.kind == "filled")
    edits = distance(fold(reading.text).text, fold(witness.text).text)
    return (edits + filled * (witness.expected_cer or 0)) / max(1, size)


def expected_cer(reading: Reading) -> float:
    if reading.error:
        return 1
    if reading.expected_cer is None:
        return _BROKEN_CER if _alarm(reading) else _UNCHECKED_CER
    return reading.expected_cer


def comparable_cer(reading: Reading) -> float:
    """On one scale for the witness and the engines that are checked against it."""
    is_own = reading.expected_cer is not None and not reading.checked_by
    return expected_cer(reading) + _UNSEEN * is_own


def fault_of(reading: Reading) -> str | None:
    cer = expected_cer(reading)
    useless = f"about {cer:.0%} of the characters should be wrong" if cer > _USELESS else None
    return reading.error or _alarm(reading) or useless


def is_better(later: Reading, earlier: Reading) -> bool:
    """A later tier is believed, unless it broke down or the ink is clearly against it."""
    if later.error or (later.expected_cer is None and not _alarm(later)):
        return not later.error
    margin = 0 if _alarm(later) and not _alarm(earlier) else _MARGIN
    return comparable_cer(later) < comparable_cer(earlier) + margin


def _alarm(reading: Reading) -> str | None:
    return next((flag.note or flag.kind for flag in reading.flags if flag.kind in _BROKEN), None)
