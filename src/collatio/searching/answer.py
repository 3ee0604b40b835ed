"""What a search gives."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from collatio.page import Box, Page
from collatio.searching import terms
from collatio.searching.matching import Matcher
from collatio.searching.updating import expansions
from collatio.text.geometry import boxes, laid_out, line_number, placed_lines

_CONTEXT = 60  # characters on either side
_MOST_MATCHES = 50
_BREAK = terms.Token(terms.BREAK, 0, 0)


class Match(BaseModel):
    text: str  # as written
    start: int  # in the page's text
    end: int
    line: int  # from 1
    edits: float  # 0 for an exact match; a letter of like shape counts as half
    boxes: list[Box]
    before: str
    after: str


class Hit(BaseModel):
    """A page that holds all that was sought."""

    page: str
    text: str  # the best match in its context
    label: str
    title: str
    shelfmark: str
    checked: bool
    exact: bool
    count: int  # of matches on the page
    matches: list[Match]  # the best first


class Answer(BaseModel):
    query: str
    hits: list[Hit]  # the best first
    total: int  # pages that match, beyond the limit too
    exact: int  # of those, the pages that match exactly
    complete: bool  # if not, there were too many near matches to try, and the furthest were left out
    pages: int  # in the workspace
    unreadable_pages: int  # failed, or so poorly read that a miss there means nothing
    waiting_pages: int  # not read yet


def hit(page: Page, matchers: Sequence[Matcher], error: float, exact: bool) -> Hit | None:
    """The first matcher's places lead. None if the page has changed meanwhile, and has no match now."""
    words = [word for passage in terms.passages(page.text, expansions(page)) for word in (*passage, _BREAK)]
    written = [word.term for word in words]
    found = sorted(
        (edits, rank, words[first].start, words[last].end)
        for rank, matcher in enumerate(matchers)
        for edits, first, last in matcher.places(written, error)
    )
    spans, taken = [], bytearray(len(page.text))
    for edits, _, start, end in found:
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            spans.append((edits, start, end))
    if not spans:
        return None
    text, lines = page.text, list(placed_lines(laid_out(page)))
    matches = [
        Match(
            text=text[start:end],
            start=start,
            end=end,
            line=line_number(text, start),
            edits=edits,
            boxes=boxes(lines, start, end),
            before=_before(text, start),
            after=_before(text[end : end + _CONTEXT + 1][::-1], _CONTEXT + 1)[::-1],
        )
        for edits, start, end in spans[:_MOST_MATCHES]
    ]
    return Hit(
        page=page.name,
        text=" ".join((matches[0].before + matches[0].text + matches[0].after).split()),
        label=page.label,
        title=page.document.title if page.document else "",
        shelfmark=page.document.shelfmark if page.document else "",
        checked=bool(page.correction and page.correction.checked),
        exact=exact,
        count=len(spans),
        matches=matches,
    )


def _before(text: str, end: int) -> str:
    """Whole words, on one line."""
    near = re.sub(r"\s", " ", text[max(0, end - _CONTEXT - 1) : end])
    return near[near.find(" ") + 1 :] if len(near) > _CONTEXT else near
