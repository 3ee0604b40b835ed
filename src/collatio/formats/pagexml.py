"""PAGE XML, as Transkribus and eScriptorium write it."""

import re

from collatio.formats.xml import Element, points
from collatio.page import Line, Point, Reading, Region, join_lines

_STRUCTURE = re.compile(r"structure\s*\{[^}]*type:([^;}]+)")


def read(root: Element) -> Reading:
    regions, lines = [], []
    for index, block in enumerate(root.iterfind(".//{*}TextRegion")):
        regions.append(Region(kind=_kind(block) or "text", polygon=_points(block, "Coords")))
        lines += [
            Line(
                text=(line.findtext("{*}TextEquiv/{*}Unicode") or "").strip(),
                polygon=_points(line, "Coords"),
                baseline=_points(line, "Baseline"),
                kind=_kind(line),
                region=index,
            )
            for line in block.iterfind("{*}TextLine")
        ]
    page = root.find("{*}Page")
    size = [] if page is None else points(f"{page.get('imageWidth')} {page.get('imageHeight')}")
    return Reading(text=join_lines(lines), lines=lines, regions=regions, size=size[0] if size else None)


def _points(element: Element, child: str) -> list[Point]:
    found = element.find("{*}" + child)
    return [] if found is None else points(found.get("points"))


def _kind(element: Element) -> str | None:
    custom = _STRUCTURE.search(element.get("custom", ""))
    return element.get("type") or (custom[1] if custom else None)
