import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lxml import etree
from PIL import Image

import collatio
from collatio import export, formats
from collatio.errors import UsageError
from collatio.page import Correction, Layer, Line, Source, Span, corners
from collatio.workspace.record import clean, text_hash

VALIDATED = ["alto", "page", "page-2013", "tei"]


def tree(path):
    return etree.parse(path).getroot()


def test_corpus_pages_validate_and_read_back(corpus, validate, workspace, written):
    """One page of each kind; benchmarks/exports.py takes them all."""
    kinds = ["latin-medieval", "early-print", "handwriting", "arabic-print"]
    scans = [min(corpus.glob(f"{kind}/*.gt.txt")).name.removesuffix(".gt.txt") for kind in kinds]
    files = [
        file for scan in scans for file in corpus.glob(f"*/{scan}.*") if file.suffix not in (".txt", ".xml")
    ]
    pages = list(collatio.transcribe(files, workspace.path, jobs=1).pages())
    for kind in VALIDATED:
        for page, file in zip(pages, written(kind, by="page"), strict=True):
            validate(kind, file)
            if kind != "tei":
                read = formats.read(file)
                assert read.text == page.text
                assert [line.polygon for line in read.lines] == [line.polygon for line in page.lines]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.text(st.sampled_from("ab <&\"'\n\t-[?]بة\x01\x0c\u0303\xa0"), max_size=30))
def test_any_correction_validates_and_keeps_its_words(validate, put, workspace, written, text):
    put("1 & a.jpg", ["ab ba", "a b"], {"correction": Correction(text=clean(text)), "label": "<1\x02>"})
    for kind in [*VALIDATED, "hocr"]:
        (file,) = written(kind)
        if kind != "hocr":
            validate(kind, file)
        assert formats.read(file).text.split() == clean(text).replace("\x01", "\ufffd").split()


@pytest.mark.parametrize(("kind", "year"), [("page", 2019), ("page-2013", 2013)])
def test_page_has_valid_ids_no_prefixes_and_a_schema_location(put, written, kind, year):
    put("001.jpg", ["a name that starts with a digit"])
    root = tree(written(kind)[0])
    assert root.nsmap[None].endswith(f"{year}-07-15")
    assert all(element.prefix is None for element in root.iter())
    assert all(name[0].isalpha() for name in root.xpath("//@id"))
    assert root.xpath("@*[local-name() = 'schemaLocation']")[0].startswith(f"{root.nsmap[None]} http")


def test_alto_names_the_image_file_exactly(put, written):
    put("box/Lettre à M. 1?.v2.JPG", ["text"])
    assert tree(written("alto")[0]).findtext(".//{*}fileName") == "Lettre à M. 1?.v2.JPG"


def test_a_line_without_words_or_a_place_still_has_strings(put, written):
    put("a.jpg", [Line(text="only a line", polygon=corners((0, 0, 220, 30))), Line(text="unplaced")])
    lines = tree(written("alto")[0]).findall(".//{*}TextLine")
    assert [line.xpath("*/@CONTENT") for line in lines] == [["only", "a", "line"], ["unplaced"]]
    assert all(line.get("BASELINE") for line in lines)


def test_text_without_coordinates_takes_the_witnesses(put, written):
    witness = put("a.jpg", ["in prncipio erat", "uerbum"])
    put("a.jpg", [], engine="model", text="In principio erat\nverbum", size=None)
    read = formats.read(written("page")[0])
    assert [line.polygon for line in read.lines] == [line.polygon for line in witness.lines]
    assert (read.lines[0].words[1].box, read.size) == (witness.lines[0].words[1].box, witness.size)


def test_a_page_that_had_no_witness_is_given_one(example, example_text, tmp_path, put, written):
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans" / "a.jpg").write_bytes(example.read_bytes())
    put("a.jpg", [], engine="model", text=example_text, size=None)
    read = formats.read(written("alto")[0])
    assert read.size == Image.open(example).size
    assert all(line.polygon[0][0] > 0 for line in read.lines)


def test_a_turned_page_comes_with_an_upright_image(put, written):
    put("a.jpg", ["text"], rotation=90, size=(600, 1000))
    image, file = written("page")
    assert Image.open(image).size == (600, 1000)
    assert tree(file).find("{*}Page").get("imageFilename") == image.name == "a-upright.jpg"


@pytest.mark.parametrize("tabs", [False, True])
def test_tables_export_as_cells(put, lay, written, validate, tabs):
    rows = [["Item", "", "Sum"], ["wine", "red", "12"]]
    cells = [
        lay(text, row, 50 + 200 * column, cell=(row, column))
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
        if text
    ]
    put("a.jpg", cells, **({"text": "Item\t\tSum\nwine\tred\t12"} if tabs else {}))
    for kind in VALIDATED:
        validate(kind, written(kind)[0])
    roles = tree(written("page")[0]).iterfind(".//{*}TableCellRole")
    assert [(int(role.get("rowIndex")), int(role.get("columnIndex"))) for role in roles] == [
        c.cell for c in cells
    ]
    assert formats.read(written("page")[0]).text == "Item\tSum\nwine\tred\t12"
    # kraken reads no deeper than this.
    assert len(tree(written("page")[0]).findall("{*}Page/*/{*}TextLine")) == len(cells)
    assert len(tree(written("alto")[0]).findall(".//{*}PrintSpace/*/{*}TextLine")) == len(cells)
    tei = tree(written("tei")[0]).iterfind(".//{*}row")
    assert [["".join(cell.itertext()).strip() for cell in row] for row in tei] == rows
    assert written("csv")[0].read_text("utf-8-sig").split() == ["Item,,Sum", "wine,red,12"]
    assert "| wine | red | 12 |" in written("md")[0].read_text()
    assert formats.read(written("docx")[0]).text.endswith("Item\t\tSum\nwine\tred\t12")
    assert json.loads(written("jsonl")[0].read_text())["tables"] == [rows]


