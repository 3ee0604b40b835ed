"""Titles, shelfmarks, rights, labels and page order from a table."""

import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from collatio.errors import InputError
from collatio.sources.scan import Scan
from collatio.text.files import read_table

DOCUMENT_FIELDS = ("title", "shelfmark", "rights")
PAGE_FIELDS = ("label", "order")
COLUMNS = {name: name for name in ("page", "document", *DOCUMENT_FIELDS, *PAGE_FIELDS)}
COLUMNS |= dict.fromkeys(("name", "pagename", "file", "filename", "image"), "page")
COLUMNS |= {"folder": "document", "callnumber": "shelfmark", "licence": "rights", "license": "rights"}
COLUMNS |= {"folio": "label", "pagelabel": "label", "pageorder": "order"}

Row = dict[str, str]
Report = Callable[[str], object]

_log = logging.getLogger(__name__)


def apply_metadata(scans: Sequence[Scan], file: Path, report: Report = _log.warning) -> list[Scan]:
    """The same pages in the same sequence, described by `file`. Empty cells change nothing.

    Rows that match nothing are normal in a run on part of a collection, so they go to `report`.
    What is ambiguous or contradictory raises InputError.
    """
    index = _Index(scans)
    documents: dict[str, dict[str, Any]] = defaultdict(dict)
    pages: dict[int, dict[str, Any]] = defaultdict(dict)
    unmatched = []
    rows = _rows(file, report)
    for row in rows:
        subject = "/".join(filter(None, (row.get("document"), row.get("page"))))
        where = f"{file}, the row for {subject or next(iter(row.values()))!r}"
        if not subject and len(rows) > 1:
            raise InputError(f"{where}: names no page or document")
        matches = index.match(row, where)
        if not matches:
            unmatched.append(subject)
            continue
        for location in {scans[match].document.location for match in matches}:
            _merge(documents[location], {key: row[key] for key in DOCUMENT_FIELDS if key in row}, where)
        if values := _page_values(row, where):
            if len(matches) > 1:
                raise InputError(f"{where}: a label or order belongs to one page; name it under 'page'")
            _merge(pages[matches[0]], values, where)
    if unmatched:
        report(f"{file}: no page or document matches {len(unmatched)} of its rows: {_some(unmatched)}")
    updated = {
        location: document.model_copy(update=documents[location])
        for location, document in {scan.document.location: scan.document for scan in scans}.items()
    }
    result = [replace(s, document=updated[s.document.location], **pages[at]) for at, s in enumerate(scans)]
    places = Counter((scan.document.location, scan.order) for scan in result)
    if tied := [scan.name for scan in result if places[scan.document.location, scan.order] > 1]:
        report(f"{file}: these pages now share their order with another: {_some(tied)}")
    return result


def _rows(file: Path, report: Report) -> list[Row]:
    table = read_table(file)
    headers = [[COLUMNS.get(re.sub(r"[\W_]", "", cell.lower())) for cell in row] for row in table[:20]]
    # The header is the row that names most columns; above it there may be a title or notes.
    top = max(range(len(headers)), key=lambda at: len(set(headers[at]) - {None}), default=0)
    if not headers or not set(headers[top]) & {*DOCUMENT_FIELDS, *PAGE_FIELDS}:
        raise InputError(
            f"{file}: found no header. It should name a column page or document, "
            "and any of title, shelfmark, rights, label and order"
        )
    header, columns = table[top], headers[top]
    for column in filter(None, columns):
        if columns.count(column) > 1:
            twins = [cell for cell, other in zip(header, columns, strict=True) if other == column]
            raise InputError(f"{file}: the columns {_some(twins)} all mean {column!r}; keep one")
    if unknown := [cell for cell, column in zip(header, columns, strict=True) if cell and not column]:
        report(f"{file}: these columns are not used: {_some(unknown)}")
    rows = []
    for cells in table[top + 1 :]:
        if any(cells[len(header) :]):
            raise InputError(
                f"{file}: the row that starts with {cells[0]!r} has more cells than the header; "
                "put quotation marks around a value that holds the separator"
            )
        row = {key: " ".join(cell.split()) for key, cell in zip(columns, cells, strict=False) if key and cell}
        if row and cells != header:
            rows.append({key: unicodedata.normalize("NFC", value) for key, value in row.items()})
    if not rows:
        raise InputError(f"{file}: there are no rows below the header")
    return rows


