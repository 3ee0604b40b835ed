"""Export every page of ../shared/corpus in every format, and check the files with other people's tools.

    python benchmarks/exports.py FOLDER [--kraken PYTHON]

The pages are read into FOLDER/workspace, which is kept. PYTHON is an interpreter that has kraken.
"""

import argparse
import json
import re
import subprocess
import time
import unicodedata
from collections import Counter
from pathlib import Path

import pypdfium2
from lxml import etree
from rapidfuzz.distance import Levenshtein

import collatio
from collatio import formats
from collatio.exporting import FORMATS

SHARED = Path(__file__).parents[2] / "shared"
KINDS = "latin-medieval early-print clean-print newspaper handwriting arabic-print arabic-manuscript"
SCHEMAS = {"alto": "alto-4-4.xsd", "page": "page-2019-07-15.xsd", "page-2013": "page-2013-07-15.xsd"}
KRAKEN = """
import json, sys
from kraken.lib.xml import XMLPage
pages = (XMLPage(file).to_container() for file in sys.argv[1:])
print(json.dumps([" ".join(line.text for line in page.lines) for page in pages]))
"""


class Local(etree.Resolver):
    def resolve(self, url, _, context):
        return self.resolve_filename(str(SHARED / "schemas" / url.rpartition("/")[2]), context)


def schema(kind: str):
    parser = etree.XMLParser()
    parser.resolvers.add(Local())
    tree = etree.parse(SHARED / "schemas" / SCHEMAS.get(kind, "tei_all.rng"), parser)
    return etree.XMLSchema(tree) if kind in SCHEMAS else etree.RelaxNG(tree)


def plain(text: str) -> str:
    """Both readers join words at a line-end hyphen, and Poppler adds marks of direction."""
    text = re.sub("[\u200f\u202a-\u202c\ufffe]|-[ \r]*\n", "", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def check_xml(pages, files, kraken: str | None) -> None:
    print("\n| Format | Valid | Read back the same | Same words in kraken |\n|---|--:|--:|--:|")
    for kind in [*SCHEMAS, "tei"]:
        xml, valid = [file for file in files[kind] if file.suffix == ".xml"], schema(kind).validate
        same = sum(
            formats.read(file).text.split() == page.text.split()
            for file, page in zip(xml, pages, strict=True)
        )
        loaded = ""
        if kraken and kind != "tei":
            texts = json.loads(subprocess.check_output([kraken, "-c", KRAKEN, *xml]))
            loaded = sum(text.split() == page.text.split() for text, page in zip(texts, pages, strict=True))
        print(f"| {kind} | {sum(valid(etree.parse(file)) for file in xml)} | {same} | {loaded} |")


def check_pdf(pages, files) -> None:
    counts = {kind: Counter() for kind in KINDS.split()}
    for page, file in zip(pages, files, strict=True):
        count, text, scan = (
            counts[page.document.title],
            plain(page.text),
            Path(page.source.location).read_bytes(),
        )
        count.update(size=len(text), jpegs=scan[:2] == b"\xff\xd8", kept=scan in file.read_bytes())
        count["pdfium"] += Levenshtein.distance(
            plain(pypdfium2.PdfDocument(file)[0].get_textpage().get_text_range()), text
        )
        poppler = plain(subprocess.check_output(["pdftotext", file, "-"], encoding="utf-8"))
        count["poppler"] += Levenshtein.distance(poppler, text)
        count.update(
            lines=len(page.lines), whole=sum(plain(line.text).strip("-") in poppler for line in page.lines)
        )
    print("\n| Pages | Edits, PDFium | Edits, `pdftotext` | Lines whole, `pdftotext` | JPEGs unchanged |")
    print("|---|--:|--:|--:|--:|")
    for kind, n in counts.items():
        shares = n["pdfium"] / n["size"], n["poppler"] / n["size"], n["whole"] / n["lines"]
        print(f"| {kind} | {' | '.join(f'{share:.1%}' for share in shares)} | {n['kept']} of {n['jpegs']} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kraken")
    options = parser.parse_args()
    out, files = options.folder / "workspace", {}
    pages = list(
        collatio.transcribe([SHARED / "corpus" / kind for kind in KINDS.split()], out, jobs=1).pages()
    )
    print(f"{len(pages)} pages\n\n| Format | CPU ms a page |\n|---|--:|")
    for kind, about in FORMATS.items():
        start = time.process_time()
        result = collatio.export(out, kind, options.folder / kind, by="page" if "page" in about.by else None)
        assert not result.skipped, result.skipped
        files[kind] = result.files
        print(f"| {kind} | {1000 * (time.process_time() - start) / len(pages):.0f} |", flush=True)
    check_xml(pages, files, options.kraken)
    check_pdf(pages, files["pdf"])


if __name__ == "__main__":
    main()
