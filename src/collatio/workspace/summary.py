"""Counting a workspace's pages."""

import os

from pydantic import BaseModel

from collatio.page import Page
from collatio.workspace.ledger import Brief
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

    def count(self, page: Page | Brief) -> None:
        brief = Brief.of(page) if isinstance(page, Page) else page
        if brief.failure:
            self.count_failure(brief.name, brief.failure)
            return
        self.waiting -= 1
        setattr(self, brief.status, getattr(self, brief.status) + 1)
        self.corrected += brief.corrected
        if brief.doubts:
            self.flags[brief.name] = brief.doubts

    def count_failure(self, name: str, cause: str) -> None:
        self.waiting -= 1
        self.failed += 1
        self.failures[name] = cause


def status(out: str | os.PathLike[str]) -> Summary:
    """How far the workspace `out` has come. It may be asked while a run is going on."""
    workspace = Workspace.open(out)
    names = workspace.names()
    summary = Summary(total=len(names), waiting=len(names))
    for brief in workspace.briefs(names):
        summary.count(brief)
    return summary
