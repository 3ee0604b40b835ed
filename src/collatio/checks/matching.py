"""Finding the witness's lines in another reading, in whatever order that has them."""

import re
from dataclasses import dataclass

from rapidfuzz import fuzz

from collatio.checks.evidence import Evidence
from collatio.checks.folding import fold
from collatio.text.alignment import Span

# The best matches are taken first, so that a missing line cannot claim the place of a similar one.
_LIKENESS = (100, 85, 65)
_PIECE = 15  # characters
_TAKEN = "\0"
_FREE = re.compile(rf"[^{_TAKEN} ][^{_TAKEN}]*")


@dataclass(frozen=True)
class Matching:
    places: list[Span | None]  # for each of the witness's lines, where the text has it
    unclaimed: list[Span]  # what the text has besides


def match(text: str, evidence: Evidence) -> Matching:
    folded = fold(text)
    free = folded.text
    needles = [fold(line.text).text for line in evidence.lines]
    places: list[Span | None] = [None] * len(needles)

    def claim(span: Span) -> Span:
        nonlocal free
        free = free[: span[0]] + _TAKEN * (span[1] - span[0]) + free[span[1] :]
        return folded.original(*span)

    for likeness in _LIKENESS:
        for at in sorted(range(len(needles)), key=lambda at: -len(needles[at])):
            if not places[at] and (span := _find(needles[at], free, likeness)):
                places[at] = claim(span)
    # The witness may have joined lines across two columns, which the text then has far apart.
    for at, needle in enumerate(needles):
        if not places[at] and len(needle) >= 3 * _PIECE:
            pieces = [needle[start : start + _PIECE] for start in range(0, len(needle) - _PIECE + 1, _PIECE)]
            spans = list(filter(None, (_find(piece, free, _LIKENESS[1]) for piece in pieces)))
            if 2 * len(spans) >= len(pieces):
                places[at] = [claim(span) for span in spans][-1]
    return Matching(places, [folded.original(*run.span()) for run in _FREE.finditer(free)])


def _find(needle: str, text: str, likeness: int) -> Span | None:
    if not needle or len(text) < 0.6 * len(needle):
        return None
    if likeness == 100:
        # A page number or a catchword must not claim part of a longer word.
        at = text.find(needle) if len(needle) > 12 else f" {text} ".replace(_TAKEN, " ").find(f" {needle} ")
        return (at, at + len(needle)) if at >= 0 else None
    found = fuzz.partial_ratio_alignment(needle, text, score_cutoff=likeness)
    return (found.dest_start, found.dest_end) if found and found.dest_end > found.dest_start else None
