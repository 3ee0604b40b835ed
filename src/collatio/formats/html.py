"""HTML, also as Chandra and other models write it."""

import re

from lxml import etree

from collatio.errors import InputError
from collatio.formats import flow
from collatio.formats.xml import Element
from collatio.page import Reading

_PAGE_COMMENT = re.compile(r"<!-- Page \d+ -->")  # Chandra's --paginate_output
_DESCRIBED = ("Image", "Figure", "Diagram", "Blank-Page")  # such blocks hold the model's own words
_WRAPS: dict[str, flow.Wrap] = {
    **dict.fromkeys(["p", "table", "ul", "ol", "dl", "blockquote", "pre", "hr", "section"], flow.PARAGRAPH),
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6", "article", "header", "footer"], flow.PARAGRAPH),
    **dict.fromkeys(["div", "tr", "li", "dt", "dd", "caption", "figcaption", "center", "aside"], flow.LINE),
    **dict.fromkeys(["head", "script", "style", "template"], None),
    **dict.fromkeys(["td", "th"], flow.CELL),
    "br": flow.BREAK,
}


def parse(text: str, name: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", no_network=True)
    root = etree.fromstring(text.encode() if text.strip() else b"<p>", parser)
    # The parser forgives nearly everything, but past its limits it drops the rest of the text.
    if fatal := [entry for entry in parser.error_log if entry.level_name == "FATAL"]:
        raise InputError(f"{name}: HTML cannot be read ({fatal[0].message.strip()})")
    return etree.Element("html") if root is None else root


def read_pages(text: str, name: str) -> list[Reading]:
    return [Reading(text=flow.pages(parse(page, name), _wrap)[0]) for page in _PAGE_COMMENT.split(text)]


def _wrap(element: Element) -> flow.Wrap:
    if label := element.get("data-label"):
        return None if label in _DESCRIBED else flow.PARAGRAPH
    return _WRAPS.get(element.tag, flow.INLINE)
