"""Options and settings that take one value or several."""

from collections.abc import Iterable, Mapping
from typing import Any


def several(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]
