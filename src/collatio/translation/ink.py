"""Where on the page a passage stands, how well it was read there, and what the ink bears out."""

import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

import numpy as np

from collatio.checks.marking import check
from collatio.engines.models.cutting import Cut
from collatio.engines.models.showing import Images
from collatio.page import Line, Page, Reading
from collatio.text.placing import place, words_of
from collatio.translation.passages import Passage, Piece

_WRITTEN = re.compile(r"[^\n]*\S[^\n]*")
_turn = threading.Lock()


@dataclass(frozen=True)
class _Held:
    """A page as a cache's key. While it is held, no other can take its id."""

    id: int
    page: Page = field(compare=False)


@lru_cache(maxsize=16)  # placing a corrected text is slow, and each of its passages asks
def _laid_out(held: _Held) -> list[tuple[int, Line]]:
    """Each line of the page's text with its offset, and its outline if any reading found one."""
    page = held.page
    written, lines = list(_WRITTEN.finditer(page.text)), [line for line in page.lines if line.text.strip()]
    is_current = [line.text for line in lines] == [row[0] for row in written]
    if not (is_current and any(line.polygon for line in lines)):
        known = [lines, *(each.lines for each in page.readings[::-1] if each.rotation == page.rotation)]
        lines = place(page.text, next((each for each in known if any(line.polygon for line in each)), []))
    return [(row.start(), line) for row, line in zip(written, lines, strict=True)]


def lines_of(piece: Piece) -> Iterator[tuple[Line, bool]]:
    """The piece's lines, with their outlines cut to its words, and whether each is whole."""
    with _turn:
        laid_out = _laid_out(_Held(id(piece.page), piece.page))
    for at, line in laid_out:
        if at >= piece.end or at + len(line.text) <= piece.start:
            continue
        inside = [piece.start < at + word.end() <= piece.end for word in re.finditer(r"\S+", line.text)]
        words = words_of(line)
        boxes = [word.box for word, within in zip(words, inside, strict=False) if within and word.box]
        if all(inside) or len(words) != len(inside) or not boxes:
            yield line, True
        else:
            left, right = min(box[0] for box in boxes), max(box[2] for box in boxes)
            outline = [(min(max(x, left), right), y) for x, y in line.polygon]
            yield line.model_copy(update={"polygon": outline}), False


def picture(passage: Passage, images: Images) -> tuple[Cut, bool]:
    """The passage's own lines, or else its whole page; and whether the image holds the passage alone."""
    page = passage.pieces[0].page
    if passage.text == page.text.strip():
        return images.page(page), True
    parts: list[tuple[Page, list[Line]]] = []
    placed = 0
    for piece in passage.pieces:
        lines = [(line, whole) for line, whole in lines_of(piece) if len(line.polygon) > 2]
        placed += sum(len(line.text) for line, _ in lines)
        # A block is cut out by its hull, which would take in the rest of a line that is only begun.
        for _, block in groupby(lines, lambda each: (each[0].region, each[1] or id(each))):
            parts.append((piece.page, [line for line, _ in block]))
    if 2 * placed < len(passage.text) or not parts:
        return images.page(page), False
    return images.stacked(parts), True


def expected_cer(passage: Passage) -> float | None:
    """The witness's estimate for the page, shared out by its confidence in each line."""
    rates = []
    for piece in passage.pieces:
        page = piece.page
        rate = 0 if page.correction and page.correction.checked else page.expected_cer
        if rate is None:
            return None
        here, overall = _doubt([line for line, _ in lines_of(piece)]), _doubt(page.lines)
        rates.append(rate * here / overall if here is not None and overall else rate)
    return float(np.average(rates, weights=[piece.end - piece.start + 1 for piece in passage.pieces]))


def strays(piece: Piece, read: Sequence[str], mended: Sequence[str]) -> list[bool]:
    """For each line, whether the ink bears out fewer of its words as mended than as read."""
    witness = next((reading for reading in piece.page.readings if reading.ink), None)
    if witness is None or read == mended:
        return [False] * len(read)
    before, after = (
        [
            sum(word.check == "unsupported" for word in line.words)
            for line in check(Reading(text="\n".join(lines)), witness).lines
        ]
        for lines in (read, mended)
    )
    return [new > old for old, new in zip(before, after, strict=True)]


def _doubt(lines: list[Line]) -> float | None:
    rated = [(1 - line.confidence, len(line.text)) for line in lines if line.confidence is not None]
    length = sum(size for _, size in rated)
    return sum(doubt * size for doubt, size in rated) / length if length else None
