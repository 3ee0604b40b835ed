"""Word documents, with tracked changes accepted. Comments, footnotes and running heads are left out."""

from lxml import etree

from collatio.formats import flow
from collatio.formats.xml import Element, local_name, parse
from collatio.page import Reading
from collatio.text.files import office_file

_WRAPS: dict[str, flow.Wrap] = {
    **dict.fromkeys(["del", "moveFrom", "instrText", "pPr", "Fallback", "posOffset", "align"], None),
    **dict.fromkeys(["br", "cr"], flow.BREAK),
    "tr": flow.LINE,
    "tc": flow.CELL,
    "tab": (" ", ""),
    "noBreakHyphen": ("-", ""),
}


def read(data: bytes, name: str) -> Reading:
    import docx

    with office_file(data, name) as file:
        body = docx.Document(file).element.body
        # The library's own elements compute their text from their children; a plain copy does not.
        return Reading(text=flow.pages(parse(etree.tostring(body), name), _wrap)[0])


def _wrap(element: Element) -> flow.Wrap:
    name = local_name(element)
    return ("", "\n") if name == "p" else _WRAPS.get(name, flow.INLINE)
