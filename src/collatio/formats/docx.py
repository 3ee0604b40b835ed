"""Word documents, with tracked changes accepted. Comments, footnotes and running heads are left out."""

import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

from lxml import etree

from collatio.formats import flow
from collatio.formats.leaf import Leaf
from collatio.formats.xml import Element, local_name, parse
from collatio.page import Reading
from collatio.text.files import office_file
from collatio.text.geometry import PlacedLine

if TYPE_CHECKING:
    from docx.text.paragraph import Paragraph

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


def write(leaves: Iterable[Leaf], headed: bool) -> bytes:
    """`headed` puts the document's title first, and each page's label before it."""
    import docx
    from docx.enum.table import WD_TABLE_DIRECTION

    document = docx.Document()
    about = document.core_properties
    about.author = about.comments = ""  # the library puts its own name there
    # Adding at the end takes longer the longer the document is; adding before a paragraph does not.
    end = document.add_paragraph()
    for place, leaf in enumerate(leaves):
        about.title = leaf.title[:255]
        if headed and not place:
            end.insert_paragraph_before(leaf.title, "Title")
        if headed:
            end.insert_paragraph_before(leaf.heading, "Heading 2").paragraph_format.page_break_before = (
                place > 0
            )
        if leaf.gap:
            end.insert_paragraph_before().add_run(f"[{leaf.gap}]").italic = True
        for block in leaf.blocks:
            if not block.cells:
                _fill(end.insert_paragraph_before(), block.lines)
                continue
            grid = block.grid
            table = document.add_table(len(grid), len(grid[0]), "Table Grid")
            end._p.addprevious(table._tbl)
            if block.lines[0].line.direction == "rtl":
                table.table_direction = WD_TABLE_DIRECTION.RTL
            for row, cells in zip(table.rows, grid, strict=True):
                for cell, lines in zip(row.cells, cells, strict=True):
                    _fill(cell.paragraphs[0], lines)
    data = io.BytesIO()
    document.save(data)
    return data.getvalue()


def _fill(paragraph: "Paragraph", lines: list[PlacedLine]) -> None:
    from docx.oxml.parser import OxmlElement

    if 2 * sum(placed.line.direction == "rtl" for placed in lines) > len(lines):
        paragraph._p.get_or_add_pPr().append(OxmlElement("w:bidi"))
    for place, (line, _, _, _) in enumerate(lines):
        run = paragraph.add_run("\n" * (place > 0) + line.text)
        if line.direction == "rtl":
            run.font.rtl = True
