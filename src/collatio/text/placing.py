"""Giving any text its places on the page, from another reading's lines. No image is needed."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from collatio.page import Box, Line, Word, bounds, corners
from collatio.text.alignment import Span
from collatio.text.letters import bare
from collatio.text.pairing import pair

WORD = re.compile(r"\S+")
_WHOLE = 0.8  # a text line with this share of a line's letters, and no more, takes its outline


def place(text: str, lines: Sequence[Line]) -> list[Line]:
    """One line for each of the text's that is not empty, with a word for each run between white space.

    A word that is not found in `lines` has no box, and a line of such words has no polygon.
    """
    sheet = Sheet(lines)
    return sheet.lay_out(text, pair([bare(word) for word in text.split()], sheet.letters))


class Sheet:
    """Lines as one string of bare letters, with the way back to their words."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.words: list[Word] = []  # those with letters
        self.rows: list[int] = []  # the line of each
        self.spans: list[Span] = []  # and its letters
        self._signs: dict[tuple[int, str], Box | None] = {}  # dashes and the like, by the word before
        pieces, at = [], 0
        for row, line in enumerate(lines):
            for word in words_of(line):
                if not (letters := bare(word.text)):
                    self._signs.setdefault((len(self.words) - 1, word.text), word.box)
                    continue
                pieces.append((" " if self.rows[-1:] == [row] else "\n") + letters)
                self.words.append(word)
                self.rows.append(row)
                self.spans.append((at, at + len(letters)))
                at += len(letters) + 1
        self.letters = "".join(pieces)[1:]
        self._starts = [start for start, _ in self.spans]
        self._sizes = Counter[int]()
        for row, (start, end) in zip(self.rows, self.spans, strict=True):
            self._sizes[row] += end - start

    def touched(self, span: Span) -> range:
        """The words that a span of the letters reaches into."""
        return range(bisect_right(self._starts, span[0]) - 1, bisect_right(self._starts, span[1] - 1))

    def lay_out(self, text: str, spans: Sequence[Span | None]) -> list[Line]:
        """`spans` holds, for each word of the text, its place in the letters."""
        laid, places, latest = [], iter(spans), -1
        for written in filter(str.strip, text.split("\n")):
            words, shares = [], Counter[int]()
            for word in written.split():
                box = self._signs.get((latest, word))
                if span := next(places):
                    touched = self.touched(span)
                    # A word that was broken across two lines stands where most of it does.
                    parts = [list(part) for _, part in groupby(touched, self.rows.__getitem__)]
                    part = max(parts, key=lambda part: self.spans[part[-1]][1] - self.spans[part[0]][0])
                    box, latest = _around([self._box(at, span) for at in part]), touched[-1]
                    shares[self.rows[part[0]]] += span[1] - span[0]
                words.append(Word(text=word, box=box))
            laid.append(self._line(written, words, shares))
        return laid

    def _box(self, at: int, span: Span) -> Box | None:
        (start, end), box = self.spans[at], self.words[at].box
        if box is None or (span[0] <= start and end <= span[1]):
            return box
        backwards = self.lines[self.rows[at]].direction == "rtl"
        return _part(box, max(0, span[0] - start), min(end, span[1]) - start, end - start, backwards)

    def _line(self, text: str, words: list[Word], shares: Counter[int]) -> Line:
        if not shares:
            return Line(text=text, words=words)
        row, share = shares.most_common(1)[0]
        home = self.lines[row]
        line = home.model_copy(update={"text": text, "words": words, "confidence": None})
        if share < _WHOLE * max(self._sizes[row], shares.total()):
            box = _around([word.box for word in words])
            line.polygon, line.baseline = corners(box) if box else [], []
        return line


def words_of(line: Line) -> list[Word]:
    """Its own words or, if it has none, its text spread evenly over its outline."""
    if line.words:
        return line.words
    box, backwards = bounds(line.polygon) if line.polygon else None, line.direction == "rtl"
    return [
        Word(text=word[0], box=box and _part(box, word.start(), word.end(), len(line.text), backwards))
        for word in WORD.finditer(line.text)
    ]


def _part(box: Box, start: int, end: int, size: int, backwards: bool) -> Box:
    left, top, right, bottom = box
    start, end = (size - end, size - start) if backwards else (start, end)
    return left + (right - left) * start // size, top, left + (right - left) * end // size, bottom


def _around(boxes: list[Box | None]) -> Box | None:
    points = [point for box in boxes if box for point in (box[:2], box[2:])]
    return bounds(points) if points else None
