"""Spreadsheets and CSV: either a table on one page, or a list of pages and their texts."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from collatio.errors import InputError
from collatio.formats.leaf import Leaf
from collatio.formats.names import page_name
from collatio.page import Reading, bounds
from collatio.text.columns import as_csv, read_rows
from collatio.text.geometry import line_number

NAME_COLUMNS = ("page", "id", "page_id", "file", "filename", "file_name", "image", "image_name", "name")
_TEXT_COLUMNS = ("text", "transcription", "ground_truth", "gt")
_HEADINGS = "page label status checked line text region row column confidence left top right bottom"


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
    rows = read_rows(path)
    listed = records(rows, path)
    column = next((name for name in _TEXT_COLUMNS if listed and name in listed[0][1]), None)
    if not listed or column is None:
        return Reading(text="\n".join("\t".join(" ".join(cell.split()) for cell in row) for row in rows))
    lines: dict[str, list[str]] = {}
    for name, record in listed:  # several rows of one page are its lines
        lines.setdefault(name, []).append(record[column])
    return {name: Reading(text="\n".join(texts)) for name, texts in lines.items()}


def line_rows(leaves: Iterable[Leaf]) -> Iterator[Sequence[object]]:
    """A row for each line or cell, and one without text for a page that has none."""
    yield _HEADINGS.split()
    for leaf in leaves:
        page = leaf.page
        about = [page.name, page.label, page.status, "yes" if leaf.checked else "no"]
        if not leaf.lines:
            yield about + [""] * 10
        for block in leaf.blocks:
            for line, start, _, _ in block.lines:
                cell = [place + 1 for place in line.cell] if line.cell else ["", ""]
                box = [""] * 4 if start in leaf.guessed else bounds(line.polygon)
                yield [
                    *about,
                    line_number(page.text, start),
                    line.text,
                    block.kind,
                    *cell,
                    line.confidence,
                    *box,
                ]


def write(rows: Iterable[Sequence[object]]) -> bytes:
    return as_csv(rows).encode()
