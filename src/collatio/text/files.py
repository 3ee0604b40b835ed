"""Text and tables from files, as people save them."""

import codecs
import csv
import datetime
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from collatio.errors import InputError

MAX_BYTES = 64 * 2**20  # also of an Office file once unpacked
MAX_CELLS = 2_000_000

_SEPARATORS = "\t;,|"  # in a tie the first wins: commas also occur in prose and in decimals
_FOREIGN_WORD = re.compile("[À-ÿ]{5}")
_EXCEL_HINT = re.compile(r'\A"?sep=(.)"?\n')


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit // 2**20} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from error


def decode(data: bytes, name: str) -> str:
    """Decode by the byte-order mark, else as UTF-8, else as Windows-1252. Line ends become "\\n"."""
    from bs4 import UnicodeDammit

    if data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32):
        return ""  # the library takes an empty result for a failure
    dammit = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = dammit.unicode_markup
    if text is None or "\0" in text or dammit.contains_replacement_characters:
        raise InputError(f"{name}: not text in a known encoding; save it as UTF-8")
    # Arabic, Greek or Cyrillic in an old Windows encoding decodes without error, into accented nonsense.
    if dammit.original_encoding == "windows-1252" and _FOREIGN_WORD.search(text):
        raise InputError(f"{name}: in an old encoding that cannot be told for sure; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_table(path: Path) -> list[list[str]]:
    """The non-empty rows of a CSV or TSV file, or of a workbook's fullest sheet, with cells trimmed."""
    data = read_bytes(path)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        rows = _workbook_rows(data, str(path))
    else:
        rows = _delimited_rows(decode(data, str(path)), path)
    trimmed = ([cell.strip() for cell in row] for row in rows)
    return [row for row in trimmed if any(row)]


@contextmanager
def office_file(data: bytes, name: str) -> Iterator[io.BytesIO]:
    """Hand a docx or xlsx file to its library, whose many kinds of failure become one message."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{name}: unpacks to more than the limit of {MAX_BYTES // 2**20} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, never about content
            yield io.BytesIO(data)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{name}: damaged, password-protected or not an Office file ({error})") from error


def _delimited_rows(text: str, path: Path) -> list[list[str]]:
    def rows(separator: str, source: str) -> list[list[str]]:
        return list(csv.reader(io.StringIO(source), delimiter=separator, skipinitialspace=True))

    def evenness(separator: str) -> int:
        widths = Counter(len(row) for row in rows(separator, text[:100_000]) if len(row) > 1)
        return max(widths.values(), default=0)

    try:
        if hint := _EXCEL_HINT.match(text):
            return rows(hint[1], text[hint.end() :])
        separator = max(_SEPARATORS, key=evenness)
        # An unclosed quote would swallow the rest of the file, and with it this last row.
        *table, last = rows(separator, text + "\nend")
        if last != ["end"]:
            raise InputError(f"{path}: a quotation mark in row {len(table) + 1} is never closed")
        return table
    except csv.Error as error:
        raise InputError(f"{path}: not a readable table ({error})") from error


def _workbook_rows(data: bytes, name: str) -> list[list[str]]:
    import openpyxl

    sheets, cells = [], 0
    with office_file(data, name) as file:
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # the declared ones are often wrong
            rows = []
            for row in sheet.iter_rows(values_only=True) if sheet.sheet_state == "visible" else ():
                cells += len(row) or 1
                if cells > MAX_CELLS:
                    raise InputError(f"{name}: more than the limit of {MAX_CELLS:,} cells")
                rows.append([_cell_text(value) for value in row])
            sheets.append(rows)
    # A cover sheet or notes may come first.
    rows = max(sheets, key=lambda rows: sum(map(bool, chain.from_iterable(rows))), default=[])
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows if any(row)]


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # the precision that a spreadsheet shows
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else str(value)
