"""What the editor shows beside each word: why it is in doubt, and what each engine read there."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from collatio.page import Flag, Line, Page, Reading, Word
from collatio.reviewing.drafts import Draft
from collatio.text.letters import bare
from collatio.text.pairing import pair
from collatio.text.placing import Sheet
from collatio.workspace.corrections import PERSON, covered, word_spans

_SURE = 0.7  # a word that is less likely than this to be right is in doubt
_GAPS = ("omission", "unmatched")
_NOTES = {
    "unsupported": "The ink does not bear this word out",
    "modernised": "The spelling seems to have been modernised",
}


def annotated(draft: Draft, page: Page) -> dict[str, Any]:
    """The draft of `page` for the editor, in which each word has its `doubt` and `readings`."""
    shown = draft.model_dump(exclude_none=True)
    words = [word for row in draft.rows for word in row.words]
    spans = word_spans(page.text)
    flags = {at: flag for flag in page.flags if not is_general(flag, page) for at in covered(flag, spans)}
    latest = {reading.engine: reading for reading in page.readings if reading.finish != "error"}
    texts = [word.text for word in words]
    others = {engine: list(_counterparts(texts, reading)) for engine, reading in latest.items()}
    for at, entry in enumerate(word for row in shown["rows"] for word in row["words"]):
        entry["doubt"] = _doubt(words[at], flags.get(at))
        found = {engine: theirs[at] for engine, theirs in others.items() if theirs[at]}
        entry["readings"] = found | words[at].variants
    return shown


def is_general(flag: Flag, page: Page) -> bool:
    """Whether a flag is about the page as a whole, so that marking its words would say nothing."""
    return flag.end == 0 or flag.end - flag.start > max(100, len(page.text) / 2)


def _doubt(word: Word, flag: Flag | None) -> dict[str, object] | None:
    if word.source == PERSON:
        return None
    if flag and flag.kind in _GAPS:
        return {
            "kind": "gap",
            "note": f"Text may be missing next to this word. {sentence(flag.note)}",
            "box": flag.box,
        }
    if word.check in _NOTES:
        return {"kind": "unsupported", "note": _NOTES[word.check]}
    if flag:
        kind = "unsupported" if flag.kind in _NOTES else "unsure"
        return {"kind": kind, "note": sentence(flag.note) or _NOTES.get(flag.kind, f"Flagged: {flag.kind}")}
    if word.confidence is not None and word.confidence < _SURE:
        return {"kind": "unsure", "note": f"Uncertain: {word.confidence:.0%} likely to be right"}
    if word.variants and word.check != "supported":
        return {"kind": "unsure", "note": "The engines disagree"}
    return None


def sentence(note: str) -> str:
    return note[:1].upper() + note[1:]


def _counterparts(words: list[str], reading: Reading) -> Iterator[str]:
    """The reading's text at each word, or "" where it is not found."""
    if reading.text.split() == words:
        yield from words
        return
    sheet = Sheet([Line(text=line) for line in reading.text.split("\n")])
    for span in pair([bare(word) for word in words], sheet.letters):
        touched = sheet.touched(span) if span else ()
        yield " ".join(_part(sheet.words[at].text, sheet.spans[at], span) for at in touched if span)


def _part(word: str, letters: tuple[int, int], wanted: tuple[int, int]) -> str:
    """Engines divide words differently, so one of theirs may be shared between two of ours."""
    if wanted[0] <= letters[0] and letters[1] <= wanted[1]:
        return word
    ends = accumulate(len(bare(sign)) for sign in word)  # a mark goes with the letter before it
    start, end = (offset - letters[0] for offset in wanted)
    return "".join(sign for sign, at in zip(word, ends, strict=True) if start < max(at, 1) <= end)
