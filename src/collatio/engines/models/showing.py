"""Images of pages that have been read, for a model that is asked about them."""

import io
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from collatio.engines.models.cutting import Cut, cut_page, cut_parts
from collatio.engines.models.family import Family
from collatio.errors import CollatioError, InputError
from collatio.imaging import MAX_PIXELS, Picture
from collatio.page import Line, Page
from collatio.sources import Scan, find

_KEPT = 3  # decoded pages, of up to 90 MB each
_GAP = 12  # pixels between the parts of one image
AS_CUT = Family(name="", pattern="", max_pixels=MAX_PIXELS)  # at the scan's own size


@dataclass(frozen=True)
class _Held:
    """Pixels in memory, in place of a scan's file."""

    picture: Picture

    def digest(self) -> str:
        return ""

    def load(self, grey: bool, max_pixels: int) -> Picture:
        return self.picture


class Images:
    """Raises InputError where an image is gone, damaged, or no longer the one that was read."""

    def __init__(self, family: Family, cache: Path) -> None:
        self._family, self._cache = family, cache
        self._listed: dict[str, dict[tuple[str, int | None], Scan]] = {}
        self._decoded: dict[tuple[str, int | None], Scan] = {}
        self._lock = threading.RLock()  # a hundred threads may each want a page decoded

    def page(self, page: Page) -> Cut:
        with self._lock:
            return cut_page(self._scan(page), self._family, page.rotation)

    def parts(self, page: Page, parts: Sequence[Sequence[Line]]) -> list[Cut]:
        """An image for each group of lines, all of which have outlines."""
        return self._parts(page, parts, self._family)

    def stacked(self, parts: Sequence[tuple[Page, Sequence[Line]]]) -> Cut:
        """One image of groups of lines, one below another, which may be from several columns and pages."""
        if len(parts) == 1:
            return self.parts(parts[0][0], [parts[0][1]])[0]
        with self._lock:  # throughout, or others' pages would push this one out between its parts
            cuts = [self._parts(page, [lines], AS_CUT)[0] for page, lines in parts]
        crops = [np.asarray(Image.open(io.BytesIO(cut.image))) for cut in cuts]
        width, backwards = max(crop.shape[1] for crop in crops), parts[0][1][0].direction == "rtl"
        sides = [(width - crop.shape[1], 0)[:: 1 if backwards else -1] for crop in crops]
        pixels = np.vstack(
            [
                np.pad(crop, ((0, _GAP), side, (0, 0)), constant_values=255)
                for crop, side in zip(crops, sides, strict=True)
            ]
        )
        whole = _Held(Picture(pixels, (width, len(pixels))))
        with self._lock:
            scan = self._scan(parts[0][0])
        return cut_page(replace(scan, origin=whole), self._family, 0)

    def _parts(self, page: Page, parts: Sequence[Sequence[Line]], family: Family) -> list[Cut]:
        with self._lock:
            scan = self._scan(page)
            key = scan.source.location, scan.source.frame
            held = self._decoded.pop(key, None) or replace(scan, origin=_Held(scan.load(grey=False)))
            self._decoded = dict([*self._decoded.items(), (key, held)][-_KEPT:])
            return cut_parts(held, family, page.rotation, [[line.polygon for line in part] for part in parts])

    def _scan(self, page: Page) -> Scan:
        if not (source := page.source):
            raise InputError(f"{page.name}: has no image")
        place = page.document.location if source.image_url and page.document else source.location
        if place not in self._listed:
            try:
                scans = find([place if "://" in place else Path(place)], cache=self._cache).scans
            except CollatioError as error:
                raise InputError(str(error)) from error
            self._listed[place] = {(scan.source.location, scan.source.frame): scan for scan in scans}
        scan = self._listed[place].get((source.location, source.frame))
        if not scan or (page.digest and scan.stamp != page.stamp and scan.digest() != page.digest):
            raise InputError(f"{source.location}: no longer holds the image that was read as {page.name}")
        return scan
