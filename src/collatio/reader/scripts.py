"""The scripts that the reader knows. Each has a line model of its own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Script:
    name: str
    code: str  # ISO 15924
    right_to_left: bool
    stretch: float  # strips are widened so that the model has a step for every character


LATIN = Script("latin", "Latn", right_to_left=False, stretch=1)
ARABIC = Script("arabic", "Arab", right_to_left=True, stretch=1.3)
SCRIPTS = (LATIN, ARABIC)
