"""Any pixel format to 8-bit grey or RGB on white, band by band so that no second full copy is made."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from collatio.imaging.picture import Pixels, reduced, reduction

BAND_PIXELS = 2_000_000
# Cameras and scanners store 10, 12 or 14 bits in a 16-bit file without saying so.
WHITES = [2**bits - 1 for bits in (1, 8, 10, 12, 14, 16)]

Raster = Image.Image | Pixels


def flatten(raster: Raster, *, grey: bool, max_pixels: int, cut_from_16: bool = False) -> Pixels:
    """`cut_from_16` says that the decoder kept only the high byte of 16-bit colour."""
    size = _size(raster)
    factor = reduction(size, max_pixels)
    levels = _levels(raster) if isinstance(raster, Image.Image) and raster.mode[0] in "IF" else None
    gain = _colour_gain(raster) if cut_from_16 else None
    width, height = reduced(size, factor)
    pixels = np.empty((height, width) if grey else (height, width, 3), np.uint8)
    top = 0
    for band in _bands(raster, factor):
        if levels:
            band = _to_8_bits(band, *levels)
        elif gain:
            band = band.point(gain)
        band = _on_white(band, "L" if grey else "RGB")
        if factor > 1:
            band = band.reduce(factor)
        pixels[top : top + band.height] = np.asarray(band)
        top += band.height
    return pixels


def _size(raster: Raster) -> tuple[int, int]:
    return raster.size if isinstance(raster, Image.Image) else (raster.shape[1], raster.shape[0])


def _bands(raster: Raster, factor: int = 1) -> Iterator[Image.Image]:
    width, height = _size(raster)
    step = factor * max(1, BAND_PIXELS // (width * factor))
    for top in range(0, height, step):
        if isinstance(raster, Image.Image):
            yield raster.crop((0, top, width, min(top + step, height)))
        else:
            yield Image.fromarray(raster[top : top + step])


def _levels(image: Image.Image) -> tuple[float, float]:
    """The values that stand for black and white in a grey image of more than 8 bits."""
    low = high = 0.0
    for band in _bands(image):
        values = np.asarray(band)
        if image.mode == "F":
            values = values[np.isfinite(values)]
        low, high = min(low, float(values.min(initial=0))), max(high, float(values.max(initial=0)))
    if image.mode == "F" and high < 2:  # sharpening overshoots the nominal range of 0 to 1
        return 0.0, 1.0
    return low, next((white for white in WHITES if high <= white), high)


def _to_8_bits(band: Image.Image, black: float, white: float) -> Image.Image:
    values = (np.asarray(band).astype(np.float32) - black) * (255 / (white - black)) + 0.5
    if band.mode == "F":
        values = np.nan_to_num(values, nan=255)
    return Image.fromarray(values.clip(0, 255).astype(np.uint8))


def _colour_gain(raster: Raster) -> list[int] | None:
    """A look-up table that brightens 10 to 14-bit colour, which is nearly black in the high byte."""
    if not isinstance(raster, Image.Image) or raster.mode != "RGB":
        return None
    high = int(np.max(raster.getextrema()))
    white = next(white >> 8 for white in WHITES if white > 255 and high <= white >> 8)
    return [min(255, value * 255 // white) for value in range(256)] * 3 if white < 255 else None


def _on_white(band: Image.Image, mode: str) -> Image.Image:
    if band.mode == "LAB" and mode == "L":
        return band.getchannel("L")
    if band.has_transparency_data:
        band = band.convert("RGBA")
        paper = Image.new(mode, band.size, "white")
        paper.paste(band.convert(mode), mask=band.getchannel("A"))
        return paper
    return band if band.mode == mode else band.convert(mode)
