import datetime
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from collatio.errors import InputError
from collatio.text.files import MAX_BYTES, decode, read_bytes, read_table

ROWS = [["page", "title"], ["001", "Café, “le” £5"], ["002", "a;b"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_usual_encodings_and_line_ends(encoding):
    assert decode("Café “£5”\r\nnaïve\rend".encode(encoding), "a") == "Café “£5”\nnaïve\nend"
    assert decode("".encode(encoding), "a") == ""


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_valid_utf8_is_never_misread(text):
    quoted = f'<?xml version="1.0" encoding="latin-1"?>{text}'
    assert decode(text.encode(), "a") == text
    assert decode(quoted.encode(), "a") == quoted


def test_binary_data_is_refused():
    with pytest.raises(InputError, match=r"scan\.txt: not text"):
        decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "scan.txt")


@pytest.mark.parametrize(
    "text",
    [
        'page,title\n001,"Café, “le” £5"\n002,a;b\n',
        'page;title\r\n001;Café, “le” £5\r\n;\r\n\r\n002;"a;b"',
        "page\ttitle\n001\tCafé, “le” £5\n002\ta;b\n",
        "sep=|\npage | title\n001 | Café, “le” £5\n002 | a;b\n",
    ],
)
def test_separators(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode("cp1252"))
    assert read_table(tmp_path / "a.csv") == ROWS


def test_unclosed_quote_does_not_swallow_rows(tmp_path):
    (tmp_path / "a.csv").write_text('page,title\n1,"open\n2,lost\n')
    with pytest.raises(InputError, match="row 2 is never closed"):
        read_table(tmp_path / "a.csv")


def test_workbook_cells_read_as_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (["n", "sum", "date"], [], [7.0, 0.1 + 0.2, datetime.date(1901, 2, 3)], ["x"]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx") == [
        ["n", "sum", "date"],
        ["7", "0.3", "1901-02-03"],
        ["x", "", ""],
    ]


def test_limits_and_damage(tmp_path):
    path = tmp_path / "a.xlsx"
    path.write_text("page,title")
    with pytest.raises(InputError, match="not an Office file"):
        read_table(path)
    with pytest.raises(InputError, match="larger than the limit"):
        read_bytes(path, limit=3)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("sheet.xml", bytes(MAX_BYTES + 1))
    with pytest.raises(InputError, match="unpacks to more"):
        read_table(path)


def test_arabic_in_an_old_encoding_is_refused():
    with pytest.raises(InputError, match="save it as UTF-8"):
        decode("بسم الله الرحمن الرحيم".encode("cp1256"), "gold.txt")