def test_tei_ties_a_gloss_to_its_word_and_a_translation_to_its_lines(put, lay, written, validate):
    made = {"text": "", "made_from": text_hash("rex\nlegit")}
    layers = {
        "gloss": Layer(spans=[Span(start=4, end=9, text="lego: read", note="legit")], **made),
        "translation-fr": Layer(spans=[Span(start=0, end=9, text="le roi <lit>")], **made),
        "translation-de": Layer(text="", made_from="another text", spans=[Span(start=0, end=3, text="alt")]),
    }
    put("a.jpg", [lay("rex", 0), lay("legit", 1)], {"layers": layers})
    (file,) = written("tei")
    validate("tei", file)
    assert [(span.text, span.get("target")) for span in tree(file).iterfind(".//{*}span")] == [
        ("lego: read", "#p1_w1"),
        ("le roi <lit>", "#p1_r1_l1 #p1_r1_l2"),
    ]


def test_tei_has_a_word_whole_that_was_joined_and_abbreviated(put, lay, written, validate):
    text = "et in ob\nuiã est cum eo"
    made, place = {"text": "", "made_from": text_hash(text)}, {"start": 6, "end": text.index(" est")}
    expanded = Span(text="obviam", supplied=[(5, 6)], alternatives=["obuiã"], **place)
    layers = {
        "expanded": Layer(spans=[expanded], **made),
        "gloss": Layer(spans=[Span(text="towards", **place)], **made),
    }
    put("a.jpg", [lay(line, row) for row, line in enumerate(text.split("\n"))], {"layers": layers})
    (file,) = written("tei")
    validate("tei", file)
    (word,) = tree(file).iterfind(".//{*}w")
    assert ["".join(each.itertext()) for each in word.iterfind("{*}choice/{*}expan")] == ["obuiam"]
    assert word.find(".//{*}lb").get("break") == "no" and word.xpath("lang('la')")
    assert formats.read(file).text == text


def test_a_stale_layer_is_named_and_a_single_file_may_be(put, workspace, tmp_path):
    put("a.jpg", ["rex"], {"layers": {"expanded": Layer(text="", made_from="another text")}})
    result = export(workspace.path, "tei", tmp_path / "edition.xml")
    assert result.files == [tmp_path / "edition.xml"] and "run `collatio expand` again" in result.notes[0]
    put("b.jpg", ["lex"])
    with pytest.raises(UsageError, match="names one file"):
        export(workspace.path, "txt", tmp_path / "all.txt")


def test_tei_has_zones_choices_and_doubts(put, lay, written, validate):
    lines = [lay("grã dñi ꝑpe-", 0), lay("tuũ [?] finis", 1)]
    lines[0].words[1].confidence = lines[1].words[2].confidence = 0.2
    text = "grã dñi ꝑpe-\ntuũ [?] finis"
    spans = [
        Span(start=0, end=3, text="gratia", supplied=[(2, 5)]),
        Span(start=4, end=7, text="domini", supplied=[(1, 4)]),
        Span(start=8, end=16, text="perpetuum", supplied=[(1, 3), (8, 9)]),
    ]
    put("a.jpg", lines, {"layers": {"expanded": Layer(text="", made_from=text_hash(text), spans=spans)}})
    (file,) = written("tei")
    validate("tei", file)
    root = tree(file)

    def texts(name):
        return ["".join(element.itertext()) for element in root.iterfind(f".//{{*}}{name}")]

    assert (texts("abbr"), texts("expan")) == (["grã", "dñi", "ꝑpe-\ntuũ"], ["gratia", "domini", "perpetuum"])
    assert (texts("ex"), texts("unclear"), texts("idno")) == (
        ["ati", "omi", "er", "m"],
        ["dñi", "finis"],
        ["MS 7"],
    )
    second = root.findall(".//{*}lb")[1]
    (zone,) = root.xpath("id($name)", name=second.get("facs")[1:])
    assert (second.get("break"), zone.get("points").split()[0]) == ("no", "50,80")
    assert formats.read(file).text == text


@pytest.mark.parametrize(
    ("rotation", "canvas", "place"), [(0, (2000, 1200), "100,80,144,60"), (90, (600, 1000), "40,878,30,72")]
)
def test_iiif_annotations_are_in_the_frame_of_the_librarys_canvas(put, written, rotation, canvas, place):
    source = Source(
        location="https://example.org/c1", image_url="https://example.org/1.jpg", canvas_size=canvas
    )
    put("a.jpg", ["text"], {"source": source}, rotation=rotation)
    (item,) = json.loads(written("iiif")[0].read_text())["items"]
    (annotation,) = item["annotations"][0]["items"]
    assert annotation["target"] == f"https://example.org/c1#xywh={place}"
    assert (annotation["body"]["value"], item["items"][0]["items"][0]["body"]["id"]) == (
        "text",
        source.image_url,
    )


def test_a_manifest_of_local_scans_brings_them_along(put, written):
    put("a b.jpg", ["text"])
    image, manifest = written("iiif", base_url="https://example.org/iiif/")
    body = json.loads(manifest.read_text())["items"][0]["items"][0]["items"][0]["body"]
    assert (body["id"], image) == (
        "https://example.org/iiif/scans/a%20b.jpg",
        manifest.parent / "scans/a b.jpg",
    )
