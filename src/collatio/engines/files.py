"""Readings made elsewhere, as an engine: `files:FOLDER`."""

import hashlib

from collatio.engines.protocol import Options
from collatio.engines.scaling import rescale
from collatio.errors import EngineError, InputError, UsageError
from collatio.formats.folder import entries, index
from collatio.page import Flag, Reading, bounds
from collatio.sources import Scan
from collatio.text.paths import path_of


class Files:
    generative = True  # the files may come from a model that loops or declines

    def __init__(self, argument: str, options: Options) -> None:
        self._folder = path_of(argument).resolve()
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
            rescale(reading, reading.size, scan.load(max_pixels=1_000_000).size)
        _mend_outlines(reading)
        return reading

    def _find(self, scan: Scan) -> Reading:
        if self._folder.is_file() and len(self._index) == 1 and scan.source.frame in (None, 1):
            return next(iter(self._index.values())).read().model_copy(deep=True)  # whatever its name
        if scan.name not in self._index:
            raise EngineError(f"{self._folder}: holds no transcription named {scan.name}")
        return self._index[scan.name].read().model_copy(deep=True)


def _mend_outlines(reading: Reading) -> None:
    """A line that was cut out along a crossed outline would lose half its ink."""
    from collatio.imaging.outlines import box_if_crossed

    for number, line in enumerate(reading.lines, 1):
        if box := box_if_crossed(line.polygon):
            line.polygon = box
            note = f"the outline of line {number} crosses itself, so a box stands for it"
            reading.flags.append(Flag(kind="outline", note=note, box=bounds(box)))
