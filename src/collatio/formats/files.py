"""One file of transcription, in any format, as the readings of its pages."""

from pathlib import Path

from collatio.errors import InputError
from collatio.page import Reading
from collatio.text.files import decode, read_bytes

SUFFIXES = (".gt.txt", ".txt", ".xml")


def read_pages(path: Path) -> list[Reading]:
    data = read_bytes(path)
    if path.suffix.lower() == ".xml":
        from collatio.formats import alto, pagexml, xml

        root = xml.parse(data, str(path))
        return [alto.read(root) if root.tag.endswith("alto") else pagexml.read(root)]
    return [Reading(text=decode(data, str(path)).strip())]


def read(path: Path) -> Reading:
    """The reading in a file of one page."""
    pages = read_pages(path)
    if len(pages) != 1:
        raise InputError(f"{path}: holds {len(pages)} pages, not one")
    return pages[0]
