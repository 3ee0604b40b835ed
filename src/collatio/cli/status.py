"""`collatio status`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import collatio

if TYPE_CHECKING:
    from collatio.workspace import Summary

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON alone.")]

_MOST_LISTED = 20


def status(
    out: Annotated[Path, typer.Argument(help="A workspace that `transcribe` made.")], as_json: AsJson = False
) -> None:
    """Show how many pages are done, and which failed or are in doubt."""
    summary = collatio.status(out)
    print(summary.model_dump_json() if as_json else describe(summary))
    raise typer.Exit(1 if summary.failed else 0)


def describe(summary: "Summary") -> str:
    states = ("ok", "flagged", "blank", "failed", "waiting")
    counts = ", ".join(f"{getattr(summary, state):,} {state}" for state in states if getattr(summary, state))
    corrected = f" ({summary.corrected:,} corrected by hand)" if summary.corrected else ""
    rows = [f"{summary.total:,} page{'s' * (summary.total != 1)}: {counts}{corrected}"]
    for title, reasons in (("Flagged", summary.flags), ("Failed", summary.failures)):
        rows += [f"{title}: {name}: {reason}" for name, reason in list(reasons.items())[:_MOST_LISTED]]
        if len(reasons) > _MOST_LISTED:
            rows.append(f"{title}: {len(reasons) - _MOST_LISTED:,} more; --json lists all")
    return "\n".join(map(printable, rows))


def printable(row: str) -> str:
    """Neither a file's name nor a server's words must be able to steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in row)
