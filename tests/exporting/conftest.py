import shutil
import subprocess
import unicodedata

import pypdfium2
import pytest
from lxml import etree
from PIL import Image

from collatio import Workspace
from collatio.page import Document, Line, Reading, Region, Source, Word, corners, join_lines
from collatio.sources.files import digest, stamp
from collatio.workspace.record import choose

SIZE = (1000, 600)


@pytest.fixture(scope="session")
def validate(corpus):
    """Check a file against the published schema of its format."""
    folder = corpus.parent / "schemas"

    class Local(etree.Resolver):
        def resolve(self, url, _, context):
            return self.resolve_filename(str(folder / url.rpartition("/")[2]), context)

    parser, schemas = etree.XMLParser(), {}
    parser.resolvers.add(Local())
    files = {"alto": "alto-4-4.xsd", "page": "page-2019-07-15.xsd", "page-2013": "page-2013-07-15.xsd"}

    def validate(kind, path):
        if kind not in schemas:
            tree = etree.parse(folder / files.get(kind, "tei_all.rng"), parser)
            schemas[kind] = etree.XMLSchema(tree) if kind in files else etree.RelaxNG(tree)
        schemas[kind].assertValid(etree.parse(path))

    return validate


@pytest.fixture(scope="session", params=["pdfium", "pdftotext"])
def pdf_lines(request):
    """A PDF's lines as a reader extracts them, without its marks of direction."""
    if request.param == "pdftotext" and not shutil.which("pdftotext"):
        pytest.skip("pdftotext, of Poppler, is not installed")

    def lines(path):
        if request.param == "pdfium":
            text = "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))
        else:
            text = subprocess.check_output(["pdftotext", path, "-"], encoding="utf-8")
            text = text.translate(dict.fromkeys([0x200F, *range(0x202A, 0x202D)]))
        return [line for line in unicodedata.normalize("NFC", text).splitlines() if line.strip()]

    return lines


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "out")


@pytest.fixture
def lay():
    """A line with its words' boxes, 18 pixels to a character."""

    def lay(text, row, left=50, direction="ltr", **more):
        top, words, at = 40 + 40 * row, [], 0
        for word in text.split():
            start, end = 18 * at, 18 * (at + len(word))
            start, end = (900 - end, 900 - start) if direction == "rtl" else (left + start, left + end)
            words.append(Word(text=word, box=(start, top, end, top + 30), confidence=0.9))
            at += len(word) + 1
        box = min(word.box[0] for word in words), top, max(word.box[2] for word in words), top + 30
        return Line(text=text, words=words, polygon=corners(box), direction=direction, **{"region": 0} | more)

    return lay


@pytest.fixture
def put(workspace, tmp_path, lay):
    """Enter a page with a scan. Its lines are texts or Lines; `about` sets fields of its record."""

    def put(file, lines, about=None, **reading):
        path = tmp_path / "scans" / file
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            Image.effect_noise((50, 30), 60).resize(SIZE).save(path)
        lines = [lay(line, row) if isinstance(line, str) else line for row, line in enumerate(lines)]
        read = {"text": join_lines(lines), "lines": lines, "regions": [Region()], "size": SIZE} | reading

        class Applicant:
            name, input_name, suffix, source = file.rpartition(".")[0], "", "", Source(location=str(path))

        def change(page):
            choose(page, Reading(**{"engine": "builtin", "key": read["text"]} | read))
            page.source, page.digest, page.stamp = Applicant.source, digest(path), stamp(path)
            page.document = Document(location=str(path.parent), title="Psalter", shelfmark="MS 7")
            for field, value in (about or {}).items():
                setattr(page, field, value)

        return workspace.update(workspace.enrol([Applicant()])[0], change)

    return put


@pytest.fixture
def written(workspace, tmp_path):
    """Export into a fresh folder, expecting no page to be skipped, and give the files."""

    def written(kind, **options):
        from collatio import export

        result = export(workspace.path, kind, tmp_path / kind, **options)
        assert not result.skipped
        return result.files

    return written
