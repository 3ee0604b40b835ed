"""ALTO, versions 2 to 4."""

from collatio.formats.xml import Element, points
from collatio.page import Line, Point, Reading, Region, corners, join_lines


def read(root: Element) -> Reading:
    labels = {tag.get("ID"): tag.get("LABEL") for tag in root.iterfind(".//{*}Tags/*")}
    regions, lines = [], []
    for index, block in enumerate(root.iterfind(".//{*}TextBlock")):
        regions.append(Region(kind=labels.get(block.get("TAGREFS")) or "text", polygon=_outline(block)))
        lines += [
            Line(
                text=" ".join(word.get("CONTENT", "") for word in line.iterfind("{*}String")).strip(),
                polygon=_outline(line),
                baseline=points(line.get("BASELINE")),
                kind=labels.get(line.get("TAGREFS")),
                region=index,
            )
            for line in block.iterfind("{*}TextLine")
        ]
    page = root.find(".//{*}Page")
    size = [] if page is None else points(f"{page.get('WIDTH')} {page.get('HEIGHT')}")
    return Reading(text=join_lines(lines), lines=lines, regions=regions, size=size[0] if size else None)


def _outline(element: Element) -> list[Point]:
    polygon = element.find("{*}Shape/{*}Polygon")
    if polygon is not None:
        return points(polygon.get("POINTS"))
    box = points(" ".join(element.get(name, "") for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")))
    if len(box) != 2:
        return []
    (left, top), (width, height) = box
    return corners((left, top, left + width, top + height))
