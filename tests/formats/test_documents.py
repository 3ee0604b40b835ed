"""HTML, hOCR, Markdown, Word, tables, and files made in the shape that each model's client writes."""

import json
import pickle
import subprocess

import docx
import pytest

from collatio.errors import InputError
from collatio.formats import index, read
from collatio.formats.files import MAX_PAGE_LENGTH


def texts(folder, **options):
    return {name: entry.read().text for name, entry in index(folder, **options).items()}


def test_html(save):
    source = """<title>No</title><style>p {}</style><h1>1789. Caf&eacute;</h1><p>un<b>bro</b>ken
        a < b<br>next <img src=x alt="A picture">after<div data-label="Image"><p>A drawing</p></div>
        <table><tr><td>a<br>b</td> <td>c</td></tr><tr><td></td><td>d</td></table><pre>x\ny</pre>"""
    assert (
        read(save("a.html", source, "cp1252")).text
        == "1789. Café\n\nunbroken a < b\nnext after\n\na b\tc\n\td\n\nx\ny"
    )
    with pytest.raises(InputError, match="HTML cannot be read"):
        read(save("a.html", "<div>" * 3000 + "lost"))


def test_hocr(save):
    source = """<div class="ocr_page" title='image "a;b.png"; bbox 0 0 90 70'><p class="ocr_par">
        <span class="ocr_header" title="bbox 1 2 30 9">
        <span class="ocrx_word" title="bbox 1 2 9 9; x_wconf 91"> <b>A</b></span>
        <span class="ocrx_word">title</span></span><span class="ocr_line">no words</span></div>"""
    reading = read(save("a.hocr", source))
    assert (reading.text, reading.size) == ("A title\nno words", (90, 70))
    assert (reading.lines[0].words[0].box, reading.lines[0].words[0].confidence) == ((1, 2, 9, 9), 0.91)


def test_tesseracts_own_formats_agree(tesseract, example, tmp_path):
    subprocess.run(
        ["tesseract", example, tmp_path / "a", "txt", "hocr", "alto"], check=True, capture_output=True
    )
    words = read(tmp_path / "a.txt").text.split()
    assert len(words) > 10
    assert read(tmp_path / "a.hocr").text.split() == read(tmp_path / "a.xml").text.split() == words


def test_markdown(save):
    source = "---\nprimary_language: en\nis_table: False\n---\n"
    source += "1789. **So**\n\n- item\n> said\n\na | b\n--|--\n1 | 2\n"
    assert read(save("a.md", source)).text == "1789. So\n\nitem\nsaid\n\na\tb\n1\t2"


def test_word(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("un")
    paragraph.add_run("broken\nline").bold = True
    struck = paragraph.add_run("struck")._r
    struck.tag = struck.tag.replace("}r", "}del")
    document.add_paragraph()
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, "ab", strict=True):
        cell.text = text
    document.add_paragraph("end")
    document.save(tmp_path / "a.docx")
    assert read(tmp_path / "a.docx").text == "unbroken\nline\n\na\tb\nend"


def test_a_table_is_a_page_and_a_list_is_many(save, tmp_path):
    save("census.csv", "Name;Age\nAnn;7\n")
    save("list.csv", 'Exported today\nFile name,Text\n1.jpg,"two\nlines"\nbox\\2.png,one\nbox\\2.png,more\n')
    assert texts(tmp_path) == {"census": "Name\tAge\nAnn\t7", "1": "two\nlines", "box/2": "one\nmore"}


def test_olmocr(save, tmp_path):
    def record(source, spans, fallbacks=0):
        metadata = {"Source-File": source, "total-fallback-pages": fallbacks}
        return json.dumps(
            {"text": "# One\nTwo", "metadata": metadata, "attributes": {"pdf_page_numbers": spans}}
        )

    lines = [record("/scans/a.pdf", [[0, 6, 1], [6, 9, 2]], 1), record("/scans/b.png", [[0, 9, 1]])]
    save("results/output_1f.jsonl", "\n".join(lines))
    assert texts(tmp_path) == {"a-p0001": "One", "a-p0002": "Two", "b": "One\nTwo"}
    assert "text layer" in index(tmp_path)["a-p0002"].read().notes[0]
    save("results/output_2e.jsonl", record("/other/b.png", [[6, 9, 1]]))
    with pytest.raises(InputError, match="also in"):
        index(tmp_path)["b"].read()


