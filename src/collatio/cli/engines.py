"""`collatio engines`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import collatio
from collatio.cli.status import AsJson
from collatio.text.wording import printable

SettingsFile = Annotated[Path | None, typer.Option(help="In place of collatio.toml in this folder.")]


def engines(settings: SettingsFile = None, as_json: AsJson = False) -> None:
    """List the engines that can be used here, and what each of the others lacks."""
    found = collatio.list_engines(settings)
    if as_json:
        print(json.dumps({"engines": [each.model_dump() for each in found]}))
        return
    width = max(len(each.name) for each in found)
    for each in sorted(found, key=lambda each: not each.usable):
        ready = "ready; pages leave this machine" if each.remote else "ready"
        print(printable(f"{each.name:{width}}  {ready if each.usable else f'not ready: {each.lacks}'}"))
