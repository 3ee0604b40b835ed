"""Paths as callers give them."""

import os
from collections.abc import Iterable
from pathlib import Path

Where = str | os.PathLike[str]
Several = Where | Iterable[Where]


def path_of(given: Where) -> Path:
    """With `~` as the home folder. `Path.expanduser` raises for a name such as `~draft.jpg`."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


def paths_of(given: Several) -> list[Path]:
    return [path_of(each) for each in ([given] if isinstance(given, str | os.PathLike) else given)]
