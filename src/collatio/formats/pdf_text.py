"""A page's text as an invisible layer that viewers search, select and copy in reading order."""

import io
import math
import re
import statistics
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from collatio.formats.leaf import Block, Leaf, box_of
from collatio.page import Box, bounds, corners
from collatio.text.geometry import PlacedLine

ADVANCE, ASCENT, DESCENT = 500, 800, -200  # thousandths of the font's size

_WIDEST_GAP = 0.5  # of the font's size; at a wider one, viewers take the line to end
_GUTTER = 1.15  # of the font's size; Poppler reads across a narrower one
_WIDE = 1.25  # of the width of a block's full lines
_TIGHTEST = 0.8  # a line that must shrink further to clear a gutter is moved instead
_RIGHT_TO_LEFT = "\u200f"
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "NSM": "M", "CS": "S", "ES": "S"}
_NUMBER = "N(?:S?N)*"
_RUNS = {"rtl": re.compile(f"L(?:[^R]*[LN])?M*|{_NUMBER}"), "ltr": re.compile("R(?:[^L]*R)?M*")}
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")


def font() -> bytes:
    """A TrueType font of one empty glyph, which stands for every character."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    pen = TTGlyphPen(None)
    # A stroke without area draws nothing, yet gives the glyph the box that viewers highlight.
    pen.moveTo((0, DESCENT))
    pen.lineTo((ADVANCE, ASCENT))
    pen.closePath()
    names, glyph, builder = [".notdef", "any"], pen.glyph(), FontBuilder(1000)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({})
    builder.setupGlyf(dict.fromkeys(names, glyph))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (ADVANCE, 0)))
    builder.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT)
    builder.setupNameTable({"familyName": "Invisible", "styleName": "Regular"})
    builder.setupPost()
    builder.updateHead(created=0, modified=0)
    builder.font.recalcTimestamp = False
    data = io.BytesIO()
    builder.save(data)
    return data.getvalue()


class Characters:
    """Numbers a document's characters as they are met."""

    def __init__(self) -> None:
        self.codes: dict[str, int] = {}

    def encode(self, text: str) -> str:
        return "".join(f"{self.codes.setdefault(letter, len(self.codes) + 1):04x}" for letter in text)

    def to_unicode(self) -> bytes:
        pairs = [f"<{code:04x}> <{letter.encode('utf-16-be').hex()}>" for letter, code in self.codes.items()]
        groups = (pairs[start : start + 100] for start in range(0, len(pairs), 100))  # the format's limit
        rows = [
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
            "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
            "1 begincodespacerange <0000> <ffff> endcodespacerange",
            *(row for group in groups for row in (f"{len(group)} beginbfchar", *group, "endbfchar")),
            "endcmap CMapName currentdict /CMap defineresource pop end end",
        ]
        return "\n".join(rows).encode()


def layer(leaf: Leaf, characters: Characters) -> Iterator[str]:
    """Operators, in pixels from the lower left corner.

    Viewers expect characters in the order in which they stand from left to right, and turn Arabic round
    themselves. Poppler also works out columns anew: it needs level lines of one size, and clear gutters.
    """
    # Poppler moves a space to the wrong side of a comma or number in Arabic, unless right-to-left marks
    # enclose it. Between two words they would hide the phrase from a search. PDFium passes over them.
    mark = f"0.001 Tz <{characters.encode(_RIGHT_TO_LEFT)}> Tj"
    blocks = [part for block in leaf.blocks for part in _parts(block)]
    extents = [_extent(block.lines) for block in blocks]
    for block, extent, size in zip(blocks, extents, _sizes(blocks, extents), strict=True):
        low, high = _room(extent, extents, size)
        for placed in block.lines:
            pieces = list(_pieces(placed, size))
            start, end = pieces[0][1], pieces[-1][2]
            squeeze = max(_TIGHTEST, (min(end, high) - max(start, low)) / (end - start))
            start = max(low, min(start, high - squeeze * (end - start)))
            yield f"BT 3 Tr /F {size:.1f} Tf {start:.1f} {leaf.size[1] - _level(placed):.1f} Td"
            for at, (text, left, right) in enumerate(pieces):
                stretch = 100 * squeeze * (right - left) / (len(text) * size * ADVANCE / 1000)
                shown = f"{stretch:.2f} Tz <{characters.encode(text)}> Tj"
                is_loose = text == " " and not _is_arabic(pieces[at - 1][0][-1] + pieces[at + 1][0][0])
                yield f"{mark} {shown} {mark}" if is_loose and placed.line.direction == "rtl" else shown
            yield "ET"


