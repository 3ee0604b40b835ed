"""A user's own lists of abbreviations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from collatio.errors import InputError
from collatio.text.columns import by_heading, read_rows
from collatio.translation.expansion.rules import canonical

Listed = dict[str, Counter[str]]  # how often each abbreviation, in its canonical form, has each meaning

_COLUMNS = {
    "short": (
        "abbreviation",
        "abbreviated",
        "abbreviations",
        "abbr",
        "written",
        "short",
        "short_form",
        "sign",
    ),
    "full": ("expansion", "expanded", "expansions", "expan", "full", "full_form", "meaning", "word"),
    "count": ("count", "frequency", "times", "n"),
}
_DECORATION = re.compile(r"[.,]0{1,2}$|[.,\s'’]")  # of a count: 1,200 or 3.0


def read_lists(paths: Iterable[Path]) -> Listed:
    listed: Listed = defaultdict(Counter)
    for path in paths:
        rows = read_rows(path)
        entries = by_heading(rows, path, _COLUMNS, ("short", "full"))
        if entries is None:
            entries = [dict(zip(("short", "full"), row, strict=False)) for row in rows]
        # A row with one cell is a title or a remark.
        entries = [entry for entry in entries if entry["short"] and entry.get("full")]
        if not entries or all(entry["full"].isdecimal() for entry in entries[1:] or entries):
            raise InputError(f"{path}: needs two columns, abbreviation and expansion, in CSV, TSV or Excel")
        for entry in entries:
            short, count = entry["short"], _DECORATION.sub("", entry.get("count", "")) or "1"
            if " " in short:
                raise InputError(f"{path}: the abbreviation {short!r} has a space in it; give one word a row")
            if not count.isdecimal() or len(count) > 12:
                raise InputError(f"{path}: the count of {short!r} is {entry['count']!r}, and no whole number")
            listed[canonical(short)][entry["full"]] += max(1, int(count))
    return dict(listed)
