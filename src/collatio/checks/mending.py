"""Making good what a reply lacks: from the witness where it can read, else with a marked gap."""

from itertools import groupby

from collatio.checks.evidence import Evidence, sure_length
from collatio.checks.matching import Matching
from collatio.page import Flag
from collatio.text.profiles import GAP

_NEAR = 60  # characters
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
