"""PDF files: opening them, and keeping one open between its pages."""

import atexit
import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import pypdfium2 as pdfium
from pypdfium2 import raw

from collatio.errors import InputError
from collatio.imaging import Picture
from collatio.sources import files
from collatio.sources.rendering import render

# PDFium keeps every stream that it has read until the file is closed.
PAGES_PER_OPENING = 16

_lock = threading.Lock()  # PDFium is not thread-safe, even across files


@dataclass(frozen=True, slots=True)
class PdfPage:
    path: Path
    number: int  # from 1

    def digest(self) -> str:
        return files.digest(self.path, self.number - 1)

    def load(self, grey: bool, max_pixels: int) -> Picture:
        name = f"{files.printable(self.path)}, page {self.number}"
        with _lock:
            document = _current.get(self.path)
            try:
                with closing(document[self.number - 1]) as page:
                    return render(page, name, grey, max_pixels)
            except pdfium.PdfiumError as error:
                raise InputError(f"{name}: the page is missing or corrupt ({error})") from error
            finally:
                if self.number >= len(document):
                    _current.close()  # Windows cannot move or delete an open file

    def stored_jpeg(self) -> bytes | None:
        """None unless one upright JPEG fills the page, and nothing else shows."""
        with _lock, suppress(pdfium.PdfiumError), closing(_current.get(self.path)[self.number - 1]) as page:
            shown = [item for item in page.get_objects() if _shows(item)]
            if len(shown) != 1 or not isinstance(image := shown[0], pdfium.PdfImage):
                return None
            left, bottom, right, top = page.get_cropbox()
            whole = right - left, 0, 0, top - bottom, left, bottom
            fills = all(abs(a - b) <= 1 for a, b in zip(image.get_matrix().get(), whole, strict=True))
            is_jpeg = image.get_filters()[-1:] == ["DCTDecode"]
            is_upright = not (image.container or page.get_rotation())
            if fills and is_jpeg and is_upright and image.get_metadata().bits_per_pixel in (8, 24):
                return bytes(image.get_data(decode_simple=True))
        return None


def _shows(item: pdfium.PdfObject) -> bool:
    if item.type == raw.FPDF_PAGEOBJ_TEXT:
        return raw.FPDFTextObj_GetTextRenderMode(item) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
    return item.type != raw.FPDF_PAGEOBJ_FORM


def describe(path: Path) -> tuple[str, list[str]]:
    """The title, and a label for each page. Either may be empty."""
    with _lock, closing(_open(path)) as document:
        title, labels = "", [""] * len(document)
        with suppress(UnicodeError):  # damaged metadata does not spoil the pages
            title = document.get_metadata_value("Title").strip("\0").strip()
            labels = [document.get_page_label(index) for index in range(len(document))]
    return title, labels


def _open(path: Path) -> pdfium.PdfDocument:
    try:
        stream = path.open("rb")  # Python opens names that PDFium cannot
    except OSError as error:
        raise files.unreadable(path, error) from error
    try:
        return pdfium.PdfDocument(stream, autoclose=True)
    except pdfium.PdfiumError as error:
        stream.close()
        cause = {
            raw.FPDF_ERR_PASSWORD: "the PDF is protected by a password; save a copy without it",
            raw.FPDF_ERR_SECURITY: "the PDF is locked by an unsupported kind of encryption",
        }.get(error.err_code, "the PDF is truncated or corrupt, or has no pages")
        raise InputError(f"{files.printable(path)}: {cause}") from error


class _OpenFile:
    """The one PDF that this process holds open."""

    def __init__(self) -> None:
        self.document: pdfium.PdfDocument | None = None
        self.version: tuple[Path, str] | None = None
        self.uses = 0

    def get(self, path: Path) -> pdfium.PdfDocument:
        version = path, files.stamp(path)
        if self.document is None or version != self.version or self.uses >= PAGES_PER_OPENING:
            self.close()
            self.document, self.version, self.uses = _open(path), version, 0
        self.uses += 1
        return self.document

    def close(self) -> None:
        if self.document is not None:
            self.document.close()
            self.document = None


_current = _OpenFile()
atexit.register(_current.close)
