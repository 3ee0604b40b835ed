"""A page's scan as a JPEG, in the frame that its coordinates are in."""

import io
import threading
from contextlib import suppress
from pathlib import Path

from PIL import ExifTags, Image

from collatio.errors import InputError
from collatio.page import Page
from collatio.sources.files import ImageFile, stamp
from collatio.sources.recorded import origin_of
from collatio.workspace import Workspace
from collatio.workspace.record import text_hash

_MOST_PIXELS = 40_000_000  # more would be slow to pan, and a tablet may refuse it
_THUMBNAIL = 400  # pixels, for sharpness on a dense screen
_decoding = threading.Semaphore(3)  # bounds the memory


class MovedError(InputError):
    """The scan is no longer where the record says."""


def has_moved(page: Page) -> bool:
    return bool(page.source and not page.source.image_url and not Path(page.source.location).exists())


def has_changed(workspace: Workspace, page: Page) -> bool:
    """Whether the file now holds another image than the one that was read."""
    # A book in one file would take too long to hash.
    if (
        page.source
        and page.digest
        and not page.source.frame
        and stamp(Path(page.source.location)) != page.stamp
    ):
        with suppress(InputError):
            return origin_of(page.source, workspace.private / "iiif").digest() != page.digest
    return False


def version(page: Page) -> str:
    """Changes when the picture does."""
    return text_hash(f"{page.source} {page.rotation} {page.source and stamp(Path(page.source.location))}")


def jpeg(workspace: Workspace, page: Page, thumbnail: bool = False) -> bytes:
    if not page.source:
        raise InputError(f"{page.name}: its record names no image")
    if has_moved(page):
        raise MovedError(f"{page.source.location} is no longer there. The text is safe, and can be edited.")
    origin = origin_of(page.source, workspace.private / "iiif")
    if isinstance(origin, ImageFile) and not (thumbnail or page.rotation) and _is_plain_jpeg(origin.path):
        return origin.path.read_bytes()
    with _decoding:
        image = Image.fromarray(origin.load(False, 3 * _THUMBNAIL**2 if thumbnail else _MOST_PIXELS).pixels)
        if thumbnail:
            image.thumbnail((_THUMBNAIL, _THUMBNAIL))
        data = io.BytesIO()
        (image.rotate(-page.rotation, expand=True) if page.rotation else image).save(data, "JPEG", quality=90)
    return data.getvalue()


def _is_plain_jpeg(path: Path) -> bool:
    """Such a file goes to the browser as it is, which is quicker and loses nothing."""
    with suppress(OSError, Image.DecompressionBombError), Image.open(path, formats=["JPEG"]) as image:
        upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
        return upright and image.mode in ("L", "RGB") and image.width * image.height <= _MOST_PIXELS
    return False
