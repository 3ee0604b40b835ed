"""PaddleOCR as an engine: `paddleocr[:LANG]`, with one of its own language names."""

from functools import cached_property
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

import numpy as np

from collatio.engines.protocol import Options
from collatio.engines.scaling import in_source
from collatio.errors import UsageError
from collatio.page import Line, Reading, join_lines
from collatio.sources import Scan
from collatio.text.language_codes import language

_NAMES = {"zh": "ch", "ja": "japan", "ko": "korean"}  # where a model is not named by its ISO code


class Paddle:
    @staticmethod
    def lacks() -> str | None:
        lack = "PaddleOCR is not installed. Install it with: pip install 'paddleocr>=3' paddlepaddle"
        return None if find_spec("paddleocr") else lack

    def __init__(self, argument: str, options: Options) -> None:
        if lack := self.lacks():
            raise UsageError(lack)
        code = (language(options.languages[0]).language or "en") if options.languages else "en"
        self._language = argument or _NAMES.get(code, code)
        self._settings = f"paddleocr {version('paddleocr')} {self._language}"
        self.about = self._settings

    def settings(self, scan: Scan) -> str:
        return self._settings

    @cached_property
    def _pipeline(self) -> Any:
        from paddleocr import PaddleOCR

        # Turning or unwarping the page would put its outlines in another frame.
        return PaddleOCR(lang=self._language, use_doc_orientation_classify=False, use_doc_unwarping=False)

    def read(self, scan: Scan) -> Reading:
        picture = scan.load(grey=False)
        found = self._pipeline.predict(np.ascontiguousarray(picture.pixels[..., ::-1]))[0]  # it takes BGR
        lines = [
            Line(text=text, polygon=in_source(outline, picture), confidence=round(float(score), 3))
            for text, outline, score in zip(
                found["rec_texts"], found["rec_polys"], found["rec_scores"], strict=True
            )
            if text.strip()
        ]
        return Reading(text=join_lines(lines), lines=lines, size=picture.size)
