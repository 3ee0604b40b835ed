"""hOCR, as Tesseract and kraken write it."""

import re
from collections.abc import Iterable

from collatio.formats.leaf import VERSION, Leaf, box_of
from collatio.formats.xml import Element, add, new_root, number, points, serialised
from collatio.page import Box, Line, Reading, Region, Word, bounds, corners, join_lines

_LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"}


def read_pages(root: Element) -> list[Reading]:
    """Nothing, where the HTML is not hOCR."""
    return [_page(page) for page in _of_class(root, {"ocr_page"})]


def _page(page: Element) -> Reading:
    holders: dict[Element | None, int] = {}
    lines = []
    for element in _of_class(page, _LINES) or _of_class(page, {"ocr_par", "ocr_carea"}) or [page]:
        words = [_word(word) for word in _of_class(element, {"ocrx_word"})]
        words = [word for word in words if word.text]
        text = " ".join(word.text for word in words) or " ".join(_text(element).split())
        region = holders.setdefault(element.getparent(), len(holders))
        lines.append(Line(text=text, polygon=_outline(element), words=words, region=region))
    box = _box(page)
    return Reading(
        text=join_lines(lines),
        lines=lines,
        regions=[Region(polygon=[] if holder is None else _outline(holder)) for holder in holders],
        size=box[2:] if box else None,
    )


def _word(element: Element) -> Word:
    confidence = number(_property(element, "x_wconf"))
    return Word(
        text="".join(_text(element).split()),  # its characters may be indented elements of their own
        box=_box(element),
        confidence=None if confidence is None else confidence / 100,
    )


def _of_class(root: Element, classes: set[str]) -> list[Element]:
    """The innermost elements of these classes: a caption may be a line, or hold lines."""
    found = [element for element in root.iter("*") if classes.intersection(element.get("class", "").split())]
    outer = {ancestor for element in found for ancestor in element.iterancestors()}
    return [element for element in found if element not in outer]


def _text(element: Element) -> str:
    return str(element.xpath("string()"))


def _property(element: Element, name: str) -> str | None:
    found = re.search(rf"(?:^|;)\s*{name}\s([^;]*)", element.get("title", ""))
    return found[1] if found else None


def _box(element: Element) -> Box | None:
    found = points(_property(element, "bbox"))
    return (*found[0], *found[1]) if len(found) == 2 else None


def _outline(element: Element) -> list[tuple[int, int]]:
    box = _box(element)
    return corners(box) if box else []


def write(leaves: Iterable[Leaf]) -> bytes:
    root = new_root("html", "http://www.w3.org/1999/xhtml")
    head, body = add(root, "head"), add(root, "body")
    add(head, "meta", charset="utf-8")
    add(head, "meta", name="ocr-system", content=f"Collatio {VERSION}")
    add(
        head,
        "meta",
        name="ocr-capabilities",
        content="ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_wconf ocrp_dir",
    )
    for place, leaf in enumerate(leaves):
        if not place:
            add(head, "title", leaf.title)
        image = leaf.image.replace('"', '\\"')
        title = f'{_bbox((0, 0, *leaf.size))}; ppageno {place}; image "{image}"'
        # Never None without lines: a browser takes an element that closes itself for one left open.
        text = f"[{leaf.gap}]" if leaf.gap else None if leaf.blocks else ""
        page = add(body, "div", text, class_="ocr_page", id=f"page_{place + 1}", title=title)
        for block in leaf.blocks:
            area = add(page, "div", class_="ocr_carea", title=_bbox(bounds(block.polygon)))
            paragraph = add(area, "p", class_="ocr_par", title=area.get("title"))
            for line, _, _, words in block.lines:
                row = add(
                    paragraph,
                    "span",
                    class_="ocr_line",
                    dir=line.direction,
                    title=_bbox(bounds(line.polygon)),
                )
                for word, _, _ in words:
                    sure = "" if word.confidence is None else f"; x_wconf {round(100 * word.confidence)}"
                    add(row, "span", word.text, class_="ocrx_word", title=_bbox(box_of(word)) + sure)
    return serialised(root, "<!DOCTYPE html>")


def _bbox(box: Box) -> str:
    return "bbox " + " ".join(map(str, box))
