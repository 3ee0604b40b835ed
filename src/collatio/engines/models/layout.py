"""What a page model says of the page besides its text: where its blocks lie, and which way is up."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from collatio.engines.models.cutting import Cut
from collatio.engines.models.family import Family
from collatio.engines.models.parsing import parse
from collatio.page import Box, Line, Reading, Region, bounds, corners
from collatio.text.alignment import align

_FOUR = r"\[*\s*(?P<box>(?:\d{1,6}(?:\.\d+)?[\s,]{1,9}){3}\d{1,6}(?:\.\d+)?)"
_MOST_BLOCKS = 2000
_OVERHANG = 1.03  # a box that reaches further is in other units than we suppose
_WRONG_WAY = re.compile(r"is_rotation_valid: *false\s+rotation_correction: *(90|180|270)\b", re.IGNORECASE)


class _Form(NamedTuple):
    start: re.Pattern[str]  # of a block
    box: re.Pattern[str]
    label: re.Pattern[str]
    scale: int


_JSON, *_OTHERS = (
    _Form(re.compile(start), re.compile(box + _FOUR), re.compile(label + r"([\w -]{1,40})"), scale)
    for start, box, label, scale in [
        (
            r'\{\s*"(?:bbox|bbox_2d|category|label)"',
            r'"bbox(?:_2d)?"\s*:\s*',
            r'"(?:category|label)"\s*:\s*"',
            1000,
        ),
        (r"<div data-", r"""data-bbox=["']""", r"""data-label=["']""", 1000),
        (r"<\|ref\|>", r"<\|det\|>", r"<\|ref\|>", 999),
    ]
)


class _Block(NamedTuple):
    kind: str
    box: Box
    lines: list[str]


def is_told(reply: str) -> bool:
    return bool(_form_of(reply) or turn_asked(reply))


def turn_asked(reply: str) -> int:
    """Degrees clockwise. olmOCR counts them the other way."""
    return 360 - int(found[1]) if (found := _WRONG_WAY.search(reply, 0, 400)) else 0


def place(reading: Reading, reply: str, family: Family, cut: Cut) -> None:
    """Give the reading the reply's blocks as its regions, and its lines their places among them."""
    blocks = list(_blocks(reply, family, cut))
    reading.regions = [Region(kind=block.kind, polygon=corners(block.box)) for block in blocks]
    said = [(at, line) for at, block in enumerate(blocks) for line in block.lines]
    # The guards may have taken lines out, or put the witness's in.
    for same, ours, theirs in align(
        [line.text.strip() for line in reading.lines], [line for _, line in said]
    ):
        for line, (at, _) in zip(reading.lines[ours], said[theirs], strict=True) if same else ():
            line.region = at


def restored(checked: Reading, own: Reading) -> Reading:
    """The ink check gives lines the witness's outlines and regions. The model's own regions stand."""
    is_turned = checked.rotation != own.rotation
    if not (own.regions or is_turned) or len(checked.lines) != len(own.lines):
        return checked
    for line, before in zip(checked.lines, own.lines, strict=True):
        if is_turned:  # the witness's places are in another frame
            line.polygon, line.baseline = [], []
            line.words = [word.model_copy(update={"box": None}) for word in line.words]
        line.region = _home(line, own.regions) if before.region is None else before.region
        if line.region is None or own.regions[line.region].kind != "table":
            line.cell = None
    flags = [flag.model_copy(update={"box": None}) for flag in checked.flags] if is_turned else checked.flags
    frame = {"regions": own.regions, "size": own.size, "rotation": own.rotation}
    return checked.model_copy(update={"flags": flags, **frame})


def _home(line: Line, regions: list[Region]) -> int | None:
    if not line.polygon:
        return None
    left, top, right, bottom = bounds(line.polygon)
    x, y = (left + right) / 2, (top + bottom) / 2
    boxes = (bounds(region.polygon) if region.polygon else (0, 0, 0, 0) for region in regions)
    return next((at for at, box in enumerate(boxes) if box[0] < x < box[2] and box[1] < y < box[3]), None)


def _form_of(reply: str) -> _Form | None:
    return next((form for form in (_JSON, *_OTHERS) if form.start.search(reply, 0, 2000)), None)


def _blocks(reply: str, family: Family, cut: Cut) -> Iterator[_Block]:
    """Each is parsed alone, so that a reply that is broken or cut short keeps those that are whole."""
    form = _form_of(reply)
    if not form or not all(cut.frame):
        return
    across = down = form.scale
    if form is _JSON and family.pixel_boxes:  # the server fits the image to whole patches
        across, down = (max(1, round(side / family.patch)) * family.patch for side in cut.size)
    starts, seen = [found.start() for found in form.start.finditer(reply)], set[Box]()
    for start, end in zip(starts[:_MOST_BLOCKS], [*starts[1:], len(reply)], strict=False):
        if not (found := form.box.search(source := reply[start:end])):
            continue
        numbers = map(float, re.findall(r"[\d.]+", found["box"]))
        shares = [number / whole for number, whole in zip(numbers, (across, down) * 2, strict=True)]
        left, top, right, bottom = (
            round(min(1, share) * side) for share, side in zip(shares, cut.frame * 2, strict=True)
        )
        box = left, top, right, bottom
        if left < right and top < bottom and max(shares) <= _OVERHANG and box not in seen:
            seen.add(box)
            text = parse(source.rstrip("`], \n") if form is _JSON else source, family.parser).text
            kind = label[1].lower() if (label := form.label.search(source)) else "text"
            yield _Block(kind, box, [line.strip() for line in text.split("\n") if line.strip()])
