import csv
import json
import re

import docx
import pypdfium2
import pytest
from PIL import Image

from collatio import CollatioError, export, formats, transcribe
from collatio.exporting import FORMATS, citation
from collatio.formats.files import read_pages
from collatio.page import Correction, Layer
from collatio.workspace.record import text_hash


@pytest.mark.parametrize("kind", sorted(FORMATS.keys() - {"methods"}))
def test_every_format_holds_a_correction_made_by_hand(put, workspace, written, kind):
    put("a.jpg", ["in prncipio erat"])
    (workspace.path / "a.txt").write_text("in principio erat", "utf-16")
    file = written(kind)[-1]
    if kind == "pdf":
        text = pypdfium2.PdfDocument(file)[0].get_textpage().get_text_range()
    else:
        text = formats.read(file).text if kind == "docx" else file.read_text("utf-8")
    assert ("principio" in text, "prncipio" in text) == (True, False)


@pytest.mark.parametrize("kind", [name for name, each in FORMATS.items() if name != "methods"])
def test_a_failed_page_is_reported_and_others_go_on(put, workspace, tmp_path, kind):
    put("a.jpg", ["text"])
    put("blank.jpg", [])
    put("b.jpg", [], finish="error", error="corrupt", size=None)
    (tmp_path / "scans" / "b.jpg").write_bytes(b"\xff\xd8 no image")
    put("c.jpg", ["text"])
    (workspace.path / "c.json").write_text("{")
    for by in FORMATS[kind].by:
        result = export(workspace.path, kind, tmp_path / by, by=by)
        assert (result.pages, sorted(result.skipped), result.skipped["b"]) == (2, ["b", "c"], "corrupt")
        assert not {file.stem for file in result.files} & {"b", "c"}


def test_a_document_is_in_order_and_shows_its_gaps(put, workspace, tmp_path, cli, validate):
    put("z.jpg", ["first"], {"order": 1})
    put("a.jpg", ["third"], {"order": 3})
    put("m.jpg", [], {"order": 2}, finish="error", error="corrupt")
    done = cli("export", workspace.path, "--format", "txt", "--by", "document", "-o", tmp_path / "to")
    assert (done.returncode, "Skipped: m: corrupt" in done.stdout) == (1, True)
    assert (tmp_path / "to/scans.txt").read_text() == "first\n\f[This page could not be read]\n\fthird\n"
    validate("tei", export(workspace.path, "tei", tmp_path / "to").files[0])
    hocr = export(workspace.path, "hocr", tmp_path / "to", by="document").files[0]
    assert [page.text for page in read_pages(hocr).values()][1] == "[This page could not be read]"


def test_pages_and_layers_can_be_chosen(put, written, workspace, tmp_path):
    layers = {"expanded": Layer(text="dominus", made_from=text_hash("dñs"))}
    put("one/a.jpg", ["dñs"], {"layers": layers, "correction": Correction(text="dñs", checked=True)})
    put("two/a.jpg", ["other"], {"layers": layers})
    assert [file.parent.name for file in written("txt", pages="t*/*") + written("txt", checked=True)] == [
        "two",
        "one",
    ]
    result = export(workspace.path, "txt", tmp_path / "to", layer="expanded")
    assert [file.read_text() for file in result.files] == ["dominus\n"]
    assert "before the text last changed" in result.skipped["two/a"]


def test_no_work_is_overwritten(put, workspace, written, tmp_path):
    put("box/a.jpg", ["text"])
    written("txt")
    put("box/a.jpg", ["newer"])
    (file,) = written("txt")
    assert file.read_text() == "newer\n"
    file.write_text("my edition")
    assert "--overwrite" in export(workspace.path, "txt", tmp_path / "txt").skipped["box/a"]
    assert file.read_text() == "my edition"
    assert written("txt", overwrite=True)[0].read_text() == "newer\n"
    with pytest.raises(CollatioError, match="workspace itself"):
        export(workspace.path, "txt", workspace.path)


