"""Small copies of the pages' images, to embed in a report."""

import base64
import io
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from PIL import Image

from collatio.errors import CollatioError
from collatio.formats.names import page_name
from collatio.page import numbered
from collatio.scoring import GoldPage
from collatio.sources import Scan, find

_SIDE = 1400  # pixels: enough to read most pages, at about 150 kB


class Images:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders

    def data_url(self, page: GoldPage) -> str | None:
        """Raises InputError if the image is there but cannot be read."""
        scan = self._recorded(page) or self._named(page.name) or self._named(numbered(page.name, 1))
        if scan is None:
            return None
        image = Image.fromarray(scan.load(grey=False, max_pixels=3 * _SIDE**2).pixels)
        image.thumbnail((_SIDE, _SIDE))
        data = io.BytesIO()
        image.save(data, "JPEG", quality=60)
        return "data:image/jpeg;base64," + base64.b64encode(data.getvalue()).decode()

    def _recorded(self, page: GoldPage) -> Scan | None:
        if page.image is None or page.image.image_url:
            return None
        return next(iter(_scans(Path(page.image.location), page.image.frame)), None)

    def _named(self, name: str) -> Scan | None:
        for scans in self._by_last_part:
            found = scans.get(name.rpartition("/")[2], [])
            exact = [scan for scan in found if page_name(scan.name) == name]
            fitting = [s for s in found if f"/{page_name(s.name)}".endswith(f"/{name}") or "/" not in s.name]
            if exact or len(fitting) == 1:
                return (exact or fitting)[0]
        return None

    @cached_property
    def _by_last_part(self) -> list[dict[str, list[Scan]]]:
        tables = []
        for folder in self._folders:
            table = defaultdict(list)
            for scan in _scans(folder):
                table[page_name(scan.name).rpartition("/")[2]].append(scan)
            tables.append(dict(table))
        return tables


def _scans(path: Path, frame: int | None = None) -> list[Scan]:
    """Local images only: writing a report asks no server for anything."""
    with suppress(CollatioError), tempfile.TemporaryDirectory() as cache:
        scans = find([path], pages=str(frame) if frame else None, cache=Path(cache)).scans
        return [scan for scan in scans if not scan.source.image_url]
    return []
