"""Which frames of a TIFF file are pages."""

import struct
import warnings
from pathlib import Path

from PIL.TiffImagePlugin import IMAGEWIDTH, PREFIXES, ImageFileDirectory_v2

SUBFILE_TYPE = 254
NOT_A_PAGE = 0b101  # a reduced copy (thumbnail, pyramid level) or a mask
BIG_TIFF = 43


def page_frames(path: Path) -> list[int]:
    """Frame numbers, from 0. A damaged frame is listed, last, so that decoding it reports the damage."""
    frames: list[int] = []
    seen: set[int] = set()
    try:
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            header = stream.read(16)
            if not header.startswith(tuple(PREFIXES)):
                return [0]
            tags = ImageFileDirectory_v2(header if header[2] == BIG_TIFF else header[:8])
            while tags.next and tags.next not in seen:
                offset = tags.next
                stream.seek(offset)
                tags.load(stream)
                if IMAGEWIDTH not in tags or not tags.get(SUBFILE_TYPE, 0) & NOT_A_PAGE:
                    frames.append(len(seen))
                seen.add(offset)
    except (OSError, ValueError, TypeError, OverflowError, struct.error):
        frames.append(len(seen))
    return frames or [0]
