"""Making good what a reply lacks: from the witness where it can read, else with a marked gap."""

from bisect import bisect_left
from itertools import groupby, pairwise
from statistics import median_low

from collatio.checks.evidence import Evidence, sure_length
from collatio.checks.matching import Matching
from collatio.page import Flag
from collatio.text.profiles import GAP

_NEAR = 60  # characters
_STEP = 4  # lines
_JUMPS = 0.1  # share of the lines
_ANCHOR = 12  # shorter lines are found in the wrong place too often to go by


def fill(text: str, matching: Matching, evidence: Evidence) -> tuple[str, list[Flag]]:
    """Put each run of the witness's missing lines after the line that it follows."""
    insertions: list[tuple[int, str]] = []
    after = 0
    for found, run in groupby(zip(evidence.lines, matching.places, strict=True), lambda pair: bool(pair[1])):
        lines, places = zip(*run, strict=True)
        if found:
            after = next((end for start, end in reversed(places) if end - start > _ANCHOR), after)
        elif sure_length(lines) > _ANCHOR or lines[-1] is evidence.lines[-1] or not text:
            insertions.append((_line_end(text, after), "\n".join(line.text for line in lines)))
    return _insert(text, insertions, "filled", "read by the witness, not by the model")


def in_page_order(text: str, matching: Matching) -> str:
    """Sort the text's lines as the witness has them: a model often loses its way among columns."""
    anchors = sorted(
        (at[0], rank) for rank, at in enumerate(matching.places) if at and at[1] - at[0] > _ANCHOR
    )
    jumps = sum(not 0 < after - before <= _STEP for (_, before), (_, after) in pairwise(anchors))
    if jumps > max(2, _JUMPS * len(anchors)):
        return text  # whole passages move in a few jumps; many mean that the witness mistook the layout
    ranked, rank, start = [], -1, 0
    for line in text.split("\n"):
        first, last = (bisect_left(anchors, (at, 0)) for at in (start, start + len(line)))
        # A line that the witness does not have stays behind the one before it.
        rank = median_low(rank for _, rank in anchors[first:last]) if last > first else rank
        ranked.append((rank, line))
        start += len(line) + 1
    return "\n".join(line for _, line in sorted(ranked, key=lambda pair: pair[0])).strip()


def mark_gap(text: str, at: int) -> tuple[str, list[Flag]]:
    return _insert(text, [(at, GAP)], "gap", "text is missing, and the witness cannot read it")


def _line_end(text: str, at: int) -> int:
    """The end of the line, or of the word where the model has joined lines into paragraphs."""
    for mark in "\n " if at else "":
        if 0 <= (end := f"{text}\n".find(mark, at)) < at + _NEAR:
            return end
    return at


def _insert(text: str, insertions: list[tuple[int, str]], kind: str, note: str) -> tuple[str, list[Flag]]:
    mended, flags, done = "", [], 0
    for at, words in sorted(insertions, key=lambda insertion: insertion[0]):
        mended += text[done:at]
        mended += "\n" if mended and not mended.endswith("\n") else ""
        flags.append(Flag(kind=kind, start=len(mended), end=len(mended) + len(words), note=note))
        mended += words + ("\n" if text[at : at + 1].strip("\n") else "")
        done = at
    return mended + text[done:], flags
