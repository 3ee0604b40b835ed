"""Sparing a routed run that would decide all as before.

One page's route depends on all the others, so the run is settled whole or not at all.
"""

import hashlib
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, ValidationError

from collatio.errors import WorkspaceError
from collatio.pipeline.collecting import uncollected
from collatio.pipeline.marks import Marks
from collatio.pipeline.routing import RoutedJob
from collatio.pipeline.run import Run
from collatio.pipeline.sitting import Sitting
from collatio.workspace.disk import Disk
from collatio.workspace.ledger import Brief

_FILE = "routed"


class _Settlement(BaseModel):
    format: Literal[1] = 1
    state: str
    escalated: dict[str, int]
    for_person: dict[str, str]
    expected_cer: float | None
    warnings: list[str]


def settle(sitting: Sitting, job: RoutedJob, run: Run, warnings: list[str]) -> None:
    """Call after the budgets are spent. Nothing is settled while a tier has a page to try again."""
    is_owed = any(
        each.is_open and set(each.sent_to[1:]) - set(each.read_by) for each in job.standings.values()
    )
    if not (run.stopped or is_owed) and (state := _state(sitting, job)[0]):
        result = run.model_dump(include={"escalated", "for_person", "expected_cer"})
        settlement = _Settlement(state=state, warnings=warnings, **result)
        disk = Disk(sitting.workspace.private)
        with suppress(WorkspaceError), disk.locked(wait=1):
            disk.write(sitting.workspace.private / _FILE, settlement.model_dump_json())


def is_settled(sitting: Sitting, job: RoutedJob, run: Run) -> bool:
    """If so, `run` is filled in. The pages that failed are tried again first, and must fail as they did."""
    try:
        settlement = _Settlement.model_validate_json((sitting.workspace.private / _FILE).read_bytes())
    except (OSError, ValidationError):
        return False
    state, briefs = _state(sitting, job)
    if state != settlement.state:
        return False
    failed = [scan for scan in sitting.scans if briefs[scan.name].failure]
    sitting.work(job, job.lineup.engines, failed, sitting.tally(failed, "Trying again"))
    if job.ledger.stopped or any(
        sitting.workspace.stamp(scan.name) != briefs[scan.name].stamp for scan in failed
    ):
        return False
    for name in run.names:
        run.count(briefs[name])
    run.reused, run.expected_cer = run.total - len(failed), settlement.expected_cer
    run.escalated, run.for_person = settlement.escalated, settlement.for_person
    job.account(run)
    for warning in settlement.warnings:
        sitting.report(warning)
    return True


@uncollected()
def _state(sitting: Sitting, job: RoutedJob) -> tuple[str, dict[str, Brief]]:
    """Stands for the plan, the pages and every record of the workspace. Empty if that cannot be told."""
    briefs = {brief.name: brief for brief in sitting.workspace.briefs(sitting.workspace.names())}
    marks, plan = Marks(job.lineup, sitting.has_metadata), job.lineup.plan
    brought = [marks.of(scan) for scan in sitting.scans if scan.name in briefs]
    if len(brought) < len(sitting.scans) or not all(brought):
        return "", briefs
    stamps = [brief.stamp for brief in briefs.values()]
    shared = [tier.budget is plan.escalate[0].budget for tier in plan.escalate]
    return hashlib.sha256(repr([plan, shared, brought, job.styles, stamps]).encode()).hexdigest(), briefs
