"""kraken as an engine: `kraken:MODEL[,LAYOUT_MODEL]`."""

import hashlib
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from collatio.engines.protocol import Options
from collatio.engines.scaling import in_source
from collatio.errors import UsageError
from collatio.page import Line, Reading, join_lines
from collatio.sources import Scan
from collatio.text.language_codes import language
from collatio.text.paths import path_of


class Kraken:
    @staticmethod
    def lacks() -> str | None:
        lack = "kraken is not installed. Install it with: pip install 'kraken>=7'"
        return None if find_spec("kraken") else lack

    def __init__(self, argument: str, options: Options) -> None:
        if lack := self.lacks():
            raise UsageError(lack)
        self._files = [path_of(name).resolve() for name in argument.split(",", 1)]
        if not all(file.is_file() for file in self._files):
            raise UsageError(f"kraken:{argument}: name a model file, which `kraken get DOI` downloads")
        scripts = {language(code).maximize().script for code in options.languages}
        self._direction = "horizontal-rl" if scripts & {"Arab", "Hebr", "Syrc"} else "horizontal-lr"
        self._lines = options.lines
        self._content = hashlib.sha256(b"".join(file.read_bytes() for file in self._files)).hexdigest()

    def settings(self, scan: Scan) -> str:
        return f"kraken {self._content} {self._direction} {self._lines}"

    @cached_property
    def _models(self) -> tuple[Any, Any]:
        from kraken.tasks import RecognitionTaskModel, SegmentationTaskModel

        recogniser, *layout = self._files
        return RecognitionTaskModel.load_model(recogniser), SegmentationTaskModel.load_model(*layout)

    def read(self, scan: Scan) -> Reading:
        from kraken.configs import RecognitionInferenceConfig, SegmentationInferenceConfig
        from kraken.containers import BBoxLine, Segmentation
        from PIL import Image

        recogniser, segmenter = self._models
        picture = scan.load(grey=False)
        image = Image.fromarray(picture.pixels)
        if self._lines:
            only = BBoxLine(id="line", bbox=(0, 0, *image.size))
            layout = Segmentation("bbox", scan.name, self._direction, script_detection=False, lines=[only])
        else:
            layout = segmenter.predict(image, SegmentationInferenceConfig(text_direction=self._direction))
        lines = [
            Line(
                text=record.prediction,
                polygon=in_source(getattr(record, "boundary", None) or [], picture),
                baseline=in_source(getattr(record, "baseline", None) or [], picture),
                confidence=round(float(sum(record.confidences)) / len(record.confidences), 3),
            )
            for record in recogniser.predict(image, layout, RecognitionInferenceConfig(num_line_workers=0))
            if record.prediction.strip()
        ]
        return Reading(text=join_lines(lines), lines=lines, size=picture.size)
