"""How likely a given word is to stand in a stretch of ink, from the frames of the line model.

The frames are kept from the reader's own pass, reduced to bare letters, so that checking a text needs neither
the model nor the image, and no convention of transcription counts against a word.
"""

import base64
import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate

import numpy as np

from collatio.page import Reading, Word
from collatio.reader.models import SHIPPED
from collatio.reader.spelling import BITS, ORDER, Spelling, as_counted
from collatio.reader.strip import Array
from collatio.text.alignment import Span
from collatio.text.letters import bare

FORMAT = "1"
LETTERS = "\0 ?&0123456789abcdefghiklmnopqrstuwxyzþءابتثجحخدذرزسشصضطظعغفقكلمنهوي"
BLANK, SPACE, OTHER = range(3)
WORST = 10  # nats that any one letter can cost
_FLOOR = np.exp(-WORST)
_UNIT = 1 / 8  # nats; costs are stored as whole multiples
_STRAY_SPACE = 0.05  # scribes and printers space unevenly, so a space within a word costs little
_LONGEST = 64  # letters or frames of a word, past which its likelihood would underflow
_CODES = {letter: code for code, letter in enumerate(LETTERS)}


class InkedWord(Word, arbitrary_types_allowed=True):
    """A word as the reader hands it on, until `pack` takes its frames."""

    frames: np.ndarray  # in reading order: the chance of each of LETTERS
    onsets: list[int]  # the frame of each of its bare letters


def is_known(letters: str) -> bool:
    """Whether the reader could have seen most of these bare letters."""
    return 2 * sum(letter in _CODES for letter in letters) > len(letters)


@lru_cache(maxsize=50_000)
def strangeness(word: str) -> float:
    """What a word costs, in nats, under the spelling model of its script."""
    is_arabic = "ء" <= max(bare(word), default="") <= "ي"
    model, codes = _spelling("arabic" if is_arabic else "latin")
    letters = [
        c for c in unicodedata.normalize("NFD", as_counted(word[:_LONGEST].lower())) if bare(c) or c == " "
    ]
    key, total = codes[" "], 0.0
    for letter in [*(letters[::-1] if is_arabic else letters), " "]:
        if letter in codes:
            key = (key << BITS | codes[letter]) & (1 << BITS * ORDER) - 1
            total += model.cost(key)
    return total


@cache
def _spelling(script: str) -> tuple[Spelling, dict[str, int]]:
    with np.load(path := SHIPPED / f"{script}.npz") as table:
        codes = {chr(letter): code for code, letter in enumerate(table["alphabet"], 1)}
    return Spelling(path, ""), codes


class Reducer:
    """From a line model's classes to bare letters."""

    def __init__(self, alphabet: str) -> None:
        self._letters = ["", *(" " if character == " " else bare(character) for character in alphabet)]
        self._last = np.zeros((len(self._letters), len(LETTERS)), np.float32)
        for index, letters in enumerate(self._letters):
            self._last[index, _CODES.get(letters[-1], OTHER) if letters else BLANK] = 1

    def frames(self, chances: Array) -> Array:
        return chances @ self._last

    def word(self, frames: Array, classes: list[int], starts: list[int]) -> tuple[Array, list[int]]:
        """A word's frames and onsets, from its classes and their frames. A ligature gets a frame a letter."""
        onsets, added = [], 0
        for index, start in zip(classes, starts, strict=True):
            for letter in self._letters[index][:-1]:
                extra = np.zeros((2, len(LETTERS)), np.float32)
                extra[0, [BLANK, _CODES.get(letter, OTHER)]], extra[1, BLANK] = 0.5, 1
                frames = np.insert(frames, start + added, extra, axis=0)
                onsets.append(start + added)
                added += 2
            onsets += [start + added] * bool(self._letters[index])
        return frames, sorted(onsets)


reducer = cache(Reducer)


def pack(reading: Reading) -> None:
    """Move the frames from a reading's words into its `ink`, in about as many bytes as its words take."""
    words = [word for line in reading.lines for word in line.words if bare(word.text)]
    if words:
        pieces, onsets = zip(*map(_frames_of, words), strict=True)
        frames = np.vstack(pieces)
        bounds = list(accumulate(map(len, pieces), initial=0))
        edges = np.array(
            [
                start + at
                for start, own, piece in zip(bounds, onsets, pieces, strict=False)
                for at in (0, *own[1:], len(piece))
            ]
        )
        # One frame of bare paper says as much as several.
        bare_paper = frames[:, BLANK] > 1 - 10 * _FLOOR
        kept = ~(bare_paper & np.roll(bare_paper, 1))
        frames, edges = frames[kept], np.concatenate([[0], np.cumsum(kept)])[edges]
        present = frames > 2 * _FLOOR
        parts = (
            np.array([len(edges), len(frames)], "<u4"),
            np.diff(edges, prepend=0).astype("<u2"),
            present.sum(1).astype(np.uint8),
            np.nonzero(present)[1].astype(np.uint8),
            np.rint(-np.log(np.minimum(frames[present], 1)) / _UNIT).astype(np.uint8),
        )
        packed = zlib.compress(b"".join(part.tobytes() for part in parts), 1)
        reading.ink = f"{FORMAT}:{base64.b64encode(packed).decode()}"
    for line in reading.lines:
        line.words = [Word(text=w.text, box=w.box, confidence=w.confidence) for w in line.words]