def _page_values(row: Row, where: str) -> dict[str, Any]:
    values: dict[str, Any] = {key: row[key] for key in PAGE_FIELDS if key in row}
    if "order" in values:
        number = re.fullmatch(r"(\d{1,9})([.,]00?)?", row["order"])
        if not number or not int(number[1]):
            raise InputError(f"{where}: the order {row['order']!r} is not a whole number from 1, in digits")
        values["order"] = int(number[1])
    return values


def _merge(known: dict[str, Any], values: dict[str, Any], where: str) -> None:
    for key, value in values.items():
        if known.setdefault(key, value) != value:
            owner = "document (a folder, PDF, TIFF or manifest)" if key in DOCUMENT_FIELDS else "page"
            raise InputError(
                f"{where}: gives the {key} {value!r}, "
                f"but another row gives {known[key]!r} to the same {owner}"
            )


def _some(names: list[str]) -> str:
    return ", ".join(map(repr, names[:5])) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


class _Index:
    """Finds pages by the ways in which people spell them. Pages are positions in `scans`."""

    def __init__(self, scans: Sequence[Scan]) -> None:
        self.scans = scans
        self.names: dict[str, set[int]] = defaultdict(set)
        self.pages: dict[str, set[int]] = defaultdict(set)
        self.documents: dict[str, set[int]] = defaultdict(set)
        for at, scan in enumerate(scans):
            self.names[_key(scan.name)].add(at)
            for key in _page_keys(scan):
                self.pages[key].add(at)
            for key in _document_keys(scan):
                self.documents[key].add(at)

    def match(self, row: Row, where: str) -> list[int]:
        if "page" not in row and "document" not in row:
            return list(range(len(self.scans)))
        within = self._look_up(self.documents, row["document"]) if "document" in row else None
        found = within or set()
        if "page" in row:
            # A file column may name a whole PDF.
            for table in (self.names, self.pages, self.documents):
                found = self._look_up(table, row["page"])
                found = found if within is None else found & within
                if found:
                    break
            if len(found) > 1 and table is not self.documents:
                places = [self.scans[at].source.location for at in sorted(found)]
                raise InputError(
                    f"{where}: fits several pages, in {_some(places)}; add the folder or extension"
                )
        locations = sorted({self.scans[at].document.location for at in found})
        if len(locations) > 1:
            raise InputError(f"{where}: fits several documents, {_some(locations)}; give more of the path")
        return sorted(found)

    @staticmethod
    def _look_up(table: dict[str, set[int]], cell: str) -> set[int]:
        return table.get(_key(cell), set())


def _key(name: str) -> str:
    key = " ".join(unicodedata.normalize("NFC", name).casefold().split())
    key = key.replace("\\", "/").removeprefix("./").strip("/")
    return key.lstrip("0") if key.isdecimal() else key  # a spreadsheet turns 007 into 7


def _tails(path: str) -> Iterator[str]:
    parts = re.split(r"[/\\]", path)
    return (_key("/".join(parts[start:])) for start in range(len(parts)))


def _page_keys(scan: Scan) -> Iterator[str]:
    yield from _tails(f"{scan.input_name}/{scan.name}")
    if scan.source.frame:
        yield str(scan.source.frame)
    else:
        yield from _tails(scan.source.location)
        yield from _tails(scan.source.location.removesuffix(f".{scan.suffix}"))


def _document_keys(scan: Scan) -> Iterator[str]:
    yield from _tails(scan.document.location)
    if scan.source.frame:
        yield from _tails(f"{scan.input_name}/{scan.name.rpartition('-p')[0]}")
