"""Cutting pages into what is translated at once, across line and page breaks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import regex

from collatio.page import Page
from collatio.text.alignment import Span

Unit = Literal["passage", "sentence", "line"]

# Characters. Scribes often mark no end of a sentence, so an endless one is cut at its best pause.
_SENTENCE, _PASSAGE, _ACROSS_PAGES = 600, 800, 1400
_CONTEXT = 300

# A point after a lone letter, a numeral between points or a title ends no sentence.
_NO_END = r"(?<!(?:^|[\s.])\p{L}\p{M}*|\.[ivxlcdmjuIVXLCDM]+|\b(?:Mr|Mrs|Dr|St|Rev|[Ff]ol|[Cc]ap|[Nn]o))"
_STOP = rf"(?:(?=\.){_NO_END}\.+|[!?؟۔।]+)[\p{{Pe}}\p{{Pf}}\"']*"
_END = regex.compile(rf"{_STOP}(?=\s+[^\s\p{{Ll}}])|[。！？]|(?P<paragraph>\n[^\S\n]*\n)|(?=¶)")
_CLOSED = regex.compile(rf"(?:{_STOP}|[。！？])\Z")
_PAUSES = [regex.compile(rf"(?r){pause}") for pause in (r"[.;:؛]\s", r"[,،/·]\s", r"\n", r"\s")]
_LINE = regex.compile(r"[^\n]+")


class Piece(NamedTuple):
    """A span of one page's text."""

    page: Page
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.page.text[self.start : self.end]


@dataclass
class Passage:
    pieces: list[Piece]
    before: str = ""  # the text around it, as context
    after: str = ""
    language: str | None = None
    text: str = field(init=False)

    def __post_init__(self) -> None:
        self.text = "\n".join(piece.text for piece in self.pieces)


def passages(pages: Iterable[Page], unit: Unit) -> Iterator[Passage]:
    """In order, reading one page ahead. Each page is cut afresh, so a correction moves no cut elsewhere."""
    held: list[Piece] = []
    before, previous, is_next = "", None, False
    for page in pages:
        is_next = is_next and previous is not None and _follows(previous, page)  # a blank page is passed over
        runs_on = is_next and unit != "line" and _runs_on(held[-1].page.text, page.text)
        for span in _spans(page.text, unit, runs_on):
            piece = Piece(page, *span)
            if runs_on and sum(each.end - each.start for each in (*held, piece)) <= _ACROSS_PAGES:
                held.append(piece)
            else:
                if held:
                    after = page.text[piece.start : piece.start + _CONTEXT + 1] * is_next
                    yield (passage := Passage(held, before, _shortened(after, keep_end=False)))
                    before = _shortened(f"{before}\n{passage.text}".lstrip(), keep_end=True) * is_next
                held = [piece]
            runs_on, is_next = False, True
        previous = page
    if held:
        yield Passage(held, before)


def _follows(page: Page, following: Page) -> bool:
    return page.document == following.document and following.order == page.order + 1


def _runs_on(text: str, following: str) -> bool:
    """Whether a sentence goes over the page break. A short last line, like a signature, ends one."""
    lines, opening = text.strip().split("\n"), following.lstrip()[:1]
    is_full = len(lines[-1]) * len(lines) > 0.6 * len(text)
    return opening.islower() or (is_full and not _CLOSED.search(lines[-1][-40:]))


def _shortened(text: str, keep_end: bool) -> str:
    if len(text) <= _CONTEXT:
        return text
    return text[-_CONTEXT:].split(maxsplit=1)[-1] if keep_end else text.rsplit(maxsplit=1)[0][:_CONTEXT]


def _spans(text: str, unit: Unit, runs_on: bool) -> Iterator[Span]:
    if unit == "line":
        for line in _LINE.finditer(text):
            yield from _cut(text, *line.span(), _ACROSS_PAGES)
        return
    gathered: Span | None = None
    for number, (start, end, ends_paragraph) in enumerate(_sentences(text)):
        if gathered and end - gathered[0] > _PASSAGE:
            yield gathered
            gathered = None
        gathered = (gathered[0] if gathered else start), end
        # The end of the last page's sentence stands alone, to be joined to its beginning.
        if unit == "sentence" or ends_paragraph or (number == 0 and runs_on):
            yield gathered
            gathered = None
    if gathered:
        yield gathered


def _sentences(text: str) -> Iterator[tuple[int, int, bool]]:
    ends = [(found.end(), bool(found["paragraph"])) for found in _END.finditer(text)]
    start = 0
    for end, ends_paragraph in [*ends, (len(text), False)]:
        spans = list(_cut(text, start, end, _SENTENCE))
        for span in spans:
            yield *span, span == spans[-1] and (ends_paragraph or text.startswith("\n\n", span[1]))
        start = end


def _cut(text: str, start: int, end: int, longest: int) -> Iterator[Span]:
    """Spans without white space at their ends."""
    while start < end:
        stop = end
        if end - start > longest:
            pauses = (pause.search(text, start + longest // 2, start + longest) for pause in _PAUSES)
            stop = next((found.end() for found in pauses if found), start + longest)
        part = text[start:stop]
        if part.strip():
            yield stop - len(part.lstrip()), start + len(part.rstrip())
        start = stop
