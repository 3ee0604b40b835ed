"""`collatio search`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import collatio
from collatio.cli.status import AsJson
from collatio.text.wording import plural, printable

if TYPE_CHECKING:
    from collatio.searching import Answer


def search(
    out: Annotated[Path, typer.Argument(help="A workspace that `transcribe` made.")],
    query: Annotated[
        list[str], typer.Argument(help="""Words, '"a phrase"', or a prefix such as 'episcop*'.""")
    ],
    fuzzy: Annotated[
        bool, typer.Option("--fuzzy/--exact", help="Also find words that may have been misread.")
    ] = True,
    document: Annotated[
        str | None, typer.Option(help="Keep to the document with this title or shelfmark.")
    ] = None,
    limit: Annotated[int, typer.Option(min=0, help="The most pages to show.")] = 20,
    offset: Annotated[int, typer.Option(min=0, help="Pass over so many of the best pages.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Find words and phrases, however they were spelt, abbreviated or misread."""
    answer = collatio.search(
        out, " ".join(query), fuzzy=fuzzy, limit=limit, offset=offset, document=document, progress=_progress
    )
    if as_json:
        print(answer.model_dump_json())
        return
    for hit in answer.hits:
        best = hit.matches[0]
        about = [hit.shelfmark, hit.label, f"line {best.line}", f"{hit.count} matches" * (hit.count > 1)]
        about += ["near match" * (not hit.exact), "checked" * hit.checked]
        typer.echo(
            typer.style(printable(hit.page), bold=True) + printable(f" ({', '.join(filter(None, about))})")
        )
        match = typer.style(printable(f"[{' '.join(best.text.split())}]"), fg="yellow", bold=True)
        typer.echo(f"    {printable(best.before.lstrip())}{match}{printable(best.after.rstrip())}")
    print(_describe(answer))


def _describe(answer: "Answer") -> str:
    found = (
        f"Found on {'at least ' * (not answer.complete)}{answer.total:,} of {plural(answer.pages, 'page')}"
    )
    if answer.exact < answer.total:
        found += f", exactly on {answer.exact:,}"
    rows = [found + "." if answer.total else f"Not found in {plural(answer.pages, 'page')}."]
    if len(answer.hits) < answer.total:
        rows.append(f"{len(answer.hits):,} shown; --limit and --offset show others.")
    if answer.unreadable_pages:
        pages = plural(answer.unreadable_pages, "page")
        rows.append(f"{pages} failed or read too poorly for a miss there to mean anything.")
    if answer.waiting_pages:
        rows.append(f"{plural(answer.waiting_pages, 'page')} not read yet.")
    return "\n".join(rows)


def _progress(done: int, total: int) -> None:
    if total > 1000:
        print(f"Indexed {done:,} of {total:,} pages", end="\n" if done == total else "\r", file=sys.stderr)
