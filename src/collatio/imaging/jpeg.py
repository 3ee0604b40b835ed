"""JPEG files that lost their end but still decode: libjpeg fills in the rest without an error."""

import io
from typing import BinaryIO

import numpy as np
from PIL import Image

END = b"\xff\xd9"
FILL = 128  # what libjpeg gives for blocks that have no data


def check_complete(image: Image.Image, stream: BinaryIO, scan_start: int) -> None:
    """Raise OSError if the loaded `image` was padded. Sound files rarely get past the two cheap signs."""
    stream.seek(-16, io.SEEK_END)
    ends_in_zeros = not any(stream.read())  # an interrupted copy into reserved space
    last_row = np.asarray(image.crop((0, image.height - 1, image.width, image.height)))
    ends_in_fill = bool((np.abs(last_row.astype(int) - FILL) <= 1).all())
    if not (ends_in_zeros or ends_in_fill):
        return
    stream.seek(0)
    data = stream.read()
    end = data.find(END, scan_start)
    # A complete image ignores bytes added after its last block; a cut one reads them as more blocks.
    if end < 0 or _preview(data) != _preview(data[:end] + b"\x55" * 256 + END):
        raise OSError("its data ends before the image does")


def _preview(data: bytes) -> bytes:
    with Image.open(io.BytesIO(data), formats=["JPEG"]) as image:
        image.draft("L", (1, 1))
        return image.tobytes()
