"""Writing the ink check's findings into a reading."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from collatio.checks.comparison import Ink
from collatio.checks.examination import Examination
from collatio.checks.weighing import fingerprint
from collatio.page import Flag, Line, Reading, bounds
from collatio.text.letters import bare

# The guards' own doubts of the same kinds give way to these, which are finer.
KINDS = ("unsupported", "unmatched", "modernised", "unchecked")
LONGEST = 200_000  # characters of a text; a broadsheet has 50,000
_DOUBTS = ("unsupported", "modernised")
_NOTES = {
    "unsupported": "words that the ink does not bear out",
    "modernised": "spellings that are not the page's",
    "unchecked": "not checked where the witness cannot read the ink",
}
_MANY_EXPANSIONS = 10
_STRETCH = 2  # words
_QUOTED = 120  # characters
_REVISION = 2  # raise when a change to the code alters the verdicts


def version() -> str:
    return f"{_REVISION} {fingerprint()}"


def check(reading: Reading, witness: Reading) -> Reading:
    """A copy of the reading with its words placed and judged, its flags, and its expected CER."""
    kept = [flag for flag in reading.flags if flag.kind not in KINDS]
    if len(reading.text) > LONGEST:
        flag = Flag(kind="unchecked", note=f"not checked: the text has over {LONGEST:,} characters")
        return reading.model_copy(update={"flags": [*kept, flag]})
    found = Examination(reading.text, Ink(witness), kept)
    lines = found.ink.sheet.lay_out(reading.text, found.all_spans())
    checked = reading.model_copy(
        update={"flags": [*kept, *_flags(found)], "expected_cer": found.expected_cer}
    )
    if found.expected_cer is None and not reading.checked_by:
        checked.expected_cer = reading.expected_cer
    if (own := _own_lines(reading, lines, witness)) is not None:
        lines = own
    elif found.placed.any():
        checked.regions, checked.size, checked.rotation = witness.regions, witness.size, witness.rotation
    checked.lines = lines
    if found.is_read:
        checked.script = reading.script or witness.script
        checked.language, checked.writing = reading.language or witness.language, witness.writing
    _mark(lines, found)
    return checked


def on_bare_paper(checked: Reading) -> Reading:
    """The verdict on a text for a leaf that bears no ink."""
    for word in (word for line in checked.lines for word in line.words if word.check):
        word.check, word.confidence = "unsupported", 0
    flag = Flag(kind="unsupported", end=len(checked.text), note="the leaf bears no ink")
    checked.flags, checked.expected_cer = [flag, *(f for f in checked.flags if f.kind not in KINDS)], 1
    return checked


def _own_lines(reading: Reading, placed: list[Line], witness: Reading) -> list[Line] | None:
    """An engine that found its own lines keeps them."""
    own = [line for line in reading.lines if line.text.strip()]
    if not own or not all(line.polygon for line in own) or reading.checked_by:
        return None
    if [line.text.split() for line in own] != [line.text.split() for line in placed]:
        return None
    lines = []
    for line, found in zip(own, placed, strict=True):
        has_words = [word.text for word in line.words] == line.text.split()
        for at, word in enumerate(found.words):
            if has_words and line.words[at].box:
                word.box = line.words[at].box
            elif reading.rotation != witness.rotation:
                word.box = None
        lines.append(line.model_copy(update={"words": found.words}))
    return lines


def _mark(lines: list[Line], found: Examination) -> None:
    words = (word for line in lines for word in line.words if bare(word.text))
    for at, (word, verdict) in enumerate(zip(words, found.verdicts, strict=True)):
        word.check = verdict
        if verdict != "unchecked":
            word.confidence = round(1 - float(found.doubt[at]), 3)
        if verdict in _DOUBTS and found.placed[at]:
            word.variants = {found.ink.witness.engine or "witness": found.reads(at)}
    for line in lines:
        sure = [word.confidence for word in line.words if word.confidence is not None]
        if line.confidence is None and 2 * len(sure) > len(line.words):
            line.confidence = round(sum(sure) / len(sure), 3)


def _flags(found: Examination) -> Iterator[Flag]:
    kinds: list[str] = list(found.verdicts)
    expansions = [at for at in np.flatnonzero(found.expanded) if kinds[at] == "modernised"]
    if len(expansions) > _MANY_EXPANSIONS:  # a habit of the text's, which one flag tells as well as many
        start, end = found.offsets[expansions[0]]
        yield Flag(kind="modernised", start=start, end=end, note="abbreviations are written out throughout")
        for at in expansions:
            kinds[at] = ""
    for kind, group in groupby(range(len(kinds)), kinds.__getitem__):
        if kind in _DOUBTS:
            yield _over(found, list(group), kind)
    for run in found.omitted:
        yield _omission(found, run)
    # A stretch that the witness cannot read gets one flag, however long it is.
    for is_legible, group in groupby(range(len(kinds)), (found.legible | found.filled).__getitem__):
        run = [at for at in group if kinds[at] == "unchecked"]
        if not is_legible and len(run) >= min(_STRETCH, len(kinds)):
            yield _over(found, run, "unchecked")


def _over(found: Examination, run: list[int], kind: str) -> Flag:
    return Flag(kind=kind, start=found.offsets[run[0]][0], end=found.offsets[run[-1]][1], note=_NOTES[kind])


def _omission(found: Examination, run: list[int]) -> Flag:
    words = [found.ink.sheet.words[at] for at in run]
    before = next((at for at in found.claimed[: run[0]][::-1] if at >= 0), None)
    place = 0 if before is None else found.offsets[before][1]
    quoted = " ".join(word.text for word in words)
    quoted = quoted if len(quoted) <= _QUOTED else f"{quoted[:_QUOTED]}…"
    points = [point for word in words if word.box for point in (word.box[:2], word.box[2:])]
    note = f"the witness also reads: {quoted}"
    return Flag(kind="unmatched", start=place, end=place, note=note, box=bounds(points) if points else None)
