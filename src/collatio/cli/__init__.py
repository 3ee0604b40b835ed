"""The command line: a thin door onto the functions that the package offers."""

import io
import sys
from typing import Annotated

import typer

from collatio.cli.engines import engines
from collatio.cli.score import score
from collatio.cli.status import status
from collatio.cli.train import train
from collatio.cli.transcribe import transcribe
from collatio.errors import CollatioError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (transcribe, engines, status, score, train):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("collatio"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Turn scans of historical documents into text."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # On Windows, redirected output would otherwise fail on the first Arabic file name.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="collatio")
    except CollatioError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