def _is_arabic(letters: str) -> bool:
    return all(_CLASSES.get(unicodedata.bidirectional(letter)) in ("R", "M") for letter in letters)


def _parts(block: Block) -> list[Block]:
    """A line that reaches far out of its column would tie the next one to it, so it stands apart."""

    def width(placed: PlacedLine) -> int:
        left, _, right, _ = _extent([placed])
        return right - left

    full = sorted(map(width, block.lines))[3 * len(block.lines) // 4]
    runs = groupby(block.lines, lambda placed: not placed.line.cell and width(placed) > _WIDE * full)
    return [replace(block, lines=list(run)) for _, run in runs]


def _extent(lines: list[PlacedLine]) -> Box:
    boxes = (box_of(each.word) for placed in lines for each in placed.words)
    return bounds([point for box in boxes for point in corners(box)])


def _level(placed: PlacedLine) -> float:
    return statistics.fmean(y for _, y in placed.line.baseline)


def _sizes(blocks: list[Block], extents: list[Box]) -> list[float]:
    """A heading in the size of the columns under it would tie them into one, so it is set smaller."""
    sizes: dict[int, float] = {}
    for at in sorted(range(len(blocks)), key=lambda at: -len(blocks[at].lines)):
        size, (left, top, right, bottom) = _size(blocks[at]), extents[at]
        touching = [
            theirs
            for other, theirs in sizes.items()
            if min(right, extents[other][2]) - max(left, extents[other][0]) > theirs
            and max(top, extents[other][1]) - min(bottom, extents[other][3]) < theirs
        ]
        while any(0.93 < size / theirs < 1.07 for theirs in touching):
            size *= 0.97
        sizes[at] = size
    return [sizes[at] for at in range(len(blocks))]


def _size(block: Block) -> float:
    """Large enough that no step from line to line looks like the end of the block."""
    boxes = [box_of(each.word) for placed in block.lines for each in placed.words]
    height = max(1, statistics.median(bottom - top for _, top, _, bottom in boxes))
    levels = map(_level, block.lines)
    steps = [below - above for above, below in pairwise(levels) if below - above > height / 3]
    if block.cells or not steps:
        return 0.8 * height
    return min(max(steps) / 1.45, statistics.median(steps))


def _room(own: Box, extents: list[Box], size: float) -> tuple[float, float]:
    """How far a block may reach to the left and right. Columns that are askew overlap at their corners."""
    low, high = float(own[0]), float(own[2])
    for left, top, right, bottom in extents:
        slack = 0.15 * min(own[2] - own[0], right - left)
        if top < own[3] and own[1] < bottom:
            if left > own[2] - slack:
                high = min(high, (own[2] + left) / 2 - _GUTTER * size / 2)
            elif right < own[0] + slack:
                low = max(low, (own[0] + right) / 2 + _GUTTER * size / 2)
    return low, (high if high < own[2] else math.inf)


def _pieces(placed: PlacedLine, size: float) -> Iterator[tuple[str, float, float]]:
    """Words and the spaces between them from left to right, each with its edges, and without gaps."""
    words = _visual(" ".join(each.word.text for each in placed.words), placed.line.direction or "ltr").split(
        " "
    )
    boxes = sorted((box_of(each.word) for each in placed.words), key=lambda box: box[0] + box[2])
    left = float(boxes[0][0])
    for word, box, following in zip(words, boxes, [*boxes[1:], None], strict=True):
        right, gap = float(box[2]), 0.0
        if following:
            gap = min(max(following[0] - right, 0.2 * size), _WIDEST_GAP * size)
            right = following[0] - gap
        # Viewers drop a character that nearly covers the same one before it.
        right = max(right, left + 0.15 * size * len(word))
        yield word, left, right
        if following:
            yield " ", right, right + gap
        left = right + gap


def _visual(text: str, direction: str) -> str:
    classes = "".join(_CLASSES.get(unicodedata.bidirectional(letter), " ") for letter in text)
    pieces, at = [], 0
    for run in _RUNS[direction].finditer(classes):
        inner = text[run.start() : run.end()]
        pieces += [
            text[at : run.start()],
            inner[::-1].translate(_MIRRORED) if direction == "rtl" else _visual(inner, "rtl"),
        ]
        at = run.end()
    whole = "".join([*pieces, text[at:]])
    return whole[::-1].translate(_MIRRORED) if direction == "rtl" else whole
