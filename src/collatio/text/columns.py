"""Tables of texts, read by their headings and written for spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import dropwhile
from pathlib import Path

from collatio.errors import InputError
from collatio.text.files import decode, read_bytes, read_table
from collatio.text.profiles import nfc

_TITLE_ROWS = 10
_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_DISARMED = re.compile(r"\A'(?=[=+@-])")


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """A spreadsheet would run a text that begins like a formula, and needs the mark to see UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(
        (f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA) else cell for cell in row)
        for row in rows
    )
    return "\ufeff" + text.getvalue()


def read_rows(path: Path) -> list[list[str]]:
    """As `read_table`, but a TSV file may be unquoted, as corpora are, whose texts can open with a quote."""
    if path.suffix.lower() in (".tsv", ".tab", ".txt"):
        lines = decode(read_bytes(path), str(path)).split("\n")
        rows = [line.split("\t") for line in lines if line.strip()]
        opened = [cell for row in rows for cell in row if cell.startswith('"')]
        is_quoted = all(cell.count('"') % 2 == 0 and cell.endswith('"') for cell in opened)
        # In a quoted table, only a break within a cell leaves a quote open, and that makes the rows uneven.
        if not is_quoted and len({len(row) for row in dropwhile(lambda row: len(row) == 1, rows)}) == 1:
            return [[nfc(cell.strip()) for cell in row] for row in rows]
    return [[nfc(_DISARMED.sub("", cell)) for cell in row] for row in read_table(path)]


def by_heading(
    rows: list[list[str]], path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]
) -> list[dict[str, str]] | None:
    """The rows under the headings, or None if the `required` columns are not there.

    `columns` gives each column's possible headings in lower case, the likeliest first.
    """
    for top, row in enumerate(rows[:_TITLE_ROWS]):
        headings = ["_".join(cell.casefold().split()) for cell in row]
        places: dict[str, int] = {}
        for column, names in columns.items():
            free = (headings.index(name) for name in names if name in headings)
            if (at := next((at for at in free if at not in places.values()), None)) is not None:
                places[column] = at
        if all(column in places for column in required):
            if wide := next((cells for cells in rows[top + 1 :] if any(cells[len(row) :])), None):
                raise InputError(
                    f"{path}: the row of {wide[0][:40]!r} has more cells than there are headings"
                )
            return [
                {column: cells[at] if at < len(cells) else "" for column, at in places.items()}
                for cells in rows[top + 1 :]
                if cells != row and (len(cells) > 1 or len(row) == 1)
            ]
    return None
