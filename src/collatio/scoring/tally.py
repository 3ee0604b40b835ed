"""Counts that add up over pages, so that every rate can be pooled."""

from collections import Counter
from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel


def ratio(part: float, whole: float) -> float | None:
    """Undefined, rather than zero or infinite, where there is nothing to divide by."""
    return part / whole if whole else None


class Tally(BaseModel):
    @classmethod
    def total(cls, tallies: Iterable[Self]) -> Self:
        parts = [vars(tally) for tally in tallies]
        sums = vars(cls())
        for name in sums:
            if isinstance(sums[name], Counter):
                for part in parts:
                    sums[name].update(part[name])
            else:
                sums[name] = sum(part[name] for part in parts)
        return cls(**sums)
