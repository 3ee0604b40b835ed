"""ALTO, versions 2 to 4."""

from collatio.formats.leaf import VERSION, Block, Leaf, around, box_of, standing
from collatio.formats.xml import (
    Element,
    add,
    in_order,
    local_name,
    new_root,
    number,
    points,
    serialised,
    written,
)
from collatio.page import Box, Line, Point, Reading, Region, Word, bounds, corners, join_lines
from collatio.text.geometry import PlacedLine

_NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_SCHEMA = "http://www.loc.gov/standards/alto/v4/alto-4-4.xsd"


def read(root: Element) -> Reading:
    """The first page."""
    return read_pages(root)[0]


def read_pages(root: Element) -> list[Reading]:
    labels = {tag.get("ID"): tag.get("LABEL") for tag in root.iterfind(".//{*}Tags/*")}
    references = root.iterfind("{*}ReadingOrder//{*}ElementRef")
    order = [name for reference in references for name in reference.get("REF", "").split()]
    return [_page(page, labels, order) for page in root.findall(".//{*}Page") or [root]]


def _page(page: Element, labels: dict[str | None, str | None], order: list[str]) -> Reading:
    blocks, notes = in_order(page.iterfind(".//{*}TextBlock"), order, "ID")
    regions, lines = [], []
    for index, block in enumerate(blocks):
        regions.append(Region(kind=labels.get(block.get("TAGREFS")) or "text", polygon=_outline(block)))
        lines += [
            Line(
                text=_text(line),
                polygon=_outline(line),
                baseline=points(line.get("BASELINE")),
                words=_words(line),
                kind=labels.get(line.get("TAGREFS")),
                region=index,
            )
            for line in block.iterfind("{*}TextLine")
        ]
    size = next(iter(points(f"{page.get('WIDTH')} {page.get('HEIGHT')}")), None)
    return Reading(text=join_lines(lines), lines=lines, regions=regions, size=size, notes=notes)


def _text(line: Element) -> str:
    parts = line.iterchildren("{*}String", "{*}HYP")
    return "".join(" " * (local_name(part) == "String") + part.get("CONTENT", "") for part in parts).strip()


def _words(line: Element) -> list[Word]:
    strings = line.findall("{*}String")
    if any(len(string.get("CONTENT", "").split()) != 1 for string in strings):
        return []  # eScriptorium puts a whole line in one String
    return [
        Word(
            text=string.get("CONTENT", ""),
            box=bounds(outline) if (outline := _outline(string)) else None,
            confidence=number(string.get("WC")),
        )
        for string in strings
    ]


def _outline(element: Element) -> list[Point]:
    polygon = element.find("{*}Shape/{*}Polygon")
    if polygon is not None:
        return points(polygon.get("POINTS"))
    box = points(" ".join(element.get(name, "") for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")))
    if len(box) != 2:
        return []
    (left, top), (width, height) = box
    return corners((left, top, left + width, top + height))


def write(leaf: Leaf) -> bytes:
    """ALTO 4.4."""
    root = new_root("alto", _NAMESPACE, _SCHEMA)
    root.set("SCHEMAVERSION", "4.4")
    description = add(root, "Description")
    add(description, "MeasurementUnit", "pixel")
    add(add(description, "sourceImageInformation"), "fileName", leaf.image)
    processing = add(description, "Processing", ID="processing")
    add(processing, "processingStepDescription", standing(leaf.page))
    software = add(processing, "processingSoftware")
    add(software, "softwareName", "Collatio")
    add(software, "softwareVersion", VERSION)

    kinds = [block.kind for block in leaf.blocks] + [each.line.kind for each in leaf.lines if each.line.kind]
    tags = {kind: f"kind{number}" for number, kind in enumerate(dict.fromkeys(kinds), 1)}
    holder = add(root, "Tags")
    for kind, name in tags.items():
        add(holder, "OtherTag", ID=name, LABEL=kind)

    (width, height), label = leaf.size, leaf.page.label or None
    numbers = {"PHYSICAL_IMG_NR": leaf.page.order or 1, "PRINTED_IMG_NR": label}
    page = add(add(root, "Layout"), "Page", ID="page", WIDTH=width, HEIGHT=height, **numbers)
    space = add(page, "PrintSpace", **_place((0, 0, width, height)))
    for place, block in enumerate(leaf.blocks, 1):
        if not block.cells:
            _write_block(space, f"r{place}", block, tags)
        # ALTO has no rows and columns, so a cell's ID tells them. kraken would miss a ComposedBlock's lines.
        for (row, column), lines in block.cells.items():
            _write_block(space, f"r{place}_row{row}_col{column}", Block("table", around(lines), lines), tags)
    return serialised(root)


def _write_block(parent: Element, name: str, block: Block, tags: dict[str, str]) -> None:
    element = add(parent, "TextBlock", ID=name, TAGREFS=tags[block.kind], **_place(bounds(block.polygon)))
    add(add(element, "Shape"), "Polygon", POINTS=written(block.polygon, " "))
    for place, placed in enumerate(block.lines, 1):
        _write_line(element, f"{name}_l{place}", placed, tags)


def _write_line(parent: Element, name: str, placed: PlacedLine, tags: dict[str, str]) -> None:
    line = placed.line
    about = {"BASELINE": written(line.baseline, " "), "BASEDIRECTION": line.direction}
    element = add(
        parent,
        "TextLine",
        ID=name,
        TAGREFS=tags.get(line.kind or ""),
        **about,
        **_place(bounds(line.polygon)),
    )
    add(add(element, "Shape"), "Polygon", POINTS=written(line.polygon, " "))
    for place, (word, _, _) in enumerate(placed.words):
        if place:
            add(element, "SP")
        add(element, "String", CONTENT=word.text, WC=word.confidence, **_place(box_of(word)))


def _place(box: Box) -> dict[str, int]:
    left, top, right, bottom = box
    return {"HPOS": left, "VPOS": top, "WIDTH": right - left, "HEIGHT": bottom - top}
