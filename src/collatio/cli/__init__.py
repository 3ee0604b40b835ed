"""The command line: a thin door onto the functions that the package offers."""

import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from collatio.cli.study import study
from collatio.errors import CollatioError
from collatio.text.wording import printable

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
# Each command is the function of the same name in the module of the same name.
_PANELS = {
    "Read": ("transcribe", "status", "engines", "import_pages"),
    "Check": ("review", "verify", "score", "probe", "train"),
    "Use": ("search", "export", "expand", "translate", "catalogue"),
}
for panel, names in _PANELS.items():
    for name in names:
        command = getattr(import_module(f"collatio.cli.{name}"), name)
        app.command(name.removesuffix("_pages"), rich_help_panel=panel)(command)
app.add_typer(study, name="study", rich_help_panel="Use")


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
        print(*map(printable, f"Error: {error}".split("\n")), sep="\n", file=sys.stderr)
        sys.exit(2)
