"""Paths as callers give them."""

import os
from collections.abc import Iterable
from pathlib import Path

Where = str | os.PathLike[str]
Several = Where | Iterable[Where]


def paths_of(given: Several) -> list[Path]:
    return [Path(each).expanduser() for each in ([given] if isinstance(given, str | os.PathLike) else given)]
