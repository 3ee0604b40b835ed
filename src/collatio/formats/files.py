"""One file of transcription, in any format, as the readings of its pages."""

from pathlib import Path

from collatio.errors import InputError
from collatio.formats.names import page_name
from collatio.page import Reading, numbered
from collatio.text.files import decode, read_bytes

MAX_PAGE_LENGTH = 500_000  # characters; the time to align a page grows with its square

TABLES = (".xlsx", ".csv", ".tsv")
_SAVE_AS = {".doc": ".docx", ".odt": ".docx", ".rtf": ".docx", ".xls": ".xlsx", ".ods": ".xlsx"}
# Where a page comes in several formats, the first of these wins.
SUFFIXES = (
    *(".txt", ".gt.txt", ".page.xml", ".alto.xml", ".tei.xml", ".xml", ".alto", ".tei", ".hocr"),
    *(".json", ".jsonl", ".html", ".htm", ".xhtml", ".md", ".markdown", ".mmd", ".docx", *TABLES, *_SAVE_AS),
)
_LONGEST_FIRST = sorted(SUFFIXES, key=len, reverse=True)


def split_suffix(filename: str) -> tuple[str, str] | None:
    lowered = filename.lower()
    for suffix in _LONGEST_FIRST:
        if lowered.endswith(suffix):
            return filename[: -len(suffix)], suffix
    return None


def read(path: Path) -> Reading:
    """The reading in a file of one page."""
    pages = list(read_pages(path).values())
    if not pages:
        raise InputError(f"{path}: not a transcription in a format that Collatio reads")
    if len(pages) > 1:
        raise InputError(f"{path}: holds {len(pages)} pages, not one")
    return pages[0]


def read_pages(path: Path, stem: str | None = None) -> dict[str, Reading]:
    """A file's pages by name: `stem`, or `stem-p0001` and so on. Nothing, where it is no transcription."""
    parts = split_suffix(path.name)
    if parts is None:
        return {}
    stem = stem or page_name(parts[0])
    pages = _parse(path, parts[1])
    if isinstance(pages, list):
        names = [stem] if len(pages) == 1 else [numbered(stem, n + 1) for n in range(len(pages))]
        pages = dict(zip(names, pages, strict=True))
    if any(len(reading.text) > MAX_PAGE_LENGTH for reading in pages.values()):
        raise InputError(f"{path}: a page is longer than the limit of {MAX_PAGE_LENGTH:,} characters")
    return pages


def _parse(path: Path, suffix: str) -> list[Reading] | dict[str, Reading]:
    name = str(path)
    if suffix in _SAVE_AS:
        raise InputError(f"{name}: this format is not read; save the file as {_SAVE_AS[suffix]}")
    if suffix in TABLES:
        from collatio.formats import table

        found = table.read(path)
        return found if isinstance(found, dict) else [found]
    data = read_bytes(path)
    if suffix == ".docx":
        from collatio.formats import docx

        return [docx.read(data, name)]
    if suffix.endswith((".xml", ".alto", ".tei")):
        return _parse_xml(data, name)
    text = decode(data, name)
    if suffix.endswith(".txt"):
        # Tesseract and pdftotext end each page with a form feed.
        pages = text.rstrip(" \n\x1a").removesuffix("\f").split("\f")
        return [Reading(text=page.strip()) for page in pages]

    from collatio.formats import blocks, hocr, html, markdown, olmocr

    if suffix == ".jsonl":
        return olmocr.read(text, name)
    if suffix == ".json":
        return blocks.read_pages(text, name)
    if suffix in (".md", ".markdown", ".mmd"):
        return markdown.read_pages(text)
    return hocr.read_pages(html.parse(text, name)) or html.read_pages(text, name)


def _parse_xml(data: bytes, name: str) -> list[Reading]:
    from collatio.formats import alto, hocr, pagexml, tei, xml

    root = xml.parse(data, name)
    match xml.local_name(root):
        case "alto":
            return alto.read_pages(root)
        case "PcGts":
            return [pagexml.read(root)]
        case "TEI" | "TEI.2":
            return tei.read_pages(root)
    return hocr.read_pages(root)
