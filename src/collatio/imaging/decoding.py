"""An image file to a Picture, by the cheapest way that its codec offers."""

import io
import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import (
    BITSPERSAMPLE,
    IMAGELENGTH,
    IMAGEWIDTH,
    PHOTOMETRIC_INTERPRETATION,
    TiffImageFile,
)

from collatio.errors import InputError
from collatio.imaging import jpeg
from collatio.imaging.flatten import flatten
from collatio.imaging.picture import MAX_PIXELS, PIXEL_LIMIT, Picture, Pixels, check_size, halvings, reduced

# Pillow's own guard is process-wide and would refuse large maps; check_size takes its place.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, PIXEL_LIMIT)

PILLOW_FORMATS = ["JPEG", "PNG", "TIFF", "JPEG2000", "WEBP", "BMP", "GIF", "PPM"]
SIGNATURES = {
    "JPEG": (b"\xff\xd8\xff",),
    "PNG": (b"\x89PNG",),
    "TIFF": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
    "JPEG 2000": (b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51"),
}
HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
# EXIF orientation: whether to mirror left to right, then the quarter turns anticlockwise.
ORIENTATIONS = {
    2: (True, 0),
    3: (False, 2),
    4: (True, 2),
    5: (True, 1),
    6: (False, 3),
    7: (True, 3),
    8: (False, 1),
}


def is_image(head: bytes) -> bool:
    """Whether a file that starts with these 12 or more bytes is in one of the formats used for scans."""
    return _kind(head) is not None


def decode(
    file: Path | bytes, name: str, *, frame: int = 0, grey: bool = True, max_pixels: int = MAX_PIXELS
) -> Picture:
    """Decode one frame, counted from 0, upright and on white. `name` is for messages."""
    try:
        stream: BinaryIO = io.BytesIO(file) if isinstance(file, bytes) else file.open("rb")
        head = stream.read(32)
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror or error}") from error
    kind = _kind(head)
    # Pillow warns about odd metadata, which says nothing about the pixels.
    with stream, warnings.catch_warnings(action="ignore"):
        if not head:
            raise InputError(f"{name}: the file is empty")
        try:
            if kind == "HEIC":
                return _heic(stream, name, grey, max_pixels)
            return _pillow(stream, name, frame, grey, max_pixels, head)
        except InputError:
            raise
        except UnidentifiedImageError as error:
            cause = f"a truncated, corrupt or unsupported {kind} file" if kind else "not a known image format"
            raise InputError(f"{name}: {cause}") from error
        except Image.DecompressionBombError as error:
            raise InputError(f"{name}: over the limit of {PIXEL_LIMIT // 10**6} megapixels") from error
        except MemoryError as error:
            raise InputError(f"{name}: not enough memory to decode it") from error
        except Exception as error:  # codecs raise nearly every built-in type on damaged data
            raise InputError(f"{name}: the image is truncated or corrupt ({str(error).strip()})") from error


def _kind(head: bytes) -> str | None:
    if head[:4] == b"RIFF" and head[8:12] == b"WEBP":
        return "WebP"
    if head[4:8] == b"ftyp" and head[8:12] in HEIC_BRANDS:
        return "HEIC"
    return next((kind for kind, starts in SIGNATURES.items() if head.startswith(starts)), None)


