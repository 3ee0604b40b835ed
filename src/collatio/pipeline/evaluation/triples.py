"""Tables of lines with their images, their originals and their translations."""

from pathlib import Path
from typing import NamedTuple

from collatio.errors import InputError
from collatio.formats.names import page_name
from collatio.text.columns import by_heading, read_rows
from collatio.translation.references import ORIGINAL, TRANSLATION

MAX_ROWS = 100_000

_COLUMNS = {
    "id": ("id", "segment", "name"),
    "image": ("image", "image_path", "image_name", "file", "filename", "file_name"),
    "translation": TRANSLATION,
    "original": ORIGINAL,
    "page": ("page", "page_id"),
}


class Triple(NamedTuple):
    name: str  # its row's number, from 1, where the table gives no names
    image: Path | None
    original: str
    translation: str


def read_triples(path: Path) -> tuple[list[Triple], bool]:
    """The rows, and whether the table names them."""
    rows = by_heading(read_rows(path), path, _COLUMNS, ["translation"])
    if not rows:
        raise InputError(f"{path}: needs rows under headings, one of which is translation or english")
    if len(rows) > MAX_ROWS:
        raise InputError(f"{path}: more than the limit of {MAX_ROWS:,} rows")
    key = next((column for column in ("id", "image", "page") if column in rows[0]), None)
    triples: dict[str, Triple] = {}
    for number, row in enumerate(rows, 1):
        name = page_name(row[key]) if key else str(number)
        if not name or name in triples:
            raise InputError(f"{path}: row {number} needs its own {key}, and has {name!r}")
        image = path.parent / row["image"].replace("\\", "/") if row.get("image") else None
        triples[name] = Triple(name, image, row.get("original", ""), row["translation"])
    return list(triples.values()), key is not None
