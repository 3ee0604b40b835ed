"""TEI, read diplomatically: what the page shows, without what its editor added."""

from collections.abc import Iterator

from collatio.formats import flow
from collatio.formats.xml import Element, local_name
from collatio.page import Reading
from collatio.text.profiles import GAP

_AS_WRITTEN = ("orig", "abbr", "sic", "am", "lem")
_WRAPS: dict[str, flow.Wrap] = {
    **dict.fromkeys(["p", "ab", "head", "lg", "div", "table", "list", "opener", "closer"], flow.PARAGRAPH),
    **dict.fromkeys(["l", "line", "zone", "row", "item", "fw", "note", "speaker", "stage"], flow.LINE),
    **dict.fromkeys(["dateline", "salute", "signed", "byline", "addrLine", "titlePart"], flow.LINE),
    **dict.fromkeys(["supplied", "ex", "figDesc", "desc", "teiHeader", "facsimile"], None),
    **dict.fromkeys(["lb", "cb"], flow.LINE),
    **dict.fromkeys(["pb", "surface"], (flow.PAGE, "")),
    "cell": flow.CELL,
    "gap": (GAP, ""),
    "space": (" ", ""),
}


def read_pages(root: Element) -> list[Reading]:
    """One reading for each page break, from the text or, where that is empty, from the source document."""
    for holder in ("{*}text", "{*}sourceDoc"):
        texts = [text for part in root.iterfind(holder) for text in flow.pages(part, _wrap)]
        if any(texts):
            # A break begins a page, so nothing before the first one makes none.
            return [Reading(text=text) for text in (texts if texts[0] else texts[1:])]
    return [Reading()]


def _wrap(element: Element) -> flow.Wrap:
    name, parent = local_name(element), element.getparent()
    if parent is not None and local_name(parent) in ("choice", "app"):
        if element is not next((one for one in parent if local_name(one) in _AS_WRITTEN), parent[0]):
            return None
    elif name == "note" and (element.get("resp") or element.get("type") == "editorial"):
        return None
    if name in ("choice", "app", "subst"):
        _drop_indentation(element)
    if name in ("lb", "cb") and element.get("break") == "no":
        before = next(filter(None, map(str.strip, _texts_before(element))), "")
        # A join that Collatio inferred is no part of the transcription.
        stays = before.endswith(("-", "¬", "⸗")) or element.get("resp") == "#collatio"
        return flow.LINE if stays else (flow.JOIN, "")
    return _WRAPS.get(name, flow.INLINE)


def _texts_before(element: Element) -> Iterator[str]:
    """The nearest first. XPath's `preceding` would go through the whole book for each line."""
    while (parent := element.getparent()) is not None:
        for sibling in element.itersiblings(preceding=True):
            yield sibling.tail or ""
            yield str(sibling.xpath("string()"))
        yield parent.text or ""
        element = parent


def _drop_indentation(element: Element) -> None:
    """These elements hold only others, so white space in them would split a word."""
    element.text = None
    for child in element:
        child.tail = None
