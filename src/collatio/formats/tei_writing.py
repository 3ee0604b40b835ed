"""Writing TEI: the text line by line, tied to zones of the facsimile, with its expansions and doubts."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from urllib.parse import quote

from collatio.formats.leaf import VERSION, Block, Leaf, standing
from collatio.formats.xml import Element, add, new_root, serialised, writable, written
from collatio.page import Span
from collatio.text.geometry import PlacedLine, line_number
from collatio.text.language import language_of
from collatio.text.language_codes import code_of
from collatio.text.profiles import GAP

_U_FOR_V = str.maketrans("vV", "uU")
_LINE_END = re.compile(r"\n\s*")
_BROKEN = re.compile(r"[^\W\d_][\u0300-\u036f]*[-‐¬⸗]\s+$")


def write(leaves: Iterable[Leaf], facts: Mapping[str, str]) -> bytes:
    """`facts` may hold the document's author, title, place and date."""
    root = new_root("TEI", "http://www.tei-c.org/ns/1.0")
    header, facsimile = add(root, "teiHeader"), add(root, "facsimile")
    division = add(add(add(root, "text"), "body"), "div")
    aside = add(root, "standOff")
    for number, leaf in enumerate(leaves, 1):
        if number == 1:
            _describe(header, leaf, facts)
        page = _Page(leaf, f"p{number}", facsimile)
        page.write(division)
        page.annotate(aside)
    if not len(aside):
        root.remove(aside)
    return serialised(root)


def _describe(header: Element, leaf: Leaf, facts: Mapping[str, str]) -> None:
    file, document = add(header, "fileDesc"), leaf.page.document
    titles = add(file, "titleStmt")
    add(titles, "title", leaf.title)
    responsible = add(titles, "respStmt")
    add(responsible, "resp", "Transcription")
    add(responsible, "name", f"Collatio {VERSION}", xml_id="collatio")
    add(add(file, "publicationStmt"), "p", document.rights if document and document.rights else "Unpublished")
    source = add(add(file, "sourceDesc"), "msDesc")
    shelfmark = document and document.shelfmark
    add(add(source, "msIdentifier"), "idno" if shelfmark else "msName", shelfmark or leaf.title)
    for tags, path in [
        ({"author": "author", "title": "title"}, ("msContents", "msItem")),
        ({"place": "origPlace", "date": "origDate"}, ("history", "origin")),
    ]:
        if known := [field for field in tags if field in facts]:
            holder = add(add(source, path[0]), path[1])
            for field in known:
                add(holder, tags[field], facts[field])


