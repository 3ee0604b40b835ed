"""How many errors a page is expected to have, and how many another engine should save."""

from dataclasses import dataclass

from collatio.checks import Evidence
from collatio.checks.folding import length
from collatio.page import Reading

_BROKEN = {"loop", "truncated", "refusal", "gap", "unreliable", "unreadable"}
_UNKNOWN_CER = 0.1
_USUAL_LENGTH = 1500  # characters, for a page that nothing could measure
_MARGIN = 0.05


@dataclass(frozen=True)
class Prospect:
    length: int  # characters on the page
    cer: float  # of its present reading
    gain: float  # by how much a better engine should lower that
    fault: str | None  # why the present reading is a failure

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
    fault = fault_of(reading)
    seen = (Evidence.of(witness).amount or 0) if witness else 0
    size = seen or length(reading.text) or (_USUAL_LENGTH if fault else 0)
    cer = expected_cer(reading)
    return Prospect(size, cer, 0.5 * cer, fault)


def fault_of(reading: Reading) -> str | None:
    faults = (flag.note or flag.kind for flag in reading.flags if flag.kind in _BROKEN)
    return reading.error or next(faults, None)


def is_better(later: Reading, earlier: Reading) -> bool:
    """A later tier is believed, unless it failed or the ink is clearly against it."""
    return not later.error and expected_cer(later) <= expected_cer(earlier) + _MARGIN


def expected_cer(reading: Reading) -> float:
    if reading.error:
        return 1
    if reading.expected_cer is None:
        return 0.5 if fault_of(reading) else _UNKNOWN_CER
    return reading.expected_cer
