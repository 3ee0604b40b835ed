import pytest

from collatio.errors import InputError
from collatio.sources import apply_metadata

TABLE = """document,page,title,shelfmark,rights,label,order
box,,"Lettres, à Zoé",MS 12,CC0,,
,001,,,,1v,2
,002.png,,,,1r,1
book.pdf,2,Annals,,,iv,
"""
EXPECTED = [
    ("Lettres, à Zoé", "MS 12", "CC0", "1v", 2),
    ("Lettres, à Zoé", "MS 12", "CC0", "1r", 1),
    ("Annals", "", "", "", 1),
    ("Annals", "", "", "iv", 2),
]


@pytest.fixture
def reports():
    return []


@pytest.fixture
def apply(find, write, tmp_path, reports):
    def apply(table, *more, encoding="utf-8"):
        inputs = [write("box/001.png"), write("box/002.png"), write("book.pdf", 1, 2), *map(write, more)]
        (tmp_path / "pages.csv").write_bytes(table.encode(encoding))
        scans = apply_metadata(find(*inputs).scans, tmp_path / "pages.csv", reports.append)
        return [(s.document.title, s.document.shelfmark, s.document.rights, s.label, s.order) for s in scans]

    return apply


@pytest.mark.parametrize(
    ("table", "encoding"),
    [
        (TABLE, "utf-8"),
        (TABLE.replace("\n", "\r\n"), "utf-8-sig"),
        (TABLE.replace(",", "\t").replace("\t à", ", à"), "utf-16"),
        (TABLE.replace(",", ";").replace("; à", ", à"), "cp1252"),
        ("Title\n\n" + TABLE.replace("\n", "\n,,,\n"), "utf-8"),
        (TABLE.replace("page,title,shelfmark", "File name, TITLE ,Shelf-mark"), "utf-8"),
        (TABLE.replace("001", "1").replace("002.png", "BOX\\002.PNG").replace("1v,2", "1v,2.0"), "utf-8"),
        (TABLE.replace("book.pdf,2", ",book-p0002"), "utf-8"),
    ],
    ids=["clean", "bom", "utf-16", "semicolons", "title", "header", "cells", "page name"],
)
def test_a_table_as_people_save_it(apply, reports, table, encoding):
    assert apply(table, encoding=encoding) == EXPECTED
    assert reports == []


def test_one_row_without_a_name_describes_everything(apply):
    assert [page[2] for page in apply("rights\nCC0\n")] == ["CC0"] * 4


def test_a_file_column_may_name_a_whole_pdf(apply):
    assert [page[0] for page in apply("file,title\nbook.pdf,Annals\n")] == ["box", "box", "Annals", "Annals"]


def test_what_has_no_effect_is_reported(apply, reports):
    assert apply("page,order,scribe\n001,2,A\n999,1,B\n")[0][4] == 2
    assert [report.partition("pages.csv: ")[2] for report in reports] == [
        "these columns are not used: 'scribe'",
        "no page or document matches 1 of its rows: '999'",
        "these pages now share their order with another: '001', '002'",
    ]


def test_a_name_that_fits_two_pages_needs_its_folder(apply):
    with pytest.raises(InputError, match="'001': fits several pages"):
        apply("page,label\n001,1r\n", "crate/001.png")
    assert [page[3] for page in apply("page,label\ncrate/001,1r\n", "crate/001.png")] == [
        "",
        "",
        "",
        "",
        "1r",
    ]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("001,1r\n", "found no header"),
        ("page,label\n", "no rows"),
        ("page,file,label\n001,a,1r\n", "'page', 'file' all mean 'page'"),
        ("page,order\n001,first\n", "'001': the order 'first' is not a whole number"),
        ("page,order\n001,1.000\n", "the order '1.000'"),
        ("page,title\n001,A\n002,B\n", "title 'B', but another row gives 'A' to the same document"),
        ("document,label\nbox,1r\n", "belongs to one page"),
        ("page,label\n001,1r\n,1v\n", "'1v': names no page or document"),
        ("page,title\n001,Letters, second series\n", "more cells than the header"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(apply, table, cause):
    with pytest.raises(InputError, match=f"pages.csv.*{cause}"):
        apply(table)
