"""Where on the page each part of its current text stands."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from collatio.page import Box, Line, Page, Reading, Word
from collatio.text.placing import WORD, place, words_of


class PlacedWord(NamedTuple):
    word: Word
    start: int
    end: int


class PlacedLine(NamedTuple):
    line: Line
    start: int
    end: int
    words: list[PlacedWord]


def has_places(page: Page) -> bool:
    readings = page.lines, *(reading.lines for reading in page.readings)
    return any(line.polygon for lines in readings for line in lines)


def laid_out(page: Page) -> Page:
    """The page with lines that spell its text. Where its own have no places, another reading lends them."""
    own = Reading(lines=page.lines, regions=page.regions, size=page.size, rotation=page.rotation)
    placed = (each for each in (own, *reversed(page.readings)) if any(line.polygon for line in each.lines))
    lender = next(placed, own)
    lines = [line for line in lender.lines if line.text.strip()]
    if lender is not own or " ".join(line.text for line in lines).split() != page.text.split():
        lines = place(page.text, lines)
    frame = {"size": lender.size or page.size, "rotation": lender.rotation}
    return page.model_copy(update={"lines": lines, "regions": lender.regions, **frame})


def placed_lines(page: Page) -> Iterator[PlacedLine]:
    """Of a page that is `laid_out`. There is a word for each run between white space."""
    runs = WORD.finditer(page.text)
    for line in page.lines:
        words = line.words
        if [word.text for word in words] != line.text.split():
            words = place(line.text, [line])[0].words if words else words_of(line)
        found = [PlacedWord(word, *run.span()) for word, run in zip(words, runs, strict=False)]
        yield PlacedLine(line, found[0].start, found[-1].end, found)


def boxes(lines: Sequence[PlacedLine], start: int, end: int) -> list[Box]:
    """Of the words that a span of the text touches."""
    words = (word for line in lines if line.start < end and start < line.end for word in line.words)
    return [each.word.box for each in words if each.word.box and each.start < end and start < each.end]


def line_number(text: str, offset: int) -> int:
    """From 1, among the text's lines that are not empty."""
    return 1 + sum(bool(line.strip()) for line in text[:offset].split("\n")[:-1])
