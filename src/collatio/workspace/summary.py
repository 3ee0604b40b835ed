"""Counting a workspace's pages."""

import os

from pydantic import BaseModel

from collatio.errors import RecordError, UsageError
from collatio.page import Page
from collatio.workspace.store import Workspace


class Summary(BaseModel):
    """How many pages are in each state. `failures` and `flags` give the reason for each page by name."""

    total: int = 0
    ok: int = 0
    flagged: int = 0
    blank: int = 0
    failed: int = 0
    corrected: int = 0  # also counted as ok or blank
    waiting: int = 0
    failures: dict[str, str] = {}
    flags: dict[str, str] = {}

    def count(self, page: Page) -> None:
        if page.error and not page.correction:
            self.count_failure(page.name, page.error)
            return
        self.waiting -= 1
        setattr(self, page.status, getattr(self, page.status) + 1)
        self.corrected += page.correction is not None
        if page.flags:
            self.flags[page.name] = "; ".join(dict.fromkeys(flag.note or flag.kind for flag in page.flags))

    def count_failure(self, name: str, cause: str) -> None:
        self.waiting -= 1
        self.failed += 1
        self.failures[name] = cause


def status(out: str | os.PathLike[str]) -> Summary:
    """How far the workspace `out` has come. It may be asked while a run is going on."""
    workspace = Workspace(out)
    if not workspace.exists():
        raise UsageError(f"{out}: not a Collatio workspace")
    names = workspace.names()
    summary = Summary(total=len(names), waiting=len(names))
    for name in names:
        try:
            if page := workspace.page(name):
                summary.count(page)
        except RecordError as error:
            summary.count_failure(name, str(error))
    return summary
