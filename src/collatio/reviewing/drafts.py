"""A page's text as the rows that the editor works on, and back."""

from typing import Literal

from pydantic import BaseModel, Field

from collatio.page import Correction, Line, Page, Region, Word
from collatio.text.geometry import laid_out, placed_lines
from collatio.text.placing import place, words_of
from collatio.workspace.record import clean

MAX_ROWS = 50_000


class Row(Line):
    gap: str = Field("\n", pattern=r"^\s*$")  # before it: a line break, an empty line, or a table's tabs


class Draft(BaseModel):
    rows: list[Row] = Field(max_length=MAX_ROWS)
    regions: list[Region] = []
    size: tuple[int, int] | None = None
    rotation: Literal[0, 90, 180, 270] = 0
    began_from: str | None = None
    checked: bool = False


def draft_of(page: Page) -> Draft:
    """Its rows spell the text exactly, and have one Word for each run between white space."""
    page = laid_out(page)
    placed = list(placed_lines(page))
    # The text may break its lines elsewhere.
    if any("\n" in page.text[each.start : each.end] for each in placed):
        placed = list(placed_lines(page.model_copy(update={"lines": place(page.text, page.lines)})))
    rows, end = [], 0
    for line, start, stop, words in placed:
        gap = page.text[end:start] if end else "\n" + page.text[:start]
        own = {"text": page.text[start:stop], "words": [each.word for each in words], "gap": gap}
        rows.append(Row(**dict(line) | own))
        end = stop
    correction = page.correction or Correction(text="", began_from=page.chosen)
    frame = {"regions": page.regions, "size": page.size, "rotation": page.rotation}
    return Draft(rows=rows, began_from=correction.began_from, checked=correction.checked, **frame)


def correction_of(draft: Draft) -> Correction:
    return Correction(
        text="".join(row.gap + row.text for row in draft.rows).lstrip("\n"),
        lines=[Line(**{field: getattr(row, field) for field in Line.model_fields}) for row in draft.rows],
        regions=draft.regions,
        began_from=draft.began_from,
        checked=draft.checked,
    )


def tidy(draft: Draft) -> Draft:
    """The draft as it is stored, whatever was typed or pasted into it."""
    rows = []
    for row in draft.rows:
        words = [word.model_copy(update={"text": clean(word.text)}) for word in row.words]
        own = {"text": clean(row.text).replace("\n", " ").strip(), "gap": row.gap.replace("\r", "") or " "}
        row = row.model_copy(update=own)
        row.words = words if _spell(words, row.text) else words_of(row.model_copy(update={"words": []}))
        rows += [row] if row.text else []
    return draft.model_copy(update={"rows": rows})


def _spell(words: list[Word], text: str) -> bool:
    return [word.text for word in words] == text.split()
