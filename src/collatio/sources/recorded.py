"""The pixels of a page that a workspace already knows, without listing its folder or manifest again."""

from pathlib import Path

from collatio.errors import InputError
from collatio.imaging import page_frames
from collatio.page import Source
from collatio.sources.files import ImageFile
from collatio.sources.folders import kind_of
from collatio.sources.scan import Origin


def origin_of(source: Source, cache: Path) -> Origin:
    """`cache` is where the IIIF images are kept. Raises InputError."""
    if source.image_url:
        from collatio.sources.iiif.images import RemoteImage

        return RemoteImage(cache, source.image_url)
    path, number = Path(source.location), source.frame or 1
    kind = kind_of(path, named=True)
    if kind == "pdf":
        from collatio.sources.pdf import PdfPage

        return PdfPage(path, number)
    frames = page_frames(path) if kind == "tiff" else [0]
    if kind is None or not 0 < number <= len(frames):
        raise InputError(f"{path}: is no scan" if kind is None else f"{path}: has no page {number}")
    return ImageFile(path, frames[number - 1], source.frame)
