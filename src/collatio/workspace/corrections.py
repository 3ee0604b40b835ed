"""What a person's correction keeps of the reading that it began from: places, and doubts not yet settled."""

import itertools
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from collatio.page import Correction, Flag, Line, Page, Reading, Word
from collatio.text.alignment import Span, align, distance
from collatio.text.geometry import laid_out
from collatio.text.placing import WORD, place, words_of

PERSON = "person"  # the source of a word that someone typed or accepted


def apply(page: Page, correction: Correction, readings: Sequence[Reading]) -> None:
    """Show the correction in place of the engine's text. Whoever gives it lines sets the page's frame too."""
    begun = _basis(correction, readings)
    page.text, page.lines, page.regions = correction.text, correction.lines, correction.regions
    if not correction.lines:
        lender = shown_as(page, begun)
        page.lines, page.regions = carry(correction.text, lender.lines), lender.regions
        page.size, page.rotation = lender.size, lender.rotation
    page.flags = [] if correction.checked else _open_flags(begun, page.text, page.lines)
    page.expected_cer = None if correction.checked else _open_error(begun, page.lines)


def shown_as(page: Page, reading: Reading) -> Page:
    """The page as it would be with this reading for its text, and with places borrowed if it has none."""
    parts = ("text", "lines", "regions", "flags", "size", "rotation")
    return laid_out(page.model_copy(update={part: getattr(reading, part) for part in parts}))


def carry(text: str, lines: list[Line]) -> list[Line]:
    """Lines for a text that was edited without them. Words left alone keep their boxes and their doubts."""
    old, placed = _words(lines), place(text, lines)
    kept = _kept([word.text for word in old], text.split())
    same, count = {after: old[before] for before, after in kept.items()}, itertools.count()
    for line in placed:
        line.words = [
            same.get(next(count)) or Word(text=w.text, box=w.box, source=PERSON) for w in line.words
        ]
    return placed


def word_spans(text: str) -> list[Span]:
    return [word.span() for word in WORD.finditer(text)]


def covered(flag: Flag, spans: list[Span]) -> range:
    """The words that a flag is about: for a gap the word before it, and for one without a span, all."""
    if flag.end == 0:
        return range(len(spans))
    stop = bisect_left(spans, flag.end, key=lambda span: span[0])
    if flag.start == flag.end:
        return range(max(stop - 1, 0), stop)
    return range(bisect_right(spans, flag.start, key=lambda span: span[1]), stop)


def _open_flags(reading: Reading, text: str, lines: list[Line]) -> list[Flag]:
    """The reading's flags, moved to `text`. Each stays until a person has settled most of its words."""
    if not reading.flags:
        return []
    old, new, words = word_spans(reading.text), word_spans(text), _words(lines)
    kept = _kept(reading.text.split(), text.split())
    if len(words) == len(new):
        kept = {before: after for before, after in kept.items() if words[after].source != PERSON}
    flags = []
    for flag in reading.flags:
        about = covered(flag, old)
        left = [kept[word] for word in about if word in kept]
        if 2 * len(left) <= len(about):
            continue
        start, end = new[left[0]][0], new[left[-1]][1]
        if flag.end == 0:
            flags.append(flag)
        elif flag.start < flag.end:
            flags.append(flag.model_copy(update={"start": start, "end": end}))
        elif len(new) - left[0] <= len(old) - about[0] or kept.get(about[0] + 1) == left[0] + 1:
            flags.append(flag.model_copy(update={"start": end, "end": end}))  # nothing has filled the gap
    return flags


def _open_error(reading: Reading, lines: list[Line]) -> float | None:
    """The reading's expected error, less the share of its doubt that a person has settled."""
    if reading.expected_cer is None:
        return None

    def doubt(words: list[Word]) -> float:
        unsettled = (word for word in words if word.source != PERSON)
        return sum(len(word.text) * (1 - (word.confidence or 0)) for word in unsettled)

    whole = doubt(_words(reading.lines)) or len("".join(reading.text.split()))
    return round(reading.expected_cer * min(1, doubt(_words(lines)) / whole), 3) if whole else None


def _basis(correction: Correction, readings: Sequence[Reading]) -> Reading:
    """The reading that was edited. An engine has several once its settings or the image have changed."""
    same = [reading for reading in readings if reading.engine == correction.began_from]
    if len(same) > 1:
        return min(same, key=lambda reading: distance(reading.text, correction.text))
    return same[0] if same else Reading()


def _words(lines: list[Line]) -> list[Word]:
    return [word for line in lines for word in words_of(line)]


def _kept(old: list[str], new: list[str]) -> dict[int, int]:
    """Where each word that is unchanged now stands."""
    return {
        before: block.reading.start + before - block.gold.start
        for block in align(old, new)
        if block.same
        for before in range(block.gold.start, block.gold.stop)
    }
