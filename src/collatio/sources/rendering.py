"""A PDF page to pixels, at the resolution of the scan inside it."""

import math
import zlib
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from collatio.errors import InputError
from collatio.imaging import PIXEL_LIMIT, Picture, check_size, decode
from collatio.imaging.picture import Pixels, reduced, reduction

DEFAULT_SCALE = 300 / 72  # pixels per point
SCAN_SHARE = 0.25  # images that cover less of the page are illustrations
FULL_SHARE = 0.9  # an image that covers more fills the page
STRAY_TEXTS = 5  # a stamp or a page number, as opposed to typeset text


@dataclass(frozen=True)
class _Placed:
    image: pdfium.PdfImage
    share: float  # of the page's area
    scale: float  # pixels per point


def render(page: pdfium.PdfPage, name: str, grey: bool, max_pixels: int) -> Picture:
    """What a viewer shows, without annotations. An OCR layer is invisible, so it plays no part."""
    width, height = page.get_size()  # after the rotation flag
    images, texts = _contents(page, width * height)
    for placed in images:
        check_size(placed.image.get_px_size(), name)
    scale = min(_scale(images, texts), math.sqrt(PIXEL_LIMIT / (width * height)))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    pixels = _draw(page, reduced(size, reduction(size, max_pixels)), grey)
    blank = _plain(pixels)
    if blank and not images and not raw.FPDF_DocumentHasValidCrossReferenceTable(page.pdf):
        raise InputError(f"{name}: the PDF is damaged, and nothing is left of this page")
    for placed in images:
        if blank or placed.share >= SCAN_SHARE:
            _check_intact(placed.image, name, pixels)
    return Picture(pixels, size)


def _contents(page: pdfium.PdfPage, area: float) -> tuple[list[_Placed], int]:
    """The images, and the number of texts that show on top of the scan."""
    images, texts = [], 0
    for item in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_TEXT]):
        if item.type == raw.FPDF_PAGEOBJ_TEXT:
            texts += raw.FPDFTextObj_GetTextRenderMode(item) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
            continue
        matrix, form = item.get_matrix(), item.container
        while form is not None:
            matrix, form = matrix.multiply(form.get_matrix()), form.container
        across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
        columns, rows = item.get_px_size()
        if across and down:
            images.append(_Placed(item, across * down / area, max(columns / across, rows / down)))
            if images[-1].share > FULL_SHARE:
                texts = 0  # what came before is hidden under it
    return images, texts


def _scale(images: list[_Placed], texts: int) -> float:
    covered = sum(placed.share for placed in images)
    if covered < SCAN_SHARE:
        return DEFAULT_SCALE
    largest = max(placed.share for placed in images)
    own = max(placed.scale for placed in images if placed.share >= largest / 4)
    # A coarse background says nothing about the text over it, be that type or a sharp mask.
    layered = largest > FULL_SHARE and covered > largest + SCAN_SHARE
    return max(own, DEFAULT_SCALE) if layered or texts > STRAY_TEXTS or not own else own


def _draw(page: pdfium.PdfPage, size: tuple[int, int], grey: bool) -> Pixels:
    """PdfPage.render rounds the size up, and one pixel too many blurs the whole scan."""
    form = raw.FPDFBitmap_Gray if grey else raw.FPDFBitmap_BGR
    bitmap = pdfium.PdfBitmap.new_native(*size, form)
    try:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, *size)
        raw.FPDF_RenderPageBitmap(bitmap, page, 0, 0, *size, 0, raw.FPDF_RENDER_LIMITEDIMAGECACHE)
        pixels = bitmap.to_numpy()
        return np.array(pixels.reshape(size[1], size[0]) if grey else pixels[..., ::-1], order="C")
    finally:
        bitmap.close()


def _check_intact(image: pdfium.PdfImage, name: str, pixels: Pixels) -> None:
    """PDFium draws what it can of a damaged image and reports nothing. Costly checks wait for a sign."""
    filters = image.get_filters()
    if filters[-1:] == ["DCTDecode"]:
        data = bytes(image.get_data(decode_simple=True))
        if _plain(pixels) or b"\xff\xd9" not in data[-64:]:
            # Some writers leave out the end marker of an image that is otherwise whole.
            decode(data + b"\xff\xd9", name, max_pixels=100_000)
    elif filters == ["FlateDecode"]:
        if any(map(_plain, (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]))) and _ends_early(image):
            raise InputError(f"{name}: the image is truncated or corrupt")
    elif _plain(pixels):
        image.get_bitmap().close()  # raises if the image does not decode


def _plain(pixels: Pixels) -> bool:
    return bool(pixels.min() == pixels.max())


def _ends_early(image: pdfium.PdfImage) -> bool:
    """Whether deflated data breaks off before the last pixel. A missing checksum alone does no harm."""
    data, inflater, length = memoryview(image.get_data()), zlib.decompressobj(), 0
    with suppress(zlib.error):
        for start in range(0, len(data), 4096):
            length += len(inflater.decompress(data[start : start + 4096]))
    if inflater.eof:
        return False
    columns, rows = image.get_px_size()
    return length < (rows - 1) * columns * max(1, image.get_metadata().bits_per_pixel) // 8