def _frames_of(word: Word) -> tuple[Array, list[int]]:
    """A witness that has no frames is taken at its word, as far as its confidence goes."""
    letters = bare(word.text)
    if isinstance(word, InkedWord) and len(word.onsets) == len(letters):
        return word.frames, word.onsets
    sure = min(0.9 if word.confidence is None else word.confidence, 0.99) ** (1 / len(letters))
    frames = np.full((2 * len(letters), len(LETTERS)), (1 - sure) / len(LETTERS), np.float32)
    frames[::2, BLANK] = sure
    frames[np.arange(1, len(frames), 2), [_CODES.get(letter, OTHER) for letter in letters]] = sure
    return frames, list(range(0, len(frames), 2))


@dataclass(frozen=True)
class Frames:
    """A page's frames, word after word."""

    chances: Array
    edges: Array  # the frame at which each bare letter, and each space between words, begins

    @staticmethod
    def of(packed: str | None, words: Sequence[Word]) -> "Frames":
        """From a reading's `ink` and those of its words that have letters."""
        if packed and packed.startswith(f"{FORMAT}:"):
            data = zlib.decompress(base64.b64decode(packed.partition(":")[2]))
            size, count = np.frombuffer(data, "<u4", 2).tolist()
            edges = np.cumsum(np.frombuffer(data, "<u2", size, 8), dtype=int)
            if size == sum(len(bare(word.text)) + 1 for word in words):
                rest = np.frombuffer(data, np.uint8, offset=8 + 2 * size)
                codes, costs = rest[count:].reshape(2, -1)
                chances = np.full((count, len(LETTERS)), _FLOOR, np.float32)
                chances[np.repeat(np.arange(count), rest[:count]), codes] = np.exp(-_UNIT * costs)
                return Frames(chances / chances.sum(1, keepdims=True), edges)
        pieces = [_frames_of(word)[0] for word in words]
        steps = [step for piece in pieces for step in (0, *[2] * (len(piece) // 2))]
        return Frames(np.vstack([np.zeros((0, len(LETTERS))), *pieces]), np.cumsum(steps or [0], dtype=int))

    def costs(self, words: Sequence[str], spans: Sequence[Span]) -> Array:
        """For each word of bare letters, minus the log of its CTC likelihood in that span of the letters."""
        starts, ends = self.edges[np.array(spans, int).reshape(-1, 2)].T
        sizes = np.array([len(word) for word in words], int)
        costs = WORST * np.maximum(sizes, [end - start for start, end in spans]).astype(float)
        order = np.argsort(starts - ends, kind="stable")
        order = order[((sizes <= _LONGEST) & (ends - starts <= 4 * _LONGEST))[order]]
        for low in range(0, len(order), 128):  # words of like length together, to waste little on padding
            batch = order[low : low + 128]
            likely = self._forward([words[at] for at in batch], starts[batch], ends[batch])
            costs[batch] = np.minimum(costs[batch], -np.log(np.maximum(likely, 1e-300)))
        return np.maximum(costs, 0)

    def _forward(self, words: list[str], starts: Array, ends: Array) -> Array:
        """The forward algorithm for many words at once, the longest first. A letter may lack a frame."""
        sizes = np.array([len(word) for word in words])
        codes = np.full((sizes.max(), len(words)), OTHER)
        for at, word in enumerate(words):
            codes[: len(word), at] = [_CODES.get(letter, OTHER) for letter in word]
        may_follow = codes[1:] != codes[:-1]
        gaps = np.arange(len(codes) + 1)[:, None]
        spacing = np.where((gaps == 0) | (gaps == sizes), 1, _STRAY_SPACE)
        blanks, letters = _FLOOR**gaps * np.ones(len(words)), np.zeros(codes.shape)
        for step in range((ends - starts).max()):
            live = int(np.count_nonzero(ends - starts > step))
            frames = self.chances[starts[:live] + step]
            blank, letter = blanks[:, :live], letters[:, :live]
            entering = letter + blank[:-1]
            entering[1:] += letter[:-1] * np.where(may_follow[:, :live], 1, _FLOOR)
            blank[1:] += letter
            entering[1:] += _FLOOR * blank[:-2]
            blank[1:] += _FLOOR * blank[:-1]
            blank *= frames[:, BLANK] + spacing[:, :live] * frames[:, SPACE]
            letter[:] = entering * frames[np.arange(live), codes[:, :live]]
        every = np.arange(len(words))
        return blanks[sizes, every] + letters[sizes - 1, every]
