"""The small files that describe a scoring run: provenance, metadata, equivalences, word lists."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from collatio.errors import UsageError
from collatio.formats.names import container
from collatio.formats.table import NAME_COLUMNS, column_key, records
from collatio.scoring import GoldPage, Provenance
from collatio.scoring.evaluation import listed
from collatio.text.files import decode, read_bytes, read_table
from collatio.text.profiles import nfc

_PROVENANCE_NAMES = ("gold.toml", "Gold.toml", "gold.TOML", "GOLD.TOML")
_YES_OR_NO = TypeAdapter(bool)


def _text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def provenance(gold: Path) -> Provenance:
    """From the nearest gold.toml, so that scoring one subfolder of private gold keeps it private."""
    here = gold.absolute()
    files = (folder / name for folder in (here, *here.parents) for name in _PROVENANCE_NAMES)
    path = next(filter(Path.is_file, files), None)
    if path is None:
        return Provenance()
    try:
        return Provenance.model_validate(tomllib.loads(_text(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path}: not valid TOML ({error})") from error
    except ValidationError as error:
        first, keys = error.errors()[0], ", ".join(Provenance.model_fields)
        raise UsageError(f"{path}: {first['loc'][0]}: {first['msg']}. The keys are {keys}") from error


def describe(pages: list[GoldPage], path: Path, by: str | None) -> list[str]:
    """Give the pages their group, document, origin and privacy from a table. Returns warnings."""
    rows = records(read_table(path), path)
    if not rows:
        raise UsageError(f"{path}: needs rows under headings, one of which is {', '.join(NAME_COLUMNS)}")
    if by and column_key(by) not in rows[0][1]:
        raise UsageError(f"{path}: has no column {by!r}, only {', '.join(filter(None, rows[0][1]))}")
    table: dict[str, dict[str, str]] = {}
    spellings: dict[str, str] = {}  # the first of a value's spellings stands for them all
    for name, typed in rows:
        tidy = {key: nfc(" ".join(value.split())) for key, value in typed.items()}
        cells = {key: spellings.setdefault(value.casefold(), value) for key, value in tidy.items()}
        if table.setdefault(_row_key(name), cells) != cells:
            raise UsageError(f"{path}: has two different rows for {name!r}")
    missing = []
    for page in pages:
        keys = (page.name, page.name.rpartition("/")[2], container(page.name) or page.name)
        row = next((table[key] for key in map(_row_key, keys) if key in table), {})
        missing += [] if row else [page.name]
        page.group = row.get(column_key(by), "") if by else page.group
        page.document = row.get("document") or page.document
        page.started_from = row.get("started_from") or page.started_from
        try:
            page.private |= _YES_OR_NO.validate_python(row.get("private") or False)
        except ValidationError as error:
            raise UsageError(f"{path}: write yes or no under private, not {row['private']!r}") from error
    return [f"{path}: has no row for {listed(missing)}"] if missing else []


def _row_key(name: str) -> str:
    return name.lstrip("0") if name.isdecimal() else name.casefold()  # a spreadsheet turns 007 into 7


def equivalences(pairs: Sequence[str], path: Path | None) -> dict[str, str]:
    """From "FROM=TO" and from a table with the headings from and to."""
    table = {}
    if path:
        rows = read_table(path)
        headings = [[column_key(cell) for cell in row] for row in rows]
        top = next((at for at, row in enumerate(headings) if {"from", "to"} <= set(row)), None)
        if top is None:
            raise UsageError(f"{path}: needs the headings from and to")
        for row in rows[top + 1 :]:
            cells = dict(zip(headings[top], row, strict=False))
            if not cells.get("from") or "to" not in cells or any(row[len(headings[top]) :]):
                raise UsageError(f"{path}: the row {row} does not fit the headings from and to")
            table[cells["from"]] = cells["to"]
    for pair in pairs:
        written, sign, meant = pair[1:].partition("=")  # "=" itself may be what is written
        if not sign:
            raise UsageError(f"--equate {pair}: write it as FROM=TO, such as ſ=s")
        table[pair[0] + written] = meant
    return table


def word_list(path: Path | None) -> frozenset[str] | None:
    return None if path is None else frozenset(_text(path).split())
