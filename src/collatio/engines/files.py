"""Readings made elsewhere, as an engine: `files:FOLDER`."""

import hashlib
from pathlib import Path

from collatio.engines.protocol import Options
from collatio.errors import EngineError, InputError, UsageError
from collatio.formats.folder import entries, index
from collatio.page import Point, Reading
from collatio.sources import Scan


class Files:
    generative = True  # the files may come from a model that loops or declines

    def __init__(self, argument: str, options: Options) -> None:
        self._folder = Path(argument).expanduser().resolve()
        # `verify` may give a single file, and sees to it that no other page gets that text.
        if not argument or not (self._folder.is_dir() if options.check else self._folder.exists()):
            raise UsageError(f"files:{argument}: no such folder")
        self._index = index(self._folder) if self._folder.is_dir() else entries(self._folder)
        if not self._index:
            raise UsageError(f"{argument}: holds no transcriptions in a format that Collatio reads")

    def settings(self, scan: Scan) -> str:
        try:
            return hashlib.sha256(self._find(scan).model_dump_json().encode()).hexdigest()
        except (EngineError, InputError):
            return ""  # `read` will say why

    def read(self, scan: Scan) -> Reading:
        reading = self._find(scan)
        if reading.size and all(reading.size):
            _rescale(reading, reading.size, scan.load(max_pixels=1_000_000).size)
        return reading

    def _find(self, scan: Scan) -> Reading:
        if self._folder.is_file() and len(self._index) == 1 and scan.source.frame in (None, 1):
            return next(iter(self._index.values())).read().model_copy(deep=True)  # whatever its name
        if scan.name not in self._index:
            raise EngineError(f"{self._folder}: holds no transcription named {scan.name}")
        return self._index[scan.name].read().model_copy(deep=True)


def _rescale(reading: Reading, old: tuple[int, int], new: tuple[int, int]) -> None:
    """The file may have been made from a smaller copy of the image, or in other units."""

    def moved(point: Point) -> Point:
        return round(point[0] * new[0] / old[0]), round(point[1] * new[1] / old[1])

    reading.size = new
    for region in reading.regions:
        region.polygon = list(map(moved, region.polygon))
    for line in reading.lines:
        line.polygon, line.baseline = list(map(moved, line.polygon)), list(map(moved, line.baseline))
        for word in line.words:
            word.box = word.box and (*moved(word.box[:2]), *moved(word.box[2:]))
