"""Images of pages that have been read, for a model that is asked about them."""

import threading
from collections.abc import Sequence
from pathlib import Path

from collatio.engines.models.cutting import Cut, cut_page, cut_parts
from collatio.engines.models.family import Family
from collatio.errors import CollatioError, InputError
from collatio.page import Line, Page
from collatio.sources import Scan, find

_DECODED_AT_ONCE = 2  # a page takes up to 90 MB, and a hundred threads may want one


class Images:
    """Raises InputError where an image is gone, damaged, or no longer the one that was read."""

    def __init__(self, family: Family, cache: Path) -> None:
        self._family, self._cache = family, cache
        self._listed: dict[str, dict[tuple[str, int | None], Scan]] = {}
        self._listing, self._decoding = threading.Lock(), threading.Semaphore(_DECODED_AT_ONCE)

    def page(self, page: Page) -> Cut:
        with self._decoding:
            return cut_page(self._scan(page), self._family, page.rotation)

    def parts(self, page: Page, parts: Sequence[Sequence[Line]]) -> list[Cut]:
        """An image for each group of lines, all of which have outlines."""
        outlines = [[line.polygon for line in part] for part in parts]
        with self._decoding:
            return cut_parts(self._scan(page), self._family, page.rotation, outlines)

    def _scan(self, page: Page) -> Scan:
        if not (source := page.source):
            raise InputError(f"{page.name}: has no image")
        place = page.document.location if source.image_url and page.document else source.location
        with self._listing:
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
