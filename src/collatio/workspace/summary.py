"""Counting a workspace's pages."""

import os
import re
from collections import Counter

from pydantic import BaseModel

from collatio.page import Page
from collatio.workspace.jobs import JobReport, Jobs, rate_of
from collatio.workspace.ledger import Brief
from collatio.workspace.store import Workspace

# The file or address that a failure begins with, and the detail in brackets that it ends with.
_PARTICULARS = re.compile(r"^(?:/|\\\\|\w:\\|https?://).*?: | \(.*\)$")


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


class Overview(Summary):
    """A workspace as a whole, whichever runs and jobs have worked on it."""

    causes: dict[str, int] = {}  # how many pages failed of each, the commonest first
    for_person: dict[str, str] = {}  # why each page waits for a person
    cost: float | None = 0  # US dollars, of all the readings; None if a price is unknown
    rate: float | None = None  # pages a second
    seconds_left: float | None = None  # at that rate, while jobs are running
    jobs: list[JobReport] = []


def status(out: str | os.PathLike[str]) -> Overview:
    """How far the workspace `out` has come. It may be asked while a run is going on."""
    workspace = Workspace.open(out)
    names, jobs, costs = workspace.names(), Jobs(workspace).latest(), []
    overview = Overview(total=len(names), waiting=len(names), jobs=jobs, rate=rate_of(jobs))
    for brief in workspace.briefs(names):
        overview.count(brief)
        costs.append(brief.cost)
        if brief.for_person:
            overview.for_person[brief.name] = brief.why_person
    overview.cost = None if None in costs else sum(filter(None, costs))
    causes = Counter(_PARTICULARS.sub("", failure) for failure in overview.failures.values())
    overview.causes = dict(causes.most_common())
    if overview.rate and any(job.state == "running" for job in jobs):
        left = max(overview.waiting, sum(job.total - job.done for job in jobs))  # some may be read anew
        overview.seconds_left = left / overview.rate
    return overview
