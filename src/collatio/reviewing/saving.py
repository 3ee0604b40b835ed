"""Storing what was edited in the app, so that no other writer's work is lost."""

from typing import Literal

from pydantic import BaseModel

from collatio.errors import UsageError
from collatio.formats.files import MAX_PAGE_LENGTH
from collatio.page import Page
from collatio.reviewing.drafts import Draft, correction_of, draft_of, tidy
from collatio.reviewing.history import History, Kind
from collatio.reviewing.merging import merge
from collatio.workspace import Workspace
from collatio.workspace.corrections import shown_as
from collatio.workspace.record import derive, sound, text_hash


class Edit(BaseModel):
    revision: str  # of the page as this tab last knew it
    base: Draft  # and its state then
    draft: Draft
    tab: str = ""
    kind: Literal["edited", "restored"] = "edited"


class Saved(BaseModel):
    page: Page
    merged: bool = False  # with what someone else had saved meanwhile
    displaced: list[str] = []  # their lines that gave way, which the history keeps


def revision(page: Page) -> str:
    return text_hash(page.correction.model_dump_json() if page.correction else page.text)


def save(workspace: Workspace, name: str, edit: Edit) -> Saved:
    draft = edit.draft
    if sum(len(row.gap) + len(row.text) for row in draft.rows) > MAX_PAGE_LENGTH:
        raise UsageError(f"{name}: longer than the limit of {MAX_PAGE_LENGTH:,} characters for a page")
    if any(row.region is not None and not 0 <= row.region < len(draft.regions) for row in draft.rows):
        raise UsageError(f"{name}: a line lies in a region that the page does not have")
    history, merged = History(workspace, name), False
    displaced: list[str] = []

    def change(page: Page) -> None:
        nonlocal merged, displaced
        derive(page)
        history.keep(page, "found")
        before, mine = page.correction, tidy(draft)
        # A new reading by an engine needs no merging: it stays in the record, and the person's text wins.
        if before and revision(page) != edit.revision:
            theirs = draft_of(page)
            for row in theirs.rows if theirs.regions != mine.regions else []:
                row.region = None
            mine.rows, displaced = merge(tidy(edit.base).rows, mine.rows, theirs.rows)
            mine.checked = theirs.checked if mine.checked == edit.base.checked else mine.checked
            merged = True
        after = correction_of(mine)
        kind: Kind = "merged" if merged else "checked" if mine.checked > edit.base.checked else edit.kind
        page.correction, page.size, page.rotation = after, mine.size, mine.rotation
        history.keep(page, kind, edit.tab)
        # With every edit undone, the page is the engine's again, and a better reading may replace it.
        for reading in sound(page)[-1:]:
            if reading.text == after.text and not mine.checked:
                untouched = draft_of(shown_as(page, reading)).rows
                page.correction = None if untouched == mine.rows else after

    page = workspace.update(name, change)
    return Saved(page=page, merged=merged, displaced=displaced)
