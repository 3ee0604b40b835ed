"""Spreadsheets and CSV: either a table on one page, or a list of pages and their texts."""

from pathlib import Path

from collatio.errors import InputError
from collatio.formats.names import page_name
from collatio.page import Reading
from collatio.text.files import read_table

NAME_COLUMNS = ("page", "id", "page_id", "file", "filename", "file_name", "image", "image_name", "name")
_TEXT_COLUMNS = ("text", "transcription", "ground_truth", "gt")


def column_key(heading: str) -> str:
    return "_".join(heading.casefold().split())


def records(rows: list[list[str]], path: Path) -> list[tuple[str, dict[str, str]]] | None:
    """Each row's page name and its cells by heading, or None where no column names pages."""
    for start, row in enumerate(rows[:10]):  # titles may stand above the headings
        headings = [column_key(cell) for cell in row]
        key = next((name for name in NAME_COLUMNS if name in headings), None)
        if key and sum(map(bool, headings)) > 1:
            found = []
            for cells in rows[start + 1 :]:
                if any(cells[len(headings) :]):
                    raise InputError(
                        f"{path}: the row of {cells[0]!r} has more cells than there are headings"
                    )
                record = dict(zip(headings, cells + [""] * len(headings), strict=False))
                if record[key] and len(cells) > 1 and cells != row:
                    found.append((page_name(record[key]), record))
            return found
    return None


def read(path: Path) -> Reading | dict[str, Reading]:
    rows = read_table(path)
    listed = records(rows, path)
    column = next((name for name in _TEXT_COLUMNS if listed and name in listed[0][1]), None)
    if not listed or column is None:
        return Reading(text="\n".join("\t".join(" ".join(cell.split()) for cell in row) for row in rows))
    lines: dict[str, list[str]] = {}
    for name, record in listed:  # several rows of one page are its lines
        lines.setdefault(name, []).append(record[column])
    return {name: Reading(text="\n".join(texts)) for name, texts in lines.items()}
