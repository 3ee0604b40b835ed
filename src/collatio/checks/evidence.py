"""What the witness can tell about a page, or a part of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from collatio.checks.folding import fold, length
from collatio.page import Line, Reading
from collatio.reader.scripts import UNKNOWN_SIGN

_LEGIBLE = 0.85  # confidence of a line that the witness vouches for
_LETTERS_PER_SQUARE = 1.6  # along a line, in a length equal to its height; print has 2.2


@dataclass(frozen=True)
class Evidence:
    lines: tuple[Line, ...] = ()  # none, where the witness cannot read the ink
    amount: int | None = None  # characters of writing seen, read or not; None without a witness

    @staticmethod
    def of(witness: Reading, lines: Sequence[Line] | None = None) -> "Evidence":
        """From all the witness's lines, or those given."""
        lines = witness.lines if lines is None else lines
        text = " ".join(line.text for line in lines)
        read = length(text) + text.count(UNKNOWN_SIGN)
        if can_read(witness):
            return Evidence(tuple(lines), read)
        # The length of the lines says how much is written in any script.
        return Evidence((), max(read, round(_LETTERS_PER_SQUARE * sum(map(_squares, lines)))))

    @cached_property
    def folded(self) -> str:
        return " ".join(fold(line.text).text for line in self.lines)


def can_read(witness: Reading) -> bool:
    return bool(witness.lines) and not any(f.kind in ("unreliable", "unreadable") for f in witness.flags)


def sure_length(lines: Sequence[Line]) -> int:
    """How many characters of these lines are surely on the page."""
    return sum(length(line.text) + 1 for line in lines if _is_sure(line))


def _is_sure(line: Line) -> bool:
    return line.confidence is None or line.confidence >= _LEGIBLE


def _squares(line: Line) -> float:
    if len(line.polygon) < 3 or len(line.baseline) < 2:
        return 0
    run = cv2.arcLength(np.array(line.baseline, np.int32), closed=False)
    return run**2 / max(1, cv2.contourArea(np.array(line.polygon, np.int32)))
