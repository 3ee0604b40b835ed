"""`collatio catalogue`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import collatio
from collatio.cli.engines import SettingsFile
from collatio.cli.status import AsJson
from collatio.text.paths import path_of
from collatio.text.wording import plural, printable

if TYPE_CHECKING:
    from collatio.cataloguing import Catalogue, Record

_MOST_LISTED = 8


def catalogue(
    source: Annotated[Path, typer.Argument(help="A workspace, or a file of text.")],
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="A folder for catalogue.json and catalogue.csv.")
    ] = None,
    engine: Annotated[
        str | None, typer.Option(help="A model, as KIND:MODEL[@URL], for all but language, script and date.")
    ] = None,
    document: Annotated[
        str | None, typer.Option(help="Only the document of this title or shelfmark.")
    ] = None,
    confirm: Annotated[
        list[str] | None, typer.Option(help="Accept a field's held value, or give your own as FIELD=VALUE.")
    ] = None,
    settings: SettingsFile = None,
    max_cost: Annotated[float | None, typer.Option(help="Spend no more than this, in US dollars.")] = None,
    jobs: Annotated[int | None, typer.Option(help="Pages asked about at once.")] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV alone.")] = False,
) -> None:
    """Find each document's language, script, date, title and makers, citing the words that show them."""
    result = collatio.catalogue(
        source,
        out,
        engine=engine,
        document=document,
        confirm=confirm or (),
        settings=settings,
        max_cost=max_cost,
        jobs=jobs,
        report=_report,
    )
    if as_json:
        records = ",".join(record.model_dump_json() for record in result.records)
        print(records if path_of(source).is_file() else f"[{records}]")
    elif as_csv:
        print(result.csv().removeprefix("\ufeff").replace("\r\n", "\n"), end="")
    else:
        rows = [*(row for record in result.records for row in _describe(record)), *_summary(result, engine)]
        print("\n".join(map(printable, rows)))
    for name, cause in list(result.failures.items())[:_MOST_LISTED]:
        print(printable(f"Failed: {name}: {cause}"), file=sys.stderr)
    if len(result.failures) > _MOST_LISTED:
        print(f"Failed: {len(result.failures) - _MOST_LISTED:,} more", file=sys.stderr)
    raise typer.Exit(1 if result.failures else 0)


def _report(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r{done:,} of {total:,} pages", end="\n" * (done == total), file=sys.stderr, flush=True)


def _describe(record: "Record") -> Iterator[str]:
    from collatio.cataloguing import FIELDS

    pages = len(record.pages)
    yield f"{record.document.title or record.document.location} ({plural(pages, 'page')})"
    for field in FIELDS:
        if value := getattr(record, field):
            grounds = "confirmed" if field in record.confirmed else record.evidence.get(field)
            yield f"  {field:9}{value}" + (f"  [{grounds}]" if grounds else "")
    for claim in record.held[:_MOST_LISTED]:
        value = claim.value if len(claim.value) <= 60 else claim.value[:57] + "..."
        place = f"{claim.page}, line {claim.evidence.line}" if claim.evidence else claim.page
        yield f"  held back: {claim.field} {value}  [{place}: {claim.doubt}]"
    if len(record.held) > _MOST_LISTED:
        yield f"  held back: {len(record.held) - _MOST_LISTED:,} more; --json lists all"
    yield ""


def _summary(result: "Catalogue", engine: str | None) -> Iterator[str]:
    from collatio.text.money import dollars

    yield "Non-null: " + ", ".join(f"{field} {rate:.0%}" for field, rate in result.non_null.items())
    if more := {field: rate for field, rate in result.proposed.items() if rate > result.non_null[field]}:
        yield "With those held back: " + ", ".join(f"{field} {rate:.0%}" for field, rate in more.items())
    if result.cost:
        yield f"Cost: {dollars(result.cost)}"
    if not (engine or any(record.engine for record in result.records)):
        yield "Style, subject, author, title, scribe and place need a model: --engine KIND:MODEL"
