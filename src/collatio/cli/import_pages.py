"""`collatio import`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import collatio
from collatio.cli.options import Metadata
from collatio.cli.status import AsJson
from collatio.text.wording import plural, printable


def import_pages(
    inputs: Annotated[
        list[Path], typer.Argument(help="ALTO or PAGE files and their images, or their folders.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="The workspace, new or existing.")],
    metadata: Metadata = None,
    as_json: AsJson = False,
) -> None:
    """Load existing ALTO or PAGE transcriptions as checked pages, with their lines and regions."""
    result = collatio.import_pages(
        inputs, out, metadata=metadata, report=lambda text: print(printable(text), file=sys.stderr)
    )
    count = len(result.names)
    rows = [f"{plural(count, 'page')} imported into {out}"]
    rows += [
        f"Kept your own correction of {name}; the imported text is in its history" for name in result.kept
    ]
    rows += [f"Left out, as it holds no text: {file}" for file in result.empty]
    rows += [f"Failed: {cause}" for cause in result.failures.values()]
    print(result.model_dump_json() if as_json else "\n".join(map(printable, rows)))
    raise typer.Exit(1 if result.failures else 0)
