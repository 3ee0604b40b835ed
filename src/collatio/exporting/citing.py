"""Quoting a page so that a reader can find the place, and knows how far to trust the words."""

import re

from collatio.errors import UsageError
from collatio.formats.leaf import standing
from collatio.page import Page
from collatio.text.geometry import line_number

_FOLIO = re.compile(r"\d+\s?(bis|ter)?\s?[rv][ab]?|\d+[ab]", re.IGNORECASE)
_PAGE = re.compile(r"\d+|[ivxlcdm]+", re.IGNORECASE)


def citation(page: Page, start: int, end: int) -> str:
    """Quote a span of the page's text, with its shelfmark, folio and line. A bar marks each line's end."""
    span = page.text[start:end]
    if not (0 <= start <= end <= len(page.text) and span.strip()):
        raise UsageError(f"{page.name}: has no text to quote from {start} to {end}")
    start += len(span) - len(span.lstrip())
    rows = [" ".join(row.split()) for row in span.split("\n") if row.strip()]
    first = line_number(page.text, start)
    lines = f"line {first}" if len(rows) == 1 else f"lines {first}–{first + len(rows) - 1}"
    names = [page.document.title, page.document.shelfmark] if page.document else []
    place = ", ".join(dict.fromkeys(filter(None, [*names, folio(page), lines])))
    return f"“{' | '.join(rows)}” ({place}; {standing(page)})"


def folio(page: Page) -> str:
    """An image's place in its folder is no page number, so a page without a label goes by its name."""
    if not page.label:
        return f"image {page.name}"
    kind = "fol. " if _FOLIO.fullmatch(page.label) else "p. " if _PAGE.fullmatch(page.label) else ""
    return kind + page.label