@pytest.mark.parametrize(("harm", "cause"), [("moved", "no longer there"), ("replaced", "has changed")])
def test_text_is_never_laid_over_the_wrong_scan(put, workspace, written, tmp_path, harm, cause):
    put("a.jpg", ["text"])
    scan = tmp_path / "scans" / "a.jpg"
    scan.unlink() if harm == "moved" else Image.new("L", (9, 9)).save(scan)
    assert cause in export(workspace.path, "pdf", tmp_path / "pdf").skipped["a"]
    assert not list((tmp_path / "pdf").iterdir())
    assert written("tei")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "epub"}, "choose from txt"),
        ({"format": "alto", "by": "document"}, "written by page"),
        ({"format": "pdf", "layer": "expanded"}, "--layer is for"),
        ({"format": "txt", "pages": ["b"]}, "No page is called 'b'"),
        ({"format": "txt", "checked": True}, "no page that is checked"),
    ],
)
def test_a_bad_request_is_refused(put, workspace, tmp_path, options, message):
    put("a.jpg", ["text"])
    with pytest.raises(CollatioError, match=message):
        export(workspace.path, to=tmp_path / "to", **options)


def test_text_stays_text(put, written):
    put("a.jpg", ["=SUM(A1)", "# 1. <b>*x*</b>", "2. [a](b)"])
    rows = list(csv.DictReader(written("csv")[0].read_text("utf-8-sig").splitlines()))
    assert (rows[0]["text"], rows[2]["line"], rows[2]["top"]) == ("'=SUM(A1)", "3", "120")
    assert read_pages(written("csv")[0])["a"].text.startswith("=SUM")
    assert written("md")[0].read_text() == "\\=SUM(A1)  \n\\# 1. \\<b\\>\\*x\\*\\</b\\>  \n2\\. \\[a\\](b)\n"
    assert json.loads(written("jsonl")[0].read_text())["lines"][0]["words"][0]["box"] == [50, 40, 194, 70]


def test_arabic_runs_from_the_right_in_word(put, lay, written):
    put("a.jpg", [lay("بسم الله", 0, direction="rtl")])
    (paragraph,) = (each for each in docx.Document(written("docx")[0]).paragraphs if "بسم" in each.text)
    assert (paragraph.runs[0].font.rtl, "<w:bidi/>" in paragraph._p.xml) == (True, True)


def test_lines_are_cut_out_unless_their_place_or_text_is_unknown(put, written):
    put("a.jpg", ["one two", "a [?] gap"], text="one two\na [?] gap\nxxxxxxxxxxxx yyyyyyyyyyyy")
    image, text = written("lines")
    assert (Image.open(image).size, text.name, text.read_text()) == ((126, 30), "a-l001.gt.txt", "one two\n")


def test_methods_keeps_measurement_and_estimate_apart(put, written):
    model = "vllm:qwen@http://10.0.0.5:8000/v1"
    put("a.jpg", ["abcdefghij"], expected_cer=0.3)
    assert "The error rate was not measured" in written("methods")[0].read_text()
    checked = Correction(text="abcdefghiX", began_from=model, checked=True)
    put("b.jpg", ["abcdefghij"], {"correction": checked}, engine=model)
    text = written("methods")[0].read_text()
    for fact in (
        "vllm:qwen on 1 page",
        "1 of the 2 pages (50.0%)",
        "rate of 10.0%",
        "rate is 30.0%; this is no",
    ):
        assert fact in text
    assert "10.0.0.5" not in text


def test_methods_gives_the_versions_that_read_the_pages(example, workspace, written):
    transcribe(example, workspace.path, lang="en", jobs=1)
    text = written("methods")[0].read_text()
    assert re.search(r"reader \(Collatio [\d.]+, weights \w{8}, for Latin script\) on 1 page", text)


def test_a_citation_gives_the_place_and_whether_it_was_checked(put):
    page = put("a.jpg", ["one", "two three", "four"], {"label": "12v"})
    expected = (
        "“three | four” (Psalter, MS 7, fol. 12v, lines 2–3; machine transcription, not checked by a person)"
    )
    assert citation(page, 7, 18) == expected
    page.correction, page.label = Correction(text=page.text, checked=True), ""
    assert citation(page, 3, 8) == "“two” (Psalter, MS 7, image a, line 2; transcription checked by a person)"
    with pytest.raises(CollatioError, match="no text to quote"):
        citation(page, 3, 4)