class _Page:
    def __init__(self, leaf: Leaf, name: str, facsimile: Element) -> None:
        self._leaf, self._name, self._text = leaf, name, leaf.page.text
        width, height = leaf.size
        frame = {"ulx": 0, "uly": 0, "lrx": width, "lry": height} if width else {}
        self._surface = add(facsimile, "surface", xml_id=name, n=leaf.heading, **frame)
        add(self._surface, "desc", None if leaf.gap else standing(leaf.page))
        add(self._surface, "graphic", url=leaf.image if "://" in leaf.image else quote(leaf.image))
        self._layers = {name: layer.spans for name, layer in leaf.page.layers.items() if not layer.stale}
        expanded = self._layers.pop("expanded", [])
        self._choices = [span for span in expanded if span.supplied or span.note.startswith("abbreviation")]
        self._joined = {
            span.start + found.end()
            for span in expanded
            for found in _LINE_END.finditer(self._text[span.start : span.end])
        }
        self._language = (code := language_of(self._text)) and code_of(code)
        self._words: dict[int, str] = {}  # the names of glossed words, by where they start
        self._unclear = [word for placed in leaf.lines for word in placed.words if leaf.is_unclear(word)]
        self._breaks: list[tuple[int, str | None]] = []  # of the block being written, with their zones
        self._zones: dict[int, str] = {}  # by where their lines start

    def write(self, division: Element) -> None:
        leaf = self._leaf
        add(division, "pb", n=leaf.heading, facs=f"#{self._name}")
        if leaf.gap:
            add(add(division, "gap", reason="failed", quantity=1, unit="page"), "desc", leaf.gap)
        for number, block in enumerate(leaf.blocks, 1):
            self._block(division, block, f"{self._name}_r{number}")

    def annotate(self, aside: Element) -> None:
        """The gloss and the translations stand apart from the text, and point to their words and lines."""
        lines = self._leaf.lines
        for name, spans in self._layers.items():
            if not spans:
                continue
            kind, _, language = name.partition("-")
            group = add(aside, "spanGrp", type=kind, xml_lang=language or "en", resp="#collatio")
            for span in spans:
                first = bisect_left(lines, span.start + 1, key=lambda line: line.end)
                last = bisect_left(lines, span.end, key=lambda line: line.start)
                target = " ".join(filter(None, (self._zones.get(line.start) for line in lines[first:last])))
                form = None
                if kind == "gloss":
                    target, form = self._words.get(span.start, target), writable(span.note)
                add(group, "span", span.text, target=target or f"#{self._name}", n=form)

    def _block(self, division: Element, block: Block, name: str) -> None:
        zones, kind = self._zones, re.sub(r"\W+", "-", block.kind) or None
        if placed := [each for each in block.lines if each.start not in self._leaf.guessed]:
            zone = add(self._surface, "zone", xml_id=name, type=kind, points=written(block.polygon))
            for number, each in enumerate(placed, 1):
                zones[each.start] = f"#{name}_l{number}"
                add(zone, "zone", xml_id=f"{name}_l{number}", type="line", points=written(each.line.polygon))
        about = {"facs": f"#{name}" if placed else None, "xml_lang": self._language}
        about["style"] = "direction: rtl" if block.lines[0].line.direction == "rtl" else None
        if not block.cells:
            self._breaks = [(each.start, zones.get(each.start)) for each in block.lines]
            self._run(
                add(division, "ab", "\n", type=kind, **about), block.lines[0].start, block.lines[-1].end
            )
            return
        table = add(division, "table", **about)
        for cells in block.grid:
            row = add(table, "row")
            for lines in cells:
                self._cell(add(row, "cell", ""), lines)

    def _cell(self, cell: Element, lines: list[PlacedLine]) -> None:
        for each in lines:  # those of one cell need not follow each other in the text
            self._breaks = [(each.start, self._zones.get(each.start))]
            _append(cell, " " * (each is not lines[0]))
            self._run(cell, each.start, each.end)

    def _run(self, parent: Element, start: int, end: int) -> None:
        """A stretch of the text, with its glossed words."""
        for span in _within(self._layers.get("gloss", []), start, end):
            if span.start < start:  # a second gloss of the same word
                continue
            self._abbreviated(parent, start, span.start)
            self._break(parent, span.start)
            name = f"{self._name}_w{len(self._words) + 1}"
            self._words[span.start] = f"#{name}"
            self._abbreviated(add(parent, "w", xml_id=name), span.start, span.end)
            start = span.end
        self._abbreviated(parent, start, end)

    def _abbreviated(self, parent: Element, start: int, end: int) -> None:
        for span in _within(self._choices, start, end):
            self._doubted(parent, start, span.start)
            self._break(parent, span.start)
            choice, on_page = add(parent, "choice"), self._text[span.start : span.end]
            self._doubted(add(choice, "abbr"), span.start, span.end)
            for text in (span.text, *span.alternatives):
                if span.alternatives and text == re.sub(r"[-\s]", "", on_page):  # left as it is written
                    continue
                doubt = "low" if span.alternatives else None
                # Words that are written out keep the scribe's u for v, so these do too.
                spelt = text if "v" in on_page.lower() else text.translate(_U_FOR_V)
                supplied = span.supplied if text == span.text else []
                _expand(add(choice, "expan", "", resp="#collatio", cert=doubt), spelt, supplied)
            start = span.end
        self._doubted(parent, start, end)

    def _doubted(self, parent: Element, start: int, end: int) -> None:
        for word in self._unclear[bisect_left(self._unclear, start + 1, key=lambda word: word.end) :]:
            if word.start >= end or start == end:
                break
            first, last = max(start, word.start), min(end, word.end)
            self._plain(parent, start, first)
            self._break(parent, first)
            self._plain(add(parent, "unclear", resp="#collatio"), first, last)
            start = last
        self._plain(parent, start, end)

    def _plain(self, parent: Element, start: int, end: int) -> None:
        while start < end:
            self._break(parent, start)
            stop = min(end, self._breaks[0][0]) if self._breaks else end
            first, *rest = self._text[start:stop].split(GAP)
            _append(parent, first)
            for text in rest:
                add(parent, "gap", reason="illegible").tail = text
            start = stop

    def _break(self, parent: Element, at: int) -> None:
        """Begin a line, if one begins here."""
        if self._breaks and self._breaks[0][0] == at:
            joins = {"break": "no", "resp": "#collatio"} if at in self._joined else {}
            if _BROKEN.search(self._text, max(0, at - 20), at):
                joins = {"break": "no"}
            add(parent, "lb", n=line_number(self._text, at), facs=self._breaks.pop(0)[1], **joins)


def _within(spans: list[Span], start: int, end: int) -> Iterator[Span]:
    first = bisect_left(spans, start, key=lambda span: span.start)
    return takewhile(lambda span: span.end <= end, (spans[at] for at in range(first, len(spans))))


def _expand(expansion: Element, text: str, supplied: list[tuple[int, int]]) -> None:
    at = 0
    for start, end in supplied:
        _append(expansion, text[at:start])
        add(expansion, "ex", text[start:end])
        at = end
    _append(expansion, text[at:])


def _append(parent: Element, text: str) -> None:
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + writable(text)
    else:
        parent.text = (parent.text or "") + writable(text)
