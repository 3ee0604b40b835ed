"""`collatio train`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import collatio
from collatio.cli.status import AsJson
from collatio.text.wording import plural, printable


def train(
    gold: Annotated[
        Path, typer.Argument(help="Images beside their ALTO, PAGE or text files, or a workspace.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="A new folder for the model.")],
    minutes: Annotated[float, typer.Option(help="Stop after this long at the latest.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Teach the built-in reader a hand or a type from pages that you have transcribed."""
    result = collatio.train(
        gold, out, minutes=minutes, report=lambda text: print(printable(text), file=sys.stderr)
    )
    if as_json:
        print(result.model_dump_json())
    else:
        for name, cause in result.left_out.items():
            print(printable(f"Left out {name!r}: {cause}"))
        added = (
            f", with {plural(len(result.added_characters), 'new character')}"
            if result.added_characters
            else ""
        )
        print(f"Learnt from {result.lines:,} lines{added}.")
        rates = f"{result.cer_before:.1%} before, {result.cer_after:.1%} after"
        print(f"Wrong characters on the {plural(len(result.held_back), 'page')} held back: {rates}.")
        print(
            f"Use it with --engine builtin:{out}"
            if result.model
            else "That is no better, so no model was written."
        )
    raise typer.Exit(0 if result.model else 1)
