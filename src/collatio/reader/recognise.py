"""Reading strips with the line model, and tying each word to its place in the ink."""

import re
import unicodedata
from pathlib import Path

import numpy as np

from collatio.page import Line, Point, Word, bounds
from collatio.reader.models import session
from collatio.reader.strip import HEIGHT, Array, Strip, ink

FRAME = 4  # columns of a strip for each step of the model
_TOP, _BOTTOM = 3, HEIGHT - 4  # the rows that a line's outline follows
_WORD = re.compile(r"\S+")


def chances(strip: Strip, model: Path) -> Array:
    """For each frame of the strip, the probability of the blank and of each character."""
    image = np.pad(ink(strip.pixels), [(0, 0), (0, -strip.pixels.shape[1] % FRAME)])
    return session(model).run(None, {"image": image[None, None]})[0][0]


def read_strip(strip: Strip, model: Path) -> Line:
    alphabet = session(model).get_modelmeta().custom_metadata_map["alphabet"]
    scores = chances(strip, model)
    best, sureness = scores.argmax(1), scores.max(1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    # A blank run is as sure as its weakest frame, where a letter may have been missed.
    sure = np.where(
        best[starts], np.maximum.reduceat(sureness, starts), np.minimum.reduceat(sureness, starts)
    )
    runs = np.flatnonzero(best[starts])
    text = "".join(alphabet[index - 1] for index in best[starts[runs]])
    centres = (starts[runs] + 0.5) * FRAME
    reach = 0.7 * float(np.median(np.diff(centres))) if len(runs) > 1 else HEIGHT / 4
    words = []
    for word in _WORD.finditer(text):
        first, last = word.start(), word.end() - 1
        ends = np.array([centres[first] - reach, centres[last] + reach])
        confidence = sure[runs[first] : runs[last] + 1].prod()
        words.append(
            Word(
                text=unicodedata.normalize("NFC", word[0]),
                box=bounds(_outline(strip, ends)),
                confidence=round(float(confidence), 3),
            )
        )
    columns = np.linspace(0, strip.pixels.shape[1] - 1, 2 + strip.pixels.shape[1] // (5 * HEIGHT))
    return Line(
        text=" ".join(word.text for word in words),
        polygon=_outline(strip, columns),
        baseline=_points(strip.to_page(columns)),
        confidence=round(float(sure[runs].mean()), 3) if words else 0,
        words=words,
    )


def _outline(strip: Strip, columns: Array) -> list[Point]:
    return _points(np.vstack([strip.to_page(columns, _TOP), strip.to_page(columns[::-1], _BOTTOM)]))


def _points(points: Array) -> list[Point]:
    return [(x, y) for x, y in np.rint(points).astype(int).tolist()]
