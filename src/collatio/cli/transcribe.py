"""`collatio transcribe`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import collatio
from collatio.cli.status import AsJson, describe
from collatio.errors import WorkspaceError

_RESUME = "Finished pages are saved. Run the same command to go on."


def transcribe(
    inputs: Annotated[
        list[str], typer.Argument(help="Images, PDFs, folders, or IIIF manifests by file or URL.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder for the results.")],
    engine: Annotated[
        str, typer.Option(help="builtin, builtin:FOLDER, tesseract, tesseract:MODE,FILE or files:FOLDER.")
    ] = "builtin",
    lang: Annotated[list[str] | None, typer.Option(help="ISO 639 codes, such as lat or fr,de.")] = None,
    lines: Annotated[bool, typer.Option("--lines", help="Each image is one line.")] = False,
    pages: Annotated[
        str | None, typer.Option(help="Only these pages of each input: 10-20 or 1,4,7-.")
    ] = None,
    metadata: Annotated[Path | None, typer.Option(help="A table of titles, shelfmarks and labels.")] = None,
    jobs: Annotated[int | None, typer.Option(help="Pages read at once; one per core unless given.")] = None,
    as_json: AsJson = False,
) -> None:
    """Read scans into text. Running the same command again finishes what is left."""
    from collatio.cli.progress import Bar

    bar = Bar()
    try:
        with bar:
            run = collatio.transcribe(
                inputs,
                out,
                engine=engine,
                lang=lang or (),
                lines=lines,
                pages=pages,
                metadata=metadata,
                jobs=jobs,
                progress=bar.show,
            )
    except KeyboardInterrupt:
        print(f"Stopped. {_RESUME}", file=sys.stderr)
        raise typer.Exit(130) from None
    except WorkspaceError as error:
        if not bar.started:
            raise
        print(f"Error: {error}\n{_RESUME}", file=sys.stderr)
        raise typer.Exit(1) from None

    if as_json:
        print(run.model_dump_json())
    else:
        print(describe(run))
        if run.reused:
            print(f"{run.reused:,} had been read before.")
        if strays := len(run.passed_over):
            print(f"Passed over {strays:,} other file{'s' * (strays != 1)}; --json lists them.")
        print(f"The text is in {out}")
    raise typer.Exit(1 if run.failed else 0)
