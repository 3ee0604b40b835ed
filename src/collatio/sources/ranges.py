"""The value of --pages."""

import math
import re
from dataclasses import dataclass

from collatio.errors import UsageError

PART = re.compile(r"\s*(\d{1,9})?\s*(?:([-–])\s*(\d{1,9})?\s*)?")


@dataclass(frozen=True)
class PageRanges:
    spans: tuple[tuple[int, float], ...] = ((1, math.inf),)

    def __contains__(self, number: int) -> bool:
        return any(first <= number <= last for first, last in self.spans)

    @property
    def last(self) -> float:
        return max(last for _, last in self.spans)


def parse_ranges(text: str | None) -> PageRanges:
    if text is None:
        return PageRanges()
    spans = []
    for part in text.split(","):
        found = PART.fullmatch(part)
        if not found or not (found[1] or found[3]):
            raise UsageError(f"--pages {text!r}: give page numbers or ranges, such as 3, 10-20 or 1,4,7-")
        first = int(found[1] or 1)
        last = int(found[3]) if found[3] else math.inf if found[2] else first
        if first < 1 or last < 1:
            raise UsageError(f"--pages {text!r}: pages count from 1")
        if last < first:
            raise UsageError(f"--pages {text!r}: the range {part.strip()} runs backwards")
        spans.append((first, last))
    return PageRanges(tuple(spans))
