"""Reading strips with a line model, and tying each word to its place in the ink."""

import math
import re
import unicodedata
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from collatio.page import Line, Point, Word, bounds
from collatio.reader.direction import other_order
from collatio.reader.forced import InkedWord, reducer
from collatio.reader.models import Models, session
from collatio.reader.scripts import ARABIC_SIGN, UNKNOWN_SIGN, Script
from collatio.reader.spelling import spelling
from collatio.reader.strip import HEIGHT, Array, Cutter, Strip, Track, ink

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

FRAME = 4  # columns of a strip for each step of the model
_TOP, _BOTTOM = 3, HEIGHT - 4  # the rows that a line's outline follows
_BODY = slice(14, 29)  # the rows of small letters, which the neighbouring lines seldom reach
_CALIBRATION = (0.26, 0.29, 0.33)  # a logistic regression on the validation pages: word, line, intercept
_REMEMBERED = 64  # lines: those on which the script and the language were tried are not looked at again
_LETTERS_PER_SIZE = 2
_WORD = re.compile(r"\S+")


class Sight(NamedTuple):
    """What a line model saw along a track."""

    strip: Strip
    inked: Array  # the strip's columns that bear ink
    chances: Array  # for each frame, of the blank and of each character
    hand: float | None  # the chance that it is handwritten, if the model tells


def _look(model: "InferenceSession", script: Script, cutter: Cutter, track: Track) -> Sight:
    strip = cutter.cut(track, stretch=script.stretch)
    image = ink(strip.pixels)
    inked = np.flatnonzero((image[_BODY] > 0.6).sum(0) > 1)
    image = np.pad(image, [(0, 0), (0, -image.shape[1] % FRAME)])
    chances, *hand = model.run(None, {"image": image[None, None]})
    return Sight(strip, inked, chances[0], hand[0].item() if hand else None)


