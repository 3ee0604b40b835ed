"""A page's scan as the JPEG that it is stored as, for passing on without a second compression."""

from contextlib import closing, suppress

import pypdfium2 as pdfium
from pypdfium2 import raw

from collatio.sources import files
from collatio.sources.iiif.images import RemoteImage
from collatio.sources.pdf import PdfPage, _current, _lock
from collatio.sources.scan import Origin

_START = b"\xff\xd8"


def stored_jpeg(origin: Origin) -> bytes | None:
    """None unless the page is one JPEG and nothing else. Raises InputError."""
    if isinstance(origin, PdfPage):
        return _in_pdf(origin)
    if not isinstance(origin, RemoteImage | files.ImageFile):
        return None
    path = origin._file() if isinstance(origin, RemoteImage) else origin.path
    try:
        with path.open("rb") as file:
            return _START + file.read() if file.read(2) == _START else None
    except OSError as error:
        raise files.unreadable(path, error) from error


def _in_pdf(origin: PdfPage) -> bytes | None:
    def shows(item: pdfium.PdfObject) -> bool:
        is_text = item.type == raw.FPDF_PAGEOBJ_TEXT
        return not is_text or raw.FPDFTextObj_GetTextRenderMode(item) != raw.FPDF_TEXTRENDERMODE_INVISIBLE

    with _lock, suppress(pdfium.PdfiumError), closing(_current.get(origin.path)[origin.number - 1]) as page:
        shown = [item for item in page.get_objects() if item.type != raw.FPDF_PAGEOBJ_FORM and shows(item)]
        if len(shown) != 1 or not isinstance(image := shown[0], pdfium.PdfImage):
            return None
        left, bottom, right, top = page.get_cropbox()
        whole = right - left, 0, 0, top - bottom, left, bottom
        fills = all(abs(a - b) <= 1 for a, b in zip(image.get_matrix().get(), whole, strict=True))
        plain = not (image.container or page.get_rotation()) and image.get_metadata().bits_per_pixel in (
            8,
            24,
        )
        if fills and plain and image.get_filters()[-1:] == ["DCTDecode"]:
            return bytes(image.get_data(decode_simple=True))
    return None
