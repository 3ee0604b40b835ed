"""ALTO, versions 2 to 4."""

from collatio.formats.xml import Element, in_order, local_name, number, points
from collatio.page import Line, Point, Reading, Region, Word, bounds, corners, join_lines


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
