"""Rendered lines of cheap print: small, close-set and battered, with capitals, sums and dropped initials."""

import re
import string
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from random import Random

import cv2
import numpy as np
from PIL import ImageFont

from collatio.reader.strip import Array, Cutter, Track
from collatio.training.augment import smooth_noise
from collatio.training.convention import label
from collatio.training.data.render import Compositor
from collatio.training.data.shards import MARGIN, ShardWriter

_X_HEIGHT = 16  # pixels, before the column is reduced
_LINES = 6  # of a column
_EDGE = 3 * _X_HEIGHT
# N stands for a number, D for a digit and C for a capital.
_NOTATIONS = (
    "Ns.",
    "Dd.",
    "£N",
    "£D,D00",
    "$N.DD",
    "Nc",
    "N%",
    "C.",
    "C. C.",
    "C.C.",
    "C.C.C.",
    "D.DD",
    "N,",
)


def render_newsprint(compositor: Compositor, count: int, lines: ShardWriter) -> None:
    for number in range(count // _LINES):
        for pixels, text in _column(compositor):
            lines.add(pixels, text=text, folded="", kind="newsprint", document=f"newsprint/{number // 8}")


def _column(compositor: Compositor) -> Iterator[tuple[Array, str]]:
    random = compositor.random
    # Of two fonts the upright one, since italics are rare in such print.
    font = min(
        random.choices(compositor.fonts["print"], k=2), key=lambda each: "italic" in each.path.name.lower()
    )
    letters = random.randint(14, 46)
    pitch, spacing = _X_HEIGHT * random.uniform(1.75, 2.5), random.uniform(-0.4, 1.5)
    marks = np.zeros((int(pitch * (_LINES + 1)), 3 * _X_HEIGHT * (letters + 30)), np.float32)
    written, indent = [], 0.0
    for row in range(_LINES):
        text, y = _varied(compositor.phrase(font, letters), random), pitch * (row + 0.9)
        if not text or not font.characters.issuperset(text):
            continue
        # An initial belongs to the first of the two lines beside it.
        has_initial = not indent and row < _LINES - 1 and text[:2].isalpha() and random.random() < 0.12
        start = x = _EDGE + indent * random.choice([0, 1])
        x, shown, indent = max(x, _EDGE + indent), text, 0
        if has_initial:
            text = re.sub(r"^\S+", lambda word: word[0].upper(), text)
            shown, initial = text[1:], font.at(pitch + 1.4 * _X_HEIGHT, "H")
            x = _set(marks, initial, text[0], x, y + pitch, spacing, random)
            indent = x - _EDGE + random.uniform(0.2, 1.2) * _X_HEIGHT
        end = _set(marks, font.at(_X_HEIGHT), shown, x, y, spacing, random)
        written.append((np.array([[start, y], [end, y]], np.float32), text))
    if not written:
        return
    marks = marks[:, : int(max(ends[1, 0] for ends, _ in written)) + _EDGE]
    if random.random() < 0.3:  # a rule between columns
        marks[:, _EDGE - random.randint(6, 14) :][:, :2] = 1
    zoom = random.uniform(0.38, 0.8) * np.array([random.uniform(0.8, 1.25), 1])
    cutter = Cutter(_scanned(_battered(marks, random), zoom, random))
    size = _X_HEIGHT * zoom[1] * random.uniform(1.85, 2.6)
    for ends, text in written:
        if labelled := label(text, "print"):
            yield cutter.cut(Track(ends * zoom, size), MARGIN).pixels, labelled


def _varied(text: str, random: Random) -> str:
    """As notices and advertisements are set."""
    capitals, notations = random.choice([0, 0, 0, 0, 0.15, 0.3, 1]), random.choice([0, 0.05, 0.25])
    fillers = {
        "N": lambda: str(random.randrange(10 ** random.randint(1, 3))),
        "D": lambda: random.choice(string.digits),
        "C": lambda: random.choice(string.ascii_uppercase),
    }
    words = []
    for word in unicodedata.normalize("NFC", text).split():
        if random.random() < notations:
            word = re.sub("[NDC]", lambda sign: fillers[sign[0]](), random.choice(_NOTATIONS))
        elif random.random() < capitals:
            word = word.upper()
        words.append(f"({word})" if random.random() < notations / 6 else word)
    return re.sub(r"(?<=\.) ", lambda _: "—" if random.random() < 0.12 else " ", " ".join(words))


@lru_cache(50_000)
def _sort(face: ImageFont.FreeTypeFont, character: str) -> tuple[Array, tuple[int, int], float]:
    """One piece of type: its ink, where that lies from the origin, and its width."""
    mask, offset = face.getmask2(character, "L", anchor="ls")
    ink = np.asarray(mask, np.float32).reshape(mask.size[::-1]) / 255
    return ink, offset, face.getlength(character)


def _set(
    marks: Array, face: ImageFont.FreeTypeFont, text: str, x: float, y: float, spacing: float, random: Random
) -> float:
    """Each piece of type takes its own share of the ink. Returns where the text ends."""
    space = _X_HEIGHT * random.uniform(0.4, 1.3)
    for character in text:
        if character == " ":
            x += space * random.uniform(0.8, 1.2)
            continue
        ink, (left, top), width = _sort(face, character)
        row, column = max(0, round(y + top + random.gauss(0, 0.35))), max(0, round(x + left))
        place = marks[row : row + len(ink), column : column + ink.shape[1]]
        np.maximum(place, ink[: len(place), : place.shape[1]] * random.uniform(0.75, 1.1), out=place)
        x += width + spacing
    return x


def _battered(marks: Array, random: Random) -> Array:
    """Hairlines break where the ink is starved, and counters fill where it spreads."""
    noise = np.random.default_rng(random.getrandbits(32))
    rough, patchy = (smooth_noise(noise, marks.shape, grain) for grain in (random.uniform(2.5, 6), 40))
    cover: Array = cv2.GaussianBlur(marks, (0, 0), random.uniform(0.9, 1.9))
    cover /= max(float(np.percentile(cover[::3, ::3], 98)), 0.1)
    cover *= 1 + random.uniform(0.12, 0.4) * rough + random.uniform(0, 0.15) * patchy
    cover += np.roll(rough, 9, 0) > random.uniform(2.7, 4)  # specks
    return np.clip((cover - random.uniform(0.1, 0.4)) * random.uniform(1.3, 4), 0, 1)


def _scanned(cover: Array, zoom: Array, random: Random) -> Array:
    small = cv2.resize(cover, None, fx=zoom[0], fy=zoom[1], interpolation=cv2.INTER_AREA)
    grey = random.uniform(150, 245) * (1 - small * random.uniform(0.45, 0.9))
    quality = [cv2.IMWRITE_JPEG_QUALITY, random.randint(30, 90)]
    return np.asarray(cv2.imdecode(cv2.imencode(".jpg", grey.astype(np.uint8), quality)[1], 0))
