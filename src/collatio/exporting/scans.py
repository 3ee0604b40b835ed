"""A page's image, upright and in the frame that its coordinates are in."""

import io
import shutil
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image

from collatio.errors import InputError
from collatio.formats import pdf
from collatio.imaging import PIXEL_LIMIT
from collatio.imaging.decoding import ORIENTATIONS
from collatio.page import Document, Page, Reading
from collatio.sources import Scan, files
from collatio.sources.recorded import origin_of
from collatio.workspace import Workspace

_QUALITY = 92
_BLACK_AND_WHITE = {0, 255, (0, 0, 0), (255, 255, 255)}


class PageImage:
    def __init__(self, workspace: Workspace, page: Page) -> None:
        if page.source is None:
            raise InputError(f"{page.name}: its record names no image")
        self._page, self._source, self._cache = page, page.source, workspace.private / "iiif"
        self._file = None if page.source.image_url or page.source.frame else Path(page.source.location)

    @property
    def is_own_file(self) -> bool:
        """Whether there is a file of this page alone in which every program finds the coordinates right."""
        return self._file is not None and not self._page.rotation and self._header[0] == (False, 0)

    @property
    def name(self) -> str:
        """The file's own, since editors match by it. An image that must be made is named by the page."""
        if self._file and self.is_own_file:
            return self._file.name
        return PurePosixPath(self._page.name).name + "-upright" * bool(self._file) + ".jpg"

    def save(self, file: BinaryIO) -> None:
        """What `name` stands for."""
        if self._file and self.is_own_file:
            self._check()
            with self._file.open("rb") as original:
                shutil.copyfileobj(original, file)
        elif (jpeg := self._jpeg()) and not self._page.rotation and not self._header[0][1]:
            file.write(jpeg)
        else:
            self.upright().save(file, "JPEG", quality=_QUALITY)

    def upright(self) -> Image.Image:
        self._check()
        pixels = origin_of(self._source, self._cache).load(False, PIXEL_LIMIT).pixels
        return Image.fromarray(np.rot90(pixels, -self._page.rotation // 90))

    def for_pdf(self) -> pdf.Scan:
        (_, turns), dpi = self._header
        if jpeg := self._jpeg():
            return pdf.Scan(jpeg, self._page.rotation // 90 - turns, dpi)
        image, data = self.upright(), io.BytesIO()
        if (colours := image.getcolors(2)) and {each for _, each in colours} <= _BLACK_AND_WHITE:
            return pdf.Scan(image.convert("1"), dpi=dpi)
        image.save(data, "JPEG", quality=_QUALITY)
        return pdf.Scan(data.getvalue(), dpi=dpi)

    def witness(self) -> Reading:
        """The built-in reader's reading, for a page that has none with places."""
        from collatio.engines import Options, make_engine

        self._check()
        origin, document = origin_of(self._source, self._cache), Document(location="")
        names = {"name": self._page.name, "input_name": "", "suffix": "", "stamp": ""}
        scan = Scan(**names, source=self._source, document=document, order=1, origin=origin)
        return make_engine("builtin", Options()).read(scan)

    def _check(self) -> None:
        """The text must not be laid over another picture than the one that was read."""
        path, page = Path(self._source.location), self._page
        if self._source.image_url:
            return
        if not path.exists():
            raise InputError(
                f"{path}: is no longer there; run `transcribe` on the scans' new place to relink them"
            )
        touched = page.digest and files.stamp(path) != page.stamp
        if touched and origin_of(self._source, self._cache).digest() != page.digest:
            raise InputError(f"{path}: has changed since it was read; run `transcribe` again")

    @cached_property
    def _header(self) -> tuple[tuple[bool, int], float | None]:
        """Whether EXIF mirrors the file and how often it turns it anticlockwise, and its dots per inch."""
        if self._file:
            with suppress(OSError, ValueError, Image.DecompressionBombError), Image.open(self._file) as image:
                # Reading a PNG's EXIF would decode all of it, unless that comes first.
                exif = image.getexif() if image.format != "PNG" or "exif" in image.info else Image.Exif()
                dpi = float(image.info.get("dpi", [0])[0])
                return ORIENTATIONS.get(exif.get(ExifTags.Base.Orientation, 1), (False, 0)), dpi
        return (False, 0), None

    def _jpeg(self) -> bytes | None:
        """The scan as it is stored, if that is a JPEG that needs at most turning."""
        from collatio.sources.stored import stored_jpeg

        self._check()
        (mirrored, _), _ = self._header
        if mirrored or self._page.status == "failed":  # the file of a failed page may be cut short
            return None
        data = stored_jpeg(origin_of(self._source, self._cache))
        with suppress(OSError, Image.DecompressionBombError), Image.open(io.BytesIO(data or b"")) as image:
            if self._file or image.getexif().get(ExifTags.Base.Orientation, 1) == 1:
                return data
        return None
