import shutil
import subprocess

import numpy as np
import pypdfium2
import pytest
from PIL import Image

import collatio
from collatio.page import Source


def test_latin_extracts_column_by_column(put, lay, written, pdf_lines):
    texts = [[f"{side} q̃ ſol ꝑ {row} ꝯtra" for row in range(6)] for side in ("left", "right")]
    put(
        "a.jpg",
        [lay(text, row, 50 + 450 * at, region=at) for at in (0, 1) for row, text in enumerate(texts[at])],
    )
    assert pdf_lines(written("pdf")[0]) == texts[0] + texts[1]


def test_a_narrow_gutter_under_a_heading_still_parts_columns(put, lay, written, pdf_lines):
    texts = [[f"{side} column, line {row} ends" for row in range(1, 7)] for side in ("one", "two")]
    lines = [
        lay(text, row, 50 + 420 * at, region=at + 1) for at in (0, 1) for row, text in enumerate(texts[at], 1)
    ]
    put("a.jpg", [lay("a heading over both", 0, 300), *lines])
    assert pdf_lines(written("pdf")[0]) == ["a heading over both", *texts[0], *texts[1]]


def test_a_line_that_reaches_over_the_next_column_does_not_tie_the_two(put, lay, written, pdf_lines):
    texts = [[f"{side} column, line {row} ends" for row in range(1, 9)] for side in ("one", "two")]
    lines = [
        lay(text, row, 50 + 420 * at, region=at) for at in (0, 1) for row, text in enumerate(texts[at], 1)
    ]
    put("a.jpg", [lay("a heading that was taken for the first column's", 0), *lines])
    assert pdf_lines(written("pdf")[0])[1:] == texts[0] + texts[1]


def test_arabic_extracts_in_logical_order(put, lay, written, pdf_lines):
    texts = [
        "قال أبو محمد، رحمه الله. ثم انصرف",
        "وَكَانَ ذَلِكَ فِي سنة ١٣٢٤ أو 1906 للميلاد",
        "طبع في مدينة Leiden لا في غيرها",
        "שלום עולם",
    ]
    note = "a footnote in Latin script, as editors write"
    put("a.jpg", [*(lay(text, row, direction="rtl") for row, text in enumerate(texts)), lay(note, 4, 100)])
    assert pdf_lines(written("pdf")[0]) == [*texts, note]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext, of Poppler, is not installed")
def test_no_mark_of_direction_parts_an_arabic_phrase(put, lay, written):
    put("a.jpg", [lay("قال أبو محمد، رحمه الله", 0, direction="rtl")])
    assert "قال أبو" in subprocess.check_output(["pdftotext", written("pdf")[0], "-"], encoding="utf-8")


def test_a_word_is_found_where_it_stands(put, written):
    page = put("a.jpg", ["first line", "the word sought"], {"label": "12v"})
    document = pypdfium2.PdfDocument(written("pdf")[0])
    text = document[0].get_textpage()
    text.count_rects(*text.search("word").get_next())
    left, bottom, right, top = (value * 300 / 72 for value in text.get_rect(0))
    assert (left, 600 - top, right, 600 - bottom) == pytest.approx(page.lines[1].words[1].box, abs=6)
    assert (document.get_page_label(0), document.get_metadata_value("Title")) == ("12v", "Psalter")


@pytest.mark.parametrize(
    ("mode", "orientation", "rotation"), [("RGB", 1, 0), ("L", 6, 0), ("RGB", 8, 180), ("CMYK", 1, 270)]
)
def test_a_jpeg_goes_in_as_it_is_and_shows_upright(put, written, tmp_path, mode, orientation, rotation):
    upright = Image.new("L", (1000, 600), 255)
    upright.paste(0, (0, 0, 500, 300))
    path, exif = tmp_path / "scans" / "a.jpg", Image.Exif()
    path.parent.mkdir()
    exif[274] = orientation
    upright.rotate(rotation + {1: 0, 6: 90, 8: 270}[orientation], expand=True).convert(mode).save(
        path, exif=exif
    )
    put("a.jpg", ["text"], rotation=rotation)
    (file,) = written("pdf")
    assert path.read_bytes() in file.read_bytes()
    shown = pypdfium2.PdfDocument(file)[0].render().to_pil().convert("L").resize((2, 2), Image.Resampling.BOX)
    assert (np.asarray(shown) < 128).tolist() == [[True, False], [False, False]]


def test_a_pdf_keeps_its_jpeg_and_gets_no_second_layer(put, written, tmp_path, pdf_lines):
    put("a.jpg", ["old layer"])
    first = written("pdf")[0].rename(tmp_path / "book.pdf")
    put("a.jpg", ["new layer"], {"source": Source(location=str(first), frame=1), "digest": None})
    (file,) = written("pdf")
    assert (tmp_path / "scans" / "a.jpg").read_bytes() in file.read_bytes()
    assert pdf_lines(file) == ["new layer"]


def test_a_bilevel_scan_loses_nothing(put, written, tmp_path):
    scan = Image.effect_noise((1000, 600), 90).convert("1")
    (tmp_path / "scans").mkdir()
    scan.save(tmp_path / "scans" / "a.tif")
    put("a.tif", ["text"])
    page = pypdfium2.PdfDocument(written("pdf")[0])[0]
    assert next(page.get_objects()).get_bitmap().to_pil().convert("1").tobytes() == scan.tobytes()


def test_the_scanned_pdf_itself_is_never_replaced(example, tmp_path):
    book = tmp_path / "book.pdf"
    Image.open(example).crop((0, 0, 600, 200)).save(book)
    before = book.read_bytes()
    collatio.transcribe(book, tmp_path / "out", jobs=1)
    result = collatio.export(tmp_path / "out", "pdf", tmp_path, overwrite=True)
    assert "is the scan itself" in result.skipped["book-p0001"]
    assert book.read_bytes() == before
