"""From a reply, whole or broken off, to its text."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from lxml import etree

from collatio.checks.chatter import without_wrapping
from collatio.engines.models.family import Parser
from collatio.errors import InputError
from collatio.formats import blocks, flow, html, markdown
from collatio.formats.xml import Element, local_name
from collatio.text.markup import strip_markup
from collatio.text.profiles import GAP
from collatio.workspace.record import clean

_OPENINGS: dict[Parser, re.Pattern[str]] = {
    "json": re.compile(r'(?:\[\s*)?\{\s*"(?:bbox|bbox_2d|category|label)"'),
    "html": re.compile(r"<div data-"),
    "xml": re.compile(r"<HistoricalDocument\b"),
}
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff\ud800-\udfff]")
# DeepSeek's boxes and end token, and the table cells of PaddleOCR-VL.
_TOKENS = re.compile(r"<\|(ref|det)\|>[^<]*<\|/\1\|>|<[|｜][^<>|｜]{1,40}[|｜]>|(?:^|(?<=<nl>))<[felux]cel>")
_CELL = re.compile(r"<[felux]cel>")
_BLOCK_START = re.compile(r'\{\s*(?="(?:bbox|bbox_2d|category|label)")')
_CATEGORY = re.compile(r'"(?:category|label)"\s*:\s*"([^"]*)"')
_TEXT = re.compile(r'"(?:text|content)"\s*:\s*"(.*?)(?:"(?=,\s*"\w+"\s*:|\}?[\s,\]}]{0,40}\Z)|\Z)', re.DOTALL)
_ESCAPE = re.compile(r'(?:\\u[\dA-Fa-f]{4})+|\\["\\/nt]')
_XML_WRAPS: dict[str, flow.Wrap] = {
    **dict.fromkeys(["Metadata", "Description"], None),
    **dict.fromkeys(["Page", "Header", "Body", "Footer", "Paragraph", "MarginalNote"], flow.PARAGRAPH),
    **dict.fromkeys(["Line", "Heading", "Row"], flow.LINE),
    **dict.fromkeys(["Gap", "Illegible"], (GAP, "")),
    "Cell": flow.CELL,
}


class Parsed(NamedTuple):
    text: str
    notes: list[str]
    fault: str | None = None  # why some text may have been lost


def parse(reply: str, parser: Parser) -> Parsed:
    text, notes = without_wrapping(_CONTROLS.sub("", clean(reply)))
    # Models do not always answer in their family's form, and servers do not always give their true names.
    found = next(((p, at) for p, opening in _OPENINGS.items() if (at := opening.search(text, 0, 400))), None)
    fault = None
    try:
        if parser == "verbatim":
            pass
        elif found:
            parser, text = found[0], text[found[1].start() :]
            text, fault = _json(text) if parser == "json" else _xml(text) if parser == "xml" else _html(text)
        elif parser == "json" and not text.strip("[] \n"):
            text = ""
        else:
            text = _CELL.sub("\t", _TOKENS.sub("", text)).replace("<nl>", "\n")
            pages = [] if parser == "plain" else markdown.read_pages(text)
            text = "\n\n".join(page.text for page in pages) if pages else strip_markup(text)
    except InputError as error:
        text, fault = "", str(error)
    return Parsed(clean(_CONTROLS.sub("", text)).strip(), notes, fault)


def _html(text: str) -> tuple[str, None]:
    return "\n\n".join(page.text for page in html.read_pages(text, "the reply")), None


def _json(text: str) -> tuple[str, str | None]:
    with suppress(InputError):
        if pages := blocks.read_pages(text if text.startswith("[") else f"[{text}]", "the reply"):
            return "\n\n".join(page.text for page in pages), None
    # Models leave quotes and backslashes unescaped, so a text is taken to end only where its block does.
    salvaged = [
        {"category": kind[1] if (kind := _CATEGORY.search(block)) else "text", "text": _unescaped(words[1])}
        for block in _BLOCK_START.split(text)
        if (words := _TEXT.search(block))
    ]
    return blocks.read_pages(json.dumps(salvaged), "the reply")[0].text, "the reply's JSON is broken"


def _unescaped(text: str) -> str:
    return _CONTROLS.sub("", _ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), text))


def _xml(text: str) -> tuple[str, str | None]:
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    # Scribes wrote "&", and a recovering parser would drop it.
    root: Element | None = etree.fromstring(
        re.sub(r"&(?!amp;|lt;|gt;|quot;|apos;|#)", "&amp;", text).encode(), parser
    )
    pages = (
        [] if root is None else flow.pages(root, lambda each: _XML_WRAPS.get(local_name(each), flow.INLINE))
    )
    return "\n\n".join(pages), "the reply's XML is broken" if parser.error_log.filter_from_errors() else None
