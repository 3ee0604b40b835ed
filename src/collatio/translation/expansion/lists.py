"""A user's own lists of abbreviations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from collatio.errors import InputError
from collatio.text.files import read_table
from collatio.translation.expansion.rules import canonical

Listed = dict[str, Counter[str]]  # how often each abbreviation, in its canonical form, has each meaning

_HEADINGS = {
    "short": re.compile(r"abbr\w*( form)?|written|short( form)?|sign|siglum"),
    "full": re.compile(r"expan\w*( form)?|full( form)?|meaning|word|reading"),
    "count": re.compile(r"count|freq\w*|times|n"),
}


def read_lists(paths: Iterable[Path]) -> Listed:
    listed: Listed = defaultdict(Counter)
    for path in paths:
        rows, columns = _under_heading(read_table(path))
        pairs = 0
        for row in rows:
            short, full, count = (row[at] if 0 <= at < len(row) else "" for at in columns)
            if not (short and full):
                continue  # a title or a remark
            if " " in short:
                raise InputError(f"{path}: the abbreviation {short!r} has a space in it; give one word a row")
            digits = re.sub(r"[.,]0{1,2}$|[.,\s'’]", "", count)
            listed[canonical(short)][full] += max(1, int(digits)) if digits.isdecimal() else 1
            pairs += 1
        if not pairs:
            raise InputError(
                f"{path}: needs two columns, an abbreviation and its expansion, in CSV, TSV or Excel"
            )
    return dict(listed)


def _under_heading(rows: list[list[str]]) -> tuple[list[list[str]], list[int]]:
    """The rows of data, and the columns of the abbreviation, the expansion and the count."""
    for number, row in enumerate(rows[:10]):
        columns = [
            next((at for at, cell in enumerate(row) if heading.fullmatch(cell.lower())), -1)
            for heading in _HEADINGS.values()
        ]
        if min(columns[:2]) >= 0:
            return rows[number + 1 :], columns
    return rows, [0, 1, 2]
