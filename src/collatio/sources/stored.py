"""A page's scan as the JPEG that it is stored as, for passing on without a second compression."""

from collatio.sources import files
from collatio.sources.iiif.images import RemoteImage
from collatio.sources.pdf import PdfPage
from collatio.sources.scan import Origin

_START = b"\xff\xd8"


def stored_jpeg(origin: Origin) -> bytes | None:
    """None unless the page is one JPEG and nothing else. Raises InputError."""
    if isinstance(origin, PdfPage):
        return origin.stored_jpeg()
    if not isinstance(origin, RemoteImage | files.ImageFile):
        return None
    path = origin.file() if isinstance(origin, RemoteImage) else origin.path
    try:
        with path.open("rb") as file:
            return _START + file.read() if file.read(2) == _START else None
    except OSError as error:
        raise files.unreadable(path, error) from error
