"""`collatio review`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import collatio


def review(
    out: Annotated[Path, typer.Argument(help="A workspace that `transcribe` or `import` made.")],
    port: Annotated[int | None, typer.Option(help="8420 unless that is taken; 0 for any.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in your browser.")] = True,
) -> None:
    """Check and correct the text beside the scans, in your browser. Nothing leaves this machine."""
    collatio.review(out, port=port, browser=browser, report=partial(print, flush=True))
