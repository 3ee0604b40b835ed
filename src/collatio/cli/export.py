"""`collatio export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import collatio
from collatio.cli.status import AsJson
from collatio.text.wording import plural, printable

_FORMATS = "txt, md, docx, csv, jsonl, alto, page, page-2013, hocr, tei, pdf, iiif, lines or methods."
_MOST_LISTED = 20


def export(
    out: Annotated[Path, typer.Argument(help="A workspace that `transcribe` made.")],
    format: Annotated[str, typer.Option("--format", "-f", help=_FORMATS)],
    to: Annotated[Path, typer.Option("--out", "-o", help="The folder to write to.")],
    by: Annotated[str | None, typer.Option(help="A file for each `page` or each `document`.")] = None,
    pages: Annotated[
        list[str] | None, typer.Option(help="A page's name, or a pattern such as 'box1/*'. Repeatable.")
    ] = None,
    document: Annotated[
        str | None, typer.Option(help="Only the document with this title or shelfmark.")
    ] = None,
    checked: Annotated[
        bool, typer.Option("--checked", help="Only the pages that a person has checked.")
    ] = False,
    layer: Annotated[
        str | None, typer.Option(help="Write `expanded` or `translation-en` instead of the text.")
    ] = None,
    images: Annotated[bool, typer.Option("--images", help="Copy the scans beside the XML.")] = False,
    base_url: Annotated[str | None, typer.Option(help="Where the IIIF files will be served.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Also replace files that were edited or made otherwise.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write the text, with its corrections, for a word processor, an edition, a library or a paper."""
    result = collatio.export(
        out,
        format,
        to,
        by=by,
        pages=pages or None,
        document=document,
        checked=checked,
        layer=layer,
        images=images,
        base_url=base_url,
        overwrite=overwrite,
        progress=_progress,
    )
    if as_json:
        print(result.model_dump_json())
    else:
        causes = {cause: name for name, cause in reversed(result.skipped.items())}
        rows = [
            f"Skipped: {name}: {cause}" for name, cause in result.skipped.items() if causes[cause] == name
        ]
        rows = [*result.notes, *rows[:_MOST_LISTED]]
        rows += [f"{len(result.skipped):,} skipped in all; --json lists them."] * (len(result.skipped) > 1)
        if format.lower() == "methods" and result.files:
            rows.insert(0, result.files[0].read_text("utf-8").strip())
        where = result.files[0] if len(result.files) == 1 else f"{len(result.files):,} files in {to}"
        rows.append(f"Exported {plural(result.pages, 'page')}: {where}")
        print("\n".join(map(printable, rows)))
    raise typer.Exit(1 if result.skipped else 0)


def _progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"{done:,} of {total:,} pages", end="\n" if done == total else "\r", file=sys.stderr)
