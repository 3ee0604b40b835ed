"""A page made ready for the writers: its lines in blocks and cells, each with a place."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import groupby

from collatio.formats.xml import writable
from collatio.page import Box, Line, Page, Point, Word, bounds, corners
from collatio.text.geometry import PlacedLine, PlacedWord, laid_out, placed_lines
from collatio.text.letters import direction_of
from collatio.text.placing import words_of

VERSION = version("collatio")

_UNSURE = 0.5  # a word that is more likely wrong than right


@dataclass
class Block:
    """Lines of one region that follow each other."""

    kind: str
    polygon: list[Point]
    lines: list[PlacedLine]

    @property
    def cells(self) -> dict[tuple[int, int], list[PlacedLine]]:
        """By row and column. Empty unless this is a table."""
        cells: dict[tuple[int, int], list[PlacedLine]] = {}
        for placed in self.lines:
            if placed.line.cell:
                cells.setdefault(placed.line.cell, []).append(placed)
        return dict(sorted(cells.items()))

    @property
    def grid(self) -> list[list[list[PlacedLine]]]:
        """The cells in rows of one length, with the empty ones."""
        cells = self.cells
        width = 1 + max((column for _, column in cells), default=0)
        rows = dict.fromkeys(row for row, _ in cells)
        return [[cells.get((row, column), []) for column in range(width)] for row in rows]

    @property
    def table(self) -> list[list[str]]:
        return [[" ".join(each.line.text for each in cell) for cell in row] for row in self.grid]


class Leaf:
    """`image` is the name of the file that the coordinates are of."""

    def __init__(self, page: Page, image: str = "") -> None:
        self.page = laid_out(page.model_copy(update={"text": writable(page.text)}))
        self.image = image
        self.size = self.page.size or (0, 0)
        self.checked = bool(page.correction and page.correction.checked)

    @cached_property
    def lines(self) -> list[PlacedLine]:
        """A table's cells count as lines."""
        return list(self._placed(self._found))

    @cached_property
    def guessed(self) -> set[int]:
        """Where the lines start whose place is only a guess."""
        return {placed.start for placed in self._found if len(placed.line.polygon) < 3}

    @cached_property
    def _found(self) -> list[PlacedLine]:
        return [cell for line in placed_lines(self.page) for cell in self._cells(line)]

    @property
    def gap(self) -> str | None:
        """What stands for the text of a failed page, which must not look blank."""
        return "This page could not be read" if self.page.status == "failed" else None

    @property
    def heading(self) -> str:
        return writable(self.page.label or self.page.name)

    @property
    def title(self) -> str:
        """Of its document."""
        names = [self.page.document.title, self.page.document.shelfmark] if self.page.document else []
        return writable(", ".join(dict.fromkeys(filter(None, names))) or self.page.name)

    @cached_property
    def blocks(self) -> list[Block]:
        def home(placed: PlacedLine) -> tuple[int | None, bool]:
            return placed.line.region, placed.line.cell is not None

        runs = [(key, list(run)) for key, run in groupby(self.lines, home)]
        uses, blocks = Counter(region for (region, _), _ in runs), []
        for (index, is_table), lines in runs:
            region = (
                self.page.regions[index] if index is not None and index < len(self.page.regions) else None
            )
            whole = region and len(region.polygon) > 2 and uses[index] == 1
            polygon = self._within(region.polygon) if region and whole else around(lines)
            blocks.append(Block("table" if is_table else region.kind if region else "text", polygon, lines))
        return blocks

    def is_unclear(self, placed: PlacedWord) -> bool:
        word = placed.word
        if self.checked or word.source == "person":
            return False
        flags = (flag for flag in self.page.flags if flag.kind in ("unsupported", "modernised"))
        return (
            word.check in ("unsupported", "modernised")
            or (word.confidence is not None and word.confidence < _UNSURE)
            or any(flag.start < placed.end and placed.start < flag.end for flag in flags)
        )

    def _cells(self, placed: PlacedLine) -> Iterator[PlacedLine]:
        """A line with tabs between its words is a row of a table. Tabs before them alone are an indent."""
        text = self.page.text
        if "\t" not in text[placed.start : placed.end]:
            yield placed._replace(
                line=placed.line.model_copy(update={"text": text[placed.start : placed.end]})
            )
            return
        row, begin = text.count("\n", 0, placed.start), text.rfind("\n", 0, placed.start) + 1
        for column, run in groupby(placed.words, lambda word: text.count("\t", begin, word.start)):
            words = list(run)
            points = [point for each in words if each.word.box for point in corners(each.word.box)]
            start, end = words[0].start, words[-1].end
            cell = Line(text=text[start:end], cell=(row, column), direction=placed.line.direction)
            cell.polygon = corners(bounds(points)) if points else []
            yield PlacedLine(cell, start, end, words)

    def _placed(self, lines: list[PlacedLine]) -> Iterator[PlacedLine]:
        """Editors drop a line that has no place, so it gets one under the line before."""
        width, height = self.size
        step = min(height // (len(lines) + 1), height // 30)
        last: Box = (0, 0, width, 0)
        region, first_row = None, None
        for placed in lines:
            line = placed.line.model_copy()
            if len(line.polygon) < 3:
                top = min(last[3], height - step)
                line.polygon = corners((last[0], top, last[2], top + step))
                line.region = region if line.region is None and not line.cell else line.region
            line.polygon = self._within(line.polygon)
            last, region = bounds(line.polygon), line.region
            if len(line.baseline) < 2:
                foot = (last[1] + 3 * last[3]) // 4
                line.baseline = [(last[0], foot), (last[2], foot)]
            line.baseline = self._within(line.baseline)
            line.direction = line.direction or direction_of(line.text)
            first_row = (line.cell[0] if first_row is None else first_row) if line.cell else None
            if line.cell and first_row:
                line.cell = max(0, line.cell[0] - first_row), line.cell[1]
            yield PlacedLine(line, placed.start, placed.end, self._boxed(line, placed.words))

    def _boxed(self, line: Line, words: list[PlacedWord]) -> list[PlacedWord]:
        boxes = [each.word.box for each in words]
        if not all(boxes):
            even = words_of(line.model_copy(update={"words": []}))
            boxes = [box or guess.box for box, guess in zip(boxes, even, strict=True)]
        inside = [bounds(self._within(corners(box or (0, 0, 0, 0)))) for box in boxes]
        return [
            each if each.word.box == box else each._replace(word=each.word.model_copy(update={"box": box}))
            for each, box in zip(words, inside, strict=True)
        ]

    def _within(self, points: list[Point]) -> list[Point]:
        width, height = self.size
        return [(max(0, min(x, width or x)), max(0, min(y, height or y))) for x, y in points]


def around(lines: list[PlacedLine]) -> list[Point]:
    return corners(bounds([point for placed in lines for point in placed.line.polygon]))


def box_of(word: Word) -> Box:
    """Every word of a leaf has one."""
    return word.box or (0, 0, 0, 0)


def standing(page: Page) -> str:
    """How far its text can be trusted, in words."""
    if not page.correction:
        return "machine transcription, not checked by a person"
    if page.correction.checked:
        return "transcription checked by a person"
    return "machine transcription with corrections, not fully checked by a person"