def test_chandra(save, tmp_path):
    save("a/a.html", "<p>One</p>\n\n<!-- Page 2 -->\n\n<p>Two</p>")
    save("a/a.md", "unused")
    save("a/a_metadata.json", '{"pages": []}')
    save("b/b.md", "\\$1\n\n1" + "-" * 48 + "\n\n![A map](x.webp)A map of Kent\n\nTwo")
    assert texts(tmp_path) == {"a-p0001": "One", "a-p0002": "Two", "b-p0001": "$1", "b-p0002": "Two"}


def test_infinity_parser_and_glm(save, tmp_path):
    blocks = [
        {"bbox": [0, 0, 9, 9], "category": "header", "text": "## 12"},
        {"bbox": [0, 0, 9, 9], "category": "figure", "text": "A ship"},
        {"bbox": [0, 0, 9, 9], "category": "table", "text": "<table><tr><td>a</td><td>b</td></tr></table>"},
    ]
    save("a.png/result.json", f"```json\n{json.dumps(blocks)}\n```")
    save("b.pdf/result.json", json.dumps([blocks[:1], []]))
    save("c.tif/result.md", "*c*")
    glm = [{"index": 0, "label": "text", "content": "Glm"}, {"index": 1, "label": "image", "content": None}]
    save("d/d.json", json.dumps([glm]))
    save("d/d_model.json", json.dumps([glm]))
    assert texts(tmp_path) == {"a": "12\n\na\tb", "b-p0001": "12", "b-p0002": "", "c": "c", "d": "Glm"}
    with pytest.raises(InputError, match=r"result\.json: not a list of layout blocks"):
        read(save("e.png/result.json", '[{"category": "text", "text": "he said "no""}]'))


def test_index_names_preferences_and_strays(save, tmp_path):
    line = "<TextLine><TextEquiv><Unicode>page</Unicode></TextEquiv></TextLine>"
    files = {
        "a.txt": "reading\n\f",
        "a.gt.txt": "gold",
        "box/Cafe\u0301.jpg.TXT": "one\ftwo\f",
        "doc/page/1.xml": f"<PcGts><Page><TextRegion>{line}</TextRegion></Page></PcGts>",
        "doc/alto/1.xml": "<alto/>",
        "doc/doc.xml": "<trpDoc/>",
        "settings.json": "{}",
        **dict.fromkeys(["README.md", "._a.txt", "~$a.docx", ".git/x.txt", "__MACOSX/a.txt"], "stray"),
    }
    for name, content in files.items():
        save(name, content)
    assert texts(tmp_path) == {
        "a": "reading",
        "box/Café-p0001": "one",
        "box/Café-p0002": "two",
        "doc/1": "page",
    }
    assert texts(tmp_path, prefer=".gt.txt")["a"] == "gold"
    copy = pickle.loads(pickle.dumps(index(tmp_path)))
    assert copy["box/Cafe\u0301-p0002"].read().text == "two"
    assert "box/Café-p0003" not in copy


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bad.xml", "<alto>", "not well-formed"),
        ("bad.docx", "text", "not an Office file"),
        ("bad.rtf", "{\\rtf1}", "save the file as .docx"),
        ("bad.txt", "x" * (MAX_PAGE_LENGTH + 1), "longer than the limit"),
        ("bad.json", "[" * 5000 + '"label"', "recursion limit"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_fails_alone(save, tmp_path, name, content, cause):
    save(name, content)
    save("good.txt", "fine")
    found = index(tmp_path)
    assert found["good"].read().text == "fine"
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        found["bad"].read()