def _pillow(stream: BinaryIO, name: str, frame: int, grey: bool, max_pixels: int, head: bytes) -> Picture:
    # Given a stream, Pillow does not map the file into memory, where truncation would crash the process.
    image: Image.Image = Image.open(stream, formats=PILLOW_FORMATS)
    if frame:
        image.seek(frame)
    size = image.size
    check_size(size, name)
    if isinstance(image, TiffImageFile):
        return _tiff(image, grey, max_pixels)
    if image.format == "WEBP" and not getattr(image, "is_animated", False):
        return _upright(_webp(stream, grey, max_pixels), size, _take_orientation(image))
    if isinstance(image, JpegImageFile):
        scan_start = stream.tell()
        factor = 2 ** halvings(size, max_pixels)
        image.draft("L" if grey else None, (max(1, size[0] // factor), max(1, size[1] // factor)))
        image.load()
        jpeg.check_complete(image, stream, scan_start)
    elif isinstance(image, Jpeg2KImageFile):
        image = _jpeg_2000(stream, size, halvings(size, max_pixels))
    else:
        image.load()
    png_16 = image.format == "PNG" and head[24] == 16
    pixels = flatten(image, grey=grey, max_pixels=max_pixels, cut_from_16=png_16)
    return _upright(pixels, size, _take_orientation(image))


def _tiff(image: TiffImageFile, grey: bool, max_pixels: int) -> Picture:
    tags = image.tag_v2
    bits = tags.get(BITSPERSAMPLE, (1,))[0]
    white_is_zero = tags.get(PHOTOMETRIC_INTERPRETATION) == 0
    # Pillow would turn a TIFF itself while loading, which takes a second copy at full size.
    orientation = _take_orientation(image)
    image._size = size = tags[IMAGEWIDTH], tags[IMAGELENGTH]
    image.load()
    pixels = flatten(image, grey=grey, max_pixels=max_pixels, cut_from_16=bits == 16)
    if white_is_zero and bits > 8:  # Pillow inverts only up to 8 bits
        pixels = ~pixels
    return _upright(pixels, size, orientation)


def _jpeg_2000(stream: BinaryIO, size: tuple[int, int], levels: int) -> Image.Image:
    """Leave out up to `levels` resolution levels. Only trying tells how many the file has."""
    while True:
        stream.seek(0)
        image = Jpeg2KImageFile(stream)
        image.reduce = levels
        # Pillow rounds the reduced size to the nearest pixel, but the codec rounds up.
        width, height = reduced(size, 2**levels)
        image._size = width << levels, height << levels
        try:
            image.load()
        except OSError:
            if not levels:
                raise
            levels -= 1
        else:
            return image


def _webp(stream: BinaryIO, grey: bool, max_pixels: int) -> Pixels:
    """OpenCV needs one copy of the pixels where Pillow needs four."""
    import cv2

    stream.seek(0)
    raster = cv2.imdecode(np.frombuffer(stream.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if raster is None:
        raise OSError("the WebP data cannot be decoded")
    cv2.cvtColor(raster, cv2.COLOR_BGRA2RGBA if raster.shape[2] == 4 else cv2.COLOR_BGR2RGB, dst=raster)
    return flatten(np.asarray(raster, np.uint8), grey=grey, max_pixels=max_pixels)


def _heic(stream: BinaryIO, name: str, grey: bool, max_pixels: int) -> Picture:
    """libheif applies the container's rotation, which the EXIF value only repeats."""
    try:
        import pillow_heif
    except ImportError as error:
        raise InputError(f'{name}: HEIC needs, in the Collatio folder: pip install ".[heic]"') from error
    stream.seek(0)
    photo = pillow_heif.open_heif(stream, convert_hdr_to_8bit=True)
    check_size(photo.size, name)
    raster = np.asarray(photo)
    return Picture(flatten(raster, grey=grey, max_pixels=max_pixels), (raster.shape[1], raster.shape[0]))


def _take_orientation(image: Image.Image) -> tuple[bool, int]:
    try:
        return ORIENTATIONS[image.getexif().pop(ExifTags.Base.Orientation)]
    except Exception:  # absent, invalid or in damaged EXIF: the pixels are still good
        return False, 0


def _upright(pixels: Pixels, size: tuple[int, int], orientation: tuple[bool, int]) -> Picture:
    mirror, turns = orientation
    pixels = np.ascontiguousarray(np.rot90(pixels[:, ::-1] if mirror else pixels, turns))
    return Picture(pixels, (size[1], size[0]) if turns % 2 else size)
