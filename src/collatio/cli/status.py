"""`collatio status`."""

from collections import Counter
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import collatio
from collatio.text.money import dollars
from collatio.text.wording import plural, printable

if TYPE_CHECKING:
    from collatio.workspace import Overview, Summary

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON alone.")]

_MOST_LISTED = 20


def status(
    out: Annotated[Path, typer.Argument(help="A workspace that `transcribe` made.")], as_json: AsJson = False
) -> None:
    """Show how many pages are done, which failed or are in doubt, and how the jobs are getting on."""
    overview = collatio.status(out)
    print(overview.model_dump_json() if as_json else "\n".join([describe(overview), *_account(overview)]))
    raise typer.Exit(1 if overview.failed else 0)


def describe(summary: "Summary") -> str:
    states = ("ok", "flagged", "blank", "failed", "waiting")
    counts = ", ".join(f"{getattr(summary, state):,} {state}" for state in states if getattr(summary, state))
    corrected = f" ({summary.corrected:,} corrected by hand)" if summary.corrected else ""
    first = f"{plural(summary.total, 'page')}: {counts or 'nothing to do'}{corrected}"
    return "\n".join([first, *listed("Flagged", summary.flags), *listed("Failed", summary.failures)])


def _account(overview: "Overview") -> list[str]:
    rows = listed("For a person", overview.for_person)
    if overview.failed > 1:
        rows += listed("Cause", {cause: plural(count, "page") for cause, count in overview.causes.items()})
    if any(job.task or job.state != "finished" for job in overview.jobs):
        states = Counter[str](job.state for job in overview.jobs)
        states["not started"] = overview.jobs[0].shards - len(overview.jobs)
        rows.append("Jobs: " + ", ".join(f"{count:,} {state}" for state, count in states.items() if count))
        noted = [job for job in overview.jobs if job.note]
        rows += listed("Job", {f"{job.shard}/{job.shards} {job.state}": job.note for job in noted})
    if overview.rate:
        left = overview.seconds_left
        rows.append(
            f"Rate: {overview.rate:,.2f} pages/s"
            + (f", {timedelta(seconds=round(left))} left" if left else "")
        )
    if overview.cost != 0:
        rows.append(f"Read so far for {spent_on(overview.cost)}")
    return rows


def listed(title: str, reasons: dict[str, str]) -> list[str]:
    rows = [printable(f"{title}: {name}: {why}") for name, why in islice(reasons.items(), _MOST_LISTED)]
    if len(reasons) > _MOST_LISTED:
        rows.append(f"{title}: {len(reasons) - _MOST_LISTED:,} more; --json lists all")
    return rows


def spent_on(cost: float | None) -> str:
    return "an unknown cost (set price_input and price_output)" if cost is None else dollars(cost)
