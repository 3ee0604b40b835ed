"""A JPEG that can be sent as it is, which spares it a second compression and us the time."""

import io
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image

from collatio.sources import Scan

_MAX_BYTES = 4 * 2**20
_START, _SCAN, _END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"
_BASELINE = 0xC0
_NEEDED = {_BASELINE, 0xC4, 0xDB, 0xDD, 0xEE}  # the frame, its tables, and Adobe's note on its colours
_HALVED = (0, cv2.IMREAD_REDUCED_GRAYSCALE_2, cv2.IMREAD_REDUCED_GRAYSCALE_4, cv2.IMREAD_REDUCED_GRAYSCALE_8)


def original(scan: Scan) -> tuple[bytes, tuple[int, int]] | None:
    """The file without its metadata, and its size, if it is a plain upright JPEG."""
    path = Path(scan.source.location)
    if scan.source.frame or scan.suffix.lower() not in ("jpg", "jpeg") or path.stat().st_size > _MAX_BYTES:
        return None
    data = path.read_bytes()
    segments, at = [], len(_START)
    while data.startswith(_START) and data[at : at + 1] == b"\xff" and not data.startswith(_SCAN, at):
        end = at + 2 + int.from_bytes(data[at + 2 : at + 4])
        segments += [data[at:end]] * (data[at + 1] in _NEEDED)
        at = end
    end = data.find(_END, at)
    if not data.startswith(_SCAN, at) or end < 0 or all(segment[1] != _BASELINE for segment in segments):
        return None
    with Image.open(io.BytesIO(data)) as image:
        if image.mode not in ("L", "RGB") or image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
            return None
        return b"".join([_START, *segments, data[at:end], _END]), image.size


def decoded(data: bytes, halvings: int) -> cv2.typing.MatLike | None:
    """What `original` gave, with no copy made on the way. Grey stays grey, which is a third of the work."""
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYCOLOR | _HALVED[min(halvings, 3)])
