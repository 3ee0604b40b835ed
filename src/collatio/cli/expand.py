"""`collatio expand`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import collatio
from collatio.cli.status import AsJson
from collatio.text.wording import plural, printable

if TYPE_CHECKING:
    from collatio.translation.expansion import Expansion


def expand(
    source: Annotated[Path, typer.Argument(help="A workspace, or a file of text.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", help="A folder for the expanded texts.")] = None,
    abbreviations: Annotated[
        list[Path] | None,
        typer.Option(help="Your own list: a table of abbreviations and expansions. May be repeated."),
    ] = None,
    marked: Annotated[
        bool, typer.Option("--marked", help="Show supplied letters and doubts: d(omi)n(u)s, h(ec)[hoc?].")
    ] = False,
    latin: Annotated[bool, typer.Option("--latin", help="Take every page for Latin.")] = False,
    as_json: AsJson = False,
) -> None:
    """Resolve medieval Latin abbreviations and join broken words, offline."""
    result = collatio.expand(source, out, abbreviations=abbreviations or (), marked=marked, latin=latin)
    if as_json:
        print(result.model_dump_json())
    elif result.text is None or out:
        print(_describe(result, out))
    else:
        print(result.text.removesuffix("\n"))
        if result.not_latin:
            print(printable(f"{source}: not Latin, so left as it is; --latin expands it"), file=sys.stderr)
    raise typer.Exit(1 if result.failures else 0)


def _describe(result: "Expansion", out: Path | None) -> str:
    rows = [
        f"Expanded {plural(result.pages, 'page')} by {result.engine}.",
        f"Abbreviations: {result.abbreviations:,} ({result.doubtful:,} doubtful). "
        f"Words joined across lines: {result.joined:,}.",
    ]
    if others := result.not_latin:
        named = ", ".join(others[:5]) + ", ..." * (len(others) > 5)
        rows.append(f"Not Latin, so left alone ({len(others):,}): {named}")
    rows += [f"Failed: {name}: {cause}" for name, cause in result.failures.items()]
    if result.pages:
        rows.append(
            f"The texts are in {out}" if out else "Each page's record has the layer; -o DIR writes texts."
        )
    return "\n".join(map(printable, rows))
