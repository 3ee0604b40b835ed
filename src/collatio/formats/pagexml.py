"""PAGE XML, as Transkribus and eScriptorium write it. Read leniently: real exports seldom validate."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain, groupby

from collatio.formats.leaf import VERSION, Leaf, around, box_of, standing
from collatio.formats.xml import Element, add, in_order, new_root, number, points, serialised, written
from collatio.page import Line, Point, Reading, Region, Word, bounds, corners, join_lines
from collatio.text.geometry import PlacedLine

_STRUCTURE = re.compile(r"structure\s*\{[^}]*type:([^;}]+)")
_LINE_ORDER = re.compile(r"readingOrder\s*\{[^}]*index:\s*(\d{1,9})")
_TYPES = {"text": "paragraph", "margin": "marginalia", "gloss": "marginalia"}
_DIRECTIONS = {"ltr": "left-to-right", "rtl": "right-to-left"}


def read(root: Element) -> Reading:
    order = [name for group in root.iterfind(".//{*}ReadingOrder") for name in _references(group)]
    blocks, notes = in_order(root.iter("{*}TextRegion", "{*}TableCell"), order, "id")
    if any("-" in shape.get("points", "") for shape in root.iter("{*}Coords", "{*}Baseline")):
        notes.append("negative coordinates were set to 0")

    regions: list[Region] = []
    lines: list[Line] = []
    texts = []
    for table, group in groupby(blocks, key=_table):
        cells = []
        for block in list(group) if table is None else sorted(group, key=_cell):
            found = _lines(block, len(regions), notes)
            regions.append(Region(kind=_kind(block) or "text", polygon=_points(block, "Coords")))
            lines += found
            cells.append((_cell(block)[0], join_lines(found)))
        if table is None:
            texts += [text for _, text in cells]
        else:
            rows = groupby(cells, key=lambda cell: cell[0])
            texts += ["\t".join(text.replace("\n", " ") for _, text in row) for _, row in rows]

    page = root.find("{*}Page")
    size = [] if page is None else points(f"{page.get('imageWidth')} {page.get('imageHeight')}")
    return Reading(
        text="\n".join(text for text in texts if text.strip()),
        lines=lines,
        regions=regions,
        size=size[0] if size else None,
        notes=list(dict.fromkeys(notes)),
    )


def _references(group: Element) -> Iterator[str]:
    """The regions of a reading order, through groups of any depth, ordered or not."""
    for member in sorted(group, key=_index):
        if name := member.get("regionRef"):
            yield name
        yield from _references(member)


def _lines(block: Element, region: int, notes: list[str]) -> list[Line]:
    elements = block.findall("{*}TextLine")
    places = {e: int(place[1]) for e in elements if (place := _LINE_ORDER.search(e.get("custom", "")))}
    if len(places) == len(elements):
        elements.sort(key=places.__getitem__)
    lines = [_line(element, region, notes) for element in elements]
    # A region that holds others may repeat their text.
    if not join_lines(lines) and _text(block) and block.find(".//{*}TextRegion") is None:
        notes.append("text was taken from regions whose lines have none")
        lines += [Line(text=text.strip(), region=region) for text in _text(block).split("\n")]
    return lines


def _line(element: Element, region: int, notes: list[str]) -> Line:
    words = [
        Word(text=text, box=bounds(outline) if (outline := _points(word, "Coords")) else None)
        for word in element.iterfind("{*}Word")
        if (text := _text(word) or "".join(map(_text, word.iterfind("{*}Glyph"))))
    ]
    text = _text(element)
    if words and not text:
        notes.append("text was taken from the words of lines that have none")
        text = " ".join(word.text for word in words)
    return Line(
        text=text,
        polygon=_points(element, "Coords"),
        baseline=_points(element, "Baseline"),
        words=words,
        kind=_kind(element),
        region=region,
    )


def _text(element: Element) -> str:
    """Of several alternatives, the one with the lowest index is the main one."""
    main = min(element.iterfind("{*}TextEquiv"), key=_index, default=None)
    return (
        "" if main is None else (main.findtext("{*}Unicode") or main.findtext("{*}PlainText") or "").strip()
    )


def _index(element: Element) -> float:
    return number(element.get("index")) or 0


def _table(block: Element) -> Element | None:
    """The one that holds it or, for a cell outside any, the one before it."""
    is_cell = block.find("{*}Roles/{*}TableCellRole") is not None
    before = block.itersiblings("{*}TableRegion", preceding=True) if is_cell else ()
    return next(chain(block.iterancestors("{*}TableRegion"), before), None)


def _cell(block: Element) -> tuple[float, float]:
    """Row and column: in a role by the standard, in attributes by Transkribus."""
    role = block.find("{*}Roles/{*}TableCellRole")
    if role is None:
        return number(block.get("row")) or 0, number(block.get("col")) or 0
    return number(role.get("rowIndex")) or 0, number(role.get("columnIndex")) or 0


def _points(element: Element, child: str) -> list[Point]:
    found = element.find("{*}" + child)
    if found is None:
        return []
    # Before 2013 each point was an element.
    return points(found.get("points") or " ".join(f"{point.get('x')} {point.get('y')}" for point in found))


def _kind(element: Element) -> str | None:
    custom = _STRUCTURE.search(element.get("custom", ""))
    return element.get("type") or (custom[1] if custom else None)


def write(leaf: Leaf, year: int = 2019) -> bytes:
    """PAGE of 2019, or of 2013, which Transkribus takes."""
    namespace = f"http://schema.primaresearch.org/PAGE/gts/pagecontent/{year}-07-15"
    root = new_root("PcGts", namespace, f"{namespace}/pagecontent.xsd")
    metadata, now = add(root, "Metadata"), datetime.now(UTC).isoformat(timespec="seconds")
    about = {
        "Creator": f"Collatio {VERSION}",
        "Created": now,
        "LastChange": now,
        "Comments": standing(leaf.page),
    }
    for name, text in about.items():
        add(metadata, name, text)
    page = add(root, "Page", imageFilename=leaf.image, imageWidth=leaf.size[0], imageHeight=leaf.size[1])
    if not leaf.blocks:
        return serialised(root)
    order = add(add(page, "ReadingOrder"), "OrderedGroup", id="order")

    def region(tag: str, name: str, kind: str, polygon: list[Point], more: str = "") -> Element:
        add(order, "RegionRefIndexed", index=len(order), regionRef=name)
        kind = re.sub("[;{}]", "", kind)
        custom = f"readingOrder {{index:{len(order) - 1};}} structure {{type:{kind};}}{more}"
        element = add(page, tag, id=name, type=_TYPES.get(kind), custom=custom)
        add(element, "Coords", points=written(polygon))
        return element

    for place, block in enumerate(leaf.blocks, 1):
        if not block.cells:
            _write_lines(region("TextRegion", f"r{place}", block.kind, block.polygon), block.lines, year)
        else:
            region("TableRegion", f"r{place}", "table", block.polygon)
        # The cells follow their table: inside it, kraken would miss their lines.
        for (row, column), lines in block.cells.items():
            name, more = f"r{place}_row{row}_col{column}", f" cell {{row:{row}; col:{column};}}"
            cell = region("TextRegion", name, "cell", around(lines), more)
            if year > 2013:  # the older schema has no roles
                add(add(cell, "Roles"), "TableCellRole", rowIndex=row, columnIndex=column)
            _write_lines(cell, lines, year)
    return serialised(root)


def _write_lines(region: Element, lines: list[PlacedLine], year: int) -> None:
    region.set("readingDirection", _DIRECTIONS[lines[0].line.direction or "ltr"])
    for place, (line, _, _, words) in enumerate(lines):
        name, direction = (
            f"{region.get('id')}_l{place + 1}",
            _DIRECTIONS[line.direction or "ltr"] if year > 2013 else None,
        )
        custom = f"readingOrder {{index:{place};}}" + f" structure {{type:{line.kind};}}" * bool(line.kind)
        element = add(region, "TextLine", id=name, custom=custom, readingDirection=direction)
        add(element, "Coords", points=written(line.polygon))
        add(element, "Baseline", points=written(line.baseline))
        for count, (word, _, _) in enumerate(words, 1):
            child = add(element, "Word", id=f"{name}_w{count}")
            add(child, "Coords", points=written(corners(box_of(word))))
            add(add(child, "TextEquiv", conf=word.confidence), "Unicode", word.text)
        add(add(element, "TextEquiv", conf=line.confidence), "Unicode", line.text)
    add(add(region, "TextEquiv"), "Unicode", "\n".join(placed.line.text for placed in lines))
