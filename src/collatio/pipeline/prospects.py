"""How many errors a page is expected to have, and how many another engine should save."""

from dataclasses import dataclass

from collatio.checks import Evidence
from collatio.checks.folding import length
from collatio.page import Reading

# Chosen on InkBench's training pages: see docs/routing.md.
_MENDED = 0.8  # the share of a bad page's errors that a better engine saves
_SHARED = 0.03  # this much of a checked reading's CER is of a kind that every engine has
_MARGIN = 0.15  # by which a later reading's expected CER must be higher for it to lose

_BROKEN = {"loop", "truncated", "refusal", "omission", "gap", "unreliable", "unreadable"}
_SOUND, _USELESS = 0.1, 0.4  # expected CER, below and above which flags make no difference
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
    # A long page that is nearly right has many errors, but a second engine would make most of them too.
    own = cer / (cer + _SHARED) if reading.checked_by and not fault else 1
    return Prospect(size, cer, _MENDED * cer * own, fault, bool(fault) and cer <= _SOUND)


def expected_cer(reading: Reading) -> float:
    if reading.error:
        return 1
    if reading.expected_cer is None:
        return _BROKEN_CER if _alarm(reading) else _UNCHECKED_CER
    return reading.expected_cer


def comparable_cer(reading: Reading) -> float:
    """The witness's estimate for itself leaves out what it cannot see, such as a wrong order of lines."""
    is_own = reading.expected_cer is not None and not reading.checked_by
    return expected_cer(reading) + _SHARED * is_own


def fault_of(reading: Reading) -> str | None:
    cer = expected_cer(reading)
    useless = f"about {cer:.0%} of the characters should be wrong" if cer > _USELESS else None
    return reading.error or _alarm(reading) or useless


def is_better(later: Reading, earlier: Reading) -> bool:
    """A later tier is believed, unless it broke down or the ink is clearly against it."""
    if later.error or (later.expected_cer is None and not _alarm(later)):
        return not later.error
    margin = 0 if _alarm(later) and not _alarm(earlier) else _MARGIN
    return expected_cer(later) < expected_cer(earlier) + margin


def _alarm(reading: Reading) -> str | None:
    return next((flag.note or flag.kind for flag in reading.flags if flag.kind in _BROKEN), None)
