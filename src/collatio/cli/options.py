"""The options that mean the same in every command that reads scans."""

from pathlib import Path
from typing import Annotated

import typer

Out = Annotated[Path, typer.Option("--out", "-o", help="The folder for the results.")]
Lang = Annotated[list[str] | None, typer.Option(help="ISO 639 codes, such as lat or fr,de.")]
Lines = Annotated[bool, typer.Option("--lines", help="Each image is one line.")]
Pages = Annotated[str | None, typer.Option(help="Only these pages of each input: 10-20 or 1,4,7-.")]
Metadata = Annotated[Path | None, typer.Option(help="A table of titles, shelfmarks and labels.")]
Jobs = Annotated[
    int | None, typer.Option(help="Pages read at once; else one per core, or as many as a server takes.")
]
Restricted = Annotated[
    bool, typer.Option("--restricted", help="Refuse engines off this machine, now and in later runs.")
]