class LineReader:
    """Reads lines of one script."""

    def __init__(self, models: Models, script: Script) -> None:
        self.script = script
        model = session(models[f"{script.name}.onnx"])
        alphabet = model.get_modelmeta().custom_metadata_map["alphabet"]
        self._own = np.array([script.credit(character) for character in alphabet])
        self._alphabet = alphabet if script.right_to_left else alphabet.replace(ARABIC_SIGN, UNKNOWN_SIGN)
        self._unknown = np.array([False, *(character == UNKNOWN_SIGN for character in self._alphabet)])
        self._spelling_file = cache(lambda language: models[script.spelling(language)])
        # Not a method: the cycle would keep each page's pixels until the next collection of garbage.
        self.look = lru_cache(_REMEMBERED)(partial(_look, model, script))

    def fit(self, cutter: Cutter, tracks: list[Track]) -> float:
        """How surely these lines read as this script, from 0 to 1."""
        chances = np.vstack([self.look(cutter, track).chances for track in tracks])
        letters = chances[chances[:, 0] < 0.7, 1:]
        return float((letters * self._own).max(1).sum() / (len(letters) + 0.02 * len(chances)))

    def glance(self, cutter: Cutter, track: Track) -> str:
        """The likeliest character of each frame, with no regard to spelling."""
        path = self.look(cutter, track).chances.argmax(1)
        text = "".join(self._alphabet[index - 1] for index in path[np.diff(path, prepend=0) != 0] if index)
        return text[::-1] if self.script.right_to_left else text

    def read(self, cutter: Cutter, track: Track, language: str | None = None) -> Line:
        strip, inked, chances, _ = self.look(cutter, track)
        # Given bare paper, a model may still read something.
        if len(inked) < 0.02 * strip.pixels.shape[1]:
            return Line(text="", confidence=0)
        # Spelling puts no cost on a sign for another script, so that would stand in for any hard letter.
        allowed = chances if self._unknown[chances.argmax(1)].sum() > 1 else chances * ~self._unknown
        path = spelling(self._spelling_file(language), self._alphabet).best_path(allowed)
        starts = np.flatnonzero(np.diff(path, prepend=-1))
        sureness = chances[np.arange(len(path)), path] * ~self._unknown[path]
        # A blank run is as sure as its weakest frame, where a letter may have been missed.
        sure = np.where(
            path[starts], np.maximum.reduceat(sureness, starts), np.minimum.reduceat(sureness, starts)
        )
        runs = np.flatnonzero(path[starts])
        # A character's frame lies anywhere within it, so a word is all the ink between two spaces.
        spaces = (starts[path[starts] == self._alphabet.index(" ") + 1] + 0.5) * FRAME
        limits = np.array([0, *spaces, len(path) * FRAME])
        text = "".join(self._alphabet[index - 1] for index in path[starts[runs]])
        if self.script.right_to_left:
            order = other_order(text)
            text, runs = "".join(text[i] for i in order), runs[order]
        confidence = float(sure[runs].mean()) if text.strip() else 0
        words: list[Word] = []
        reduce = reducer(self._alphabet)
        frames = reduce.frames(chances)
        for word in _WORD.finditer(text):
            own = runs[word.start() : word.end()].tolist()
            first, last = min(own), max(own)
            ends = (starts[[first, last]] + [0, 1]) * FRAME
            after = np.searchsorted(limits, ends[0], "right")
            low, high = max(limits[after - 1], ends[0] - HEIGHT), min(limits[after], ends[1] + HEIGHT)
            own_ink = inked[np.searchsorted(inked, low) : np.searchsorted(inked, high)]
            ends = np.array([own_ink.min(initial=ends[0]), own_ink.max(initial=ends[1])])
            low, high = (int(limit // FRAME) for limit in limits[after - 1 : after + 1])
            backwards = own[0] > own[-1]
            onsets = high - 1 - starts[own] if backwards else starts[own] - low
            own_frames, letters = reduce.word(
                frames[low:high][:: -1 if backwards else 1], path[starts[own]].tolist(), onsets.tolist()
            )
            words.append(
                InkedWord(
                    frames=own_frames,
                    onsets=letters,
                    text=unicodedata.normalize("NFC", word[0]),
                    box=bounds(_outline(strip, ends)),
                    confidence=_chance_of_being_right(float(sure[first : last + 1].prod()), confidence),
                )
            )
        return self._line(strip, words, confidence)

    def unread(self, cutter: Cutter, track: Track) -> Line:
        """A line that stands for writing in which the model finds no letters."""
        strip = self.look(cutter, track).strip
        box = bounds(_outline(strip, np.array([0, strip.pixels.shape[1]])))
        text = UNKNOWN_SIGN * round(_LETTERS_PER_SIZE * track.length / track.size)
        return self._line(strip, [Word(text=text, box=box, confidence=0)], 0)

    def _line(self, strip: Strip, words: list[Word], confidence: float) -> Line:
        columns = np.linspace(0, strip.pixels.shape[1] - 1, 2 + strip.pixels.shape[1] // (5 * HEIGHT))
        return Line(
            text=" ".join(word.text for word in words),
            polygon=_outline(strip, columns),
            baseline=_points(strip.to_page(columns)),
            confidence=round(confidence, 3),
            words=words,
            direction="rtl" if self.script.right_to_left else "ltr",
        )


def _chance_of_being_right(word: float, line: float) -> float:
    """From how sure the model is of a word's path, and of its line."""
    sures = (min(max(each, 0.001), 0.999) for each in (word, line))
    evidence = [*(math.log(sure / (1 - sure)) for sure in sures), 1]
    odds = math.exp(sum(weight * each for weight, each in zip(_CALIBRATION, evidence, strict=True)))
    return round(odds / (1 + odds), 3)


def _outline(strip: Strip, columns: Array) -> list[Point]:
    return _points(np.vstack([strip.to_page(columns, _TOP), strip.to_page(columns[::-1], _BOTTOM)]))


def _points(points: Array) -> list[Point]:
    return [(x, y) for x, y in np.rint(points).astype(int).tolist()]
