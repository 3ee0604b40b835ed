"""Rendered Arabic pages, in print and in imitation of a hand. No real Arabic image is trained on."""

import io
import re
import unicodedata
import zipfile
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from collatio.reader.direction import other_order
from collatio.reader.scripts import ARABIC
from collatio.reader.strip import Array, Cutter, Track
from collatio.training.convention import ALPHABETS, ARABIC_VOWELS
from collatio.training.data.fonts import Font
from collatio.training.data.gold import add_page, read_gold
from collatio.training.data.repositories import Snapshot
from collatio.training.data.shards import MARGIN, ShardWriter
from collatio.training.data.wear import worn

_KNOWN = frozenset(ALPHABETS["arabic"])
_STRETCHABLE = re.compile("[بتثجحخسشصضطظعغفقكمنهي](?=[ا-ي])")
_EASTERN_DIGITS = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")
_LINES_OF_A_PAGE = 14
_PAGES_FOR_LAYOUT = 10  # one in this many


def words_of(snapshot: Snapshot) -> list[str]:
    """A repository's words, whether it keeps them as plain text, in a zip file or as PAGE XML."""
    texts = []
    for name in snapshot.files():
        if name.startswith("dataset/") and name.endswith(".txt"):
            texts.append(snapshot.read(name).decode())
        elif name == "baits.zip":
            with zipfile.ZipFile(io.BytesIO(snapshot.read(name))) as archive:
                texts.append(re.sub(r"[\d#]", " ", archive.read("final_baits/train.txt").decode()))
        elif name.startswith("page/") and name.endswith(".xml"):
            texts.append(read_gold(snapshot, name).text)
    words = unicodedata.normalize("NFC", " ".join(texts)).replace("ـ", "").split()
    return [word for word in words if _KNOWN.issuperset(word)]


@dataclass
class _Style:
    """What stays the same over one page."""

    font: Font
    face: ImageFont.FreeTypeFont
    alif: float  # its height in pixels
    hand: bool
    vowels: float  # the share of vowel marks that are written
    dots: float  # the share of dots that are written
    space: float
    tilt: float  # of each word, in degrees: many hands start a word above the line and end on it
    stretch: float


@dataclass
class Scribe:
    sources: list[list[str]]
    latin: list[str]
    fonts: list[Font]
    random: Random

    def write(self, count: int, lines: ShardWriter, pages: ShardWriter) -> None:
        for number in range(count // _LINES_OF_A_PAGE):
            style = self._style()
            grey, written = self._page(style)
            kind = "arabic-hand" if style.hand else "arabic-print"
            about = {"kind": kind, "document": f"{kind}/{style.font.path.name}"}
            cutter = Cutter(grey)
            for track, text in written:
                strip = cutter.cut(track, MARGIN, ARABIC.stretch)
                lines.add(strip.pixels, text="".join(text[i] for i in other_order(text)), folded="", **about)
            if written and number % _PAGES_FOR_LAYOUT == 0:
                add_page(pages, grey, [track for track, _ in written], **about)

    def _style(self) -> _Style:
        random = self.random
        font, hand, alif = random.choice(self.fonts), random.random() < 0.55, random.uniform(20, 30)
        vowels = random.choices([0, 0.1, 0.4, 1], [5, 3, 1, 1.2])[0]
        return _Style(
            font=font,
            face=font.at(alif, "ا"),
            alif=alif,
            hand=hand,
            vowels=vowels,
            dots=random.choice([1, 1, 0.85, 0.6, 0.3]) if hand and vowels < 0.2 else 1,
            space=alif * (random.uniform(-0.12, 0.25) if hand else random.uniform(0.08, 0.45)),
            tilt=random.uniform(-1, 7) if hand else 0,
            stretch=random.uniform(0.72, 1.35) if hand else random.uniform(0.8, 1.15),
        )

    def _page(self, style: _Style) -> tuple[Array, list[tuple[Track, str]]]:
        random, alif = self.random, style.alif
        pitch = alif * (random.uniform(1.45, 2.5) if style.hand else random.uniform(1.9, 2.9))
        width, edge = alif * random.uniform(11, 24), 3 * alif
        marks = np.zeros((int(pitch * _LINES_OF_A_PAGE + 2 * edge), int(width + 2 * edge)), np.uint8)
        is_verse, written = random.random() < 0.15, []
        for row in range(_LINES_OF_A_PAGE):
            y, right = edge + (row + 0.6) * pitch, edge + width
            left = edge + (width * random.uniform(0.1, 0.8) if random.random() < 0.12 else 0)
            spans = [(left, right)]
            if is_verse:
                spans = [(edge + width / 2 + 0.8 * alif, right), (edge, edge + width / 2 - 0.8 * alif)]
            parts = [self._line(marks, style, low, high, y) for low, high in spans]
            if all(text for text, _ in parts):
                track = Track(np.array([[parts[-1][1], y], [right, y]], np.float32), 1.85 * alif, "text")
                written.append((track, " ".join(text for text, _ in parts)))
        if style.hand:
            marks = self._penned(marks, style)
        return worn(
            marks, random, random.uniform(0.5, 1.3) if style.hand else random.uniform(0, 0.3)
        ), written

    def _line(self, marks: Array, style: _Style, left: float, x: float, y: float) -> tuple[str, float]:
        """Write leftwards from `x`. Returns the text and where it ends."""
        random, text, end = self.random, [], x
        words = random.choices(self.sources, [len(source) ** 0.3 for source in self.sources])[0]
        start = random.randrange(len(words) - 40)
        for word in words[start : start + 40]:
            word = self._varied(word, style)
            if not word or not style.font.characters.issuperset(word):
                continue
            shown = _STRETCHABLE.sub(lambda m: m[0] + "ـ" * random.choice([0] * 45 + [1, 2, 4]), word)
            image, base = self._word(shown if "ـ" in style.font.characters else word, style)
            if x - image.shape[1] < left - style.alif:
                break
            end = x - image.shape[1] + 2
            top = max(0, round(y - base + (random.gauss(0, 0.06 * style.alif) if style.hand else 0)))
            place = marks[top : top + len(image), round(end) : round(end) + image.shape[1]]
            np.maximum(place, image[: len(place), : place.shape[1]], out=place)
            text.append(word)
            x = end - style.space - random.uniform(0, 0.12) * style.alif
        # However they are spaced on the page, these marks belong to their word.
        return re.sub(r"(?<=[(\[«]) | (?=[،؛؟.:!)\]»])", "", " ".join(text)), end

    def _varied(self, word: str, style: _Style) -> str:
        random = self.random
        chance = random.random()
        if chance < 0.012:
            word = random.choice(["{}", "{}", "({})", "[{}]"]).format(
                random.randrange(10 ** random.randint(1, 4))
            )
        elif chance < 0.018 and not style.hand:
            return random.choice(self.latin)
        elif chance < 0.03 and not style.hand:
            return random.choice("،.:؛؟!«»-*()")
        elif style.hand and not word[0].isalpha() and chance < 0.9:
            return ""
        if style.hand and chance > 0.4:
            word = re.sub("[أإآ]", "ا", word)
        word = word.translate(_EASTERN_DIGITS) if style.hand or random.random() < 0.75 else word
        return ARABIC_VOWELS.sub(lambda mark: mark[0] * (random.random() < style.vowels), word)

    def _word(self, word: str, style: _Style) -> tuple[Array, float]:
        """The word's ink, trimmed at the sides, and the row of its baseline."""
        random, alif = self.random, style.alif
        base, width = 2.2 * alif, int(style.face.getlength(word, direction="rtl") + 2 * alif)
        image = Image.new("L", (width, int(3.5 * alif)))
        drop = style.face.getbbox("ا", anchor="ls")[3]  # some fonts do not stand on their own baseline
        ImageDraw.Draw(image).text((alif, base - drop), word, 255, style.face, "ls", direction="rtl")
        unevenness = 1 if style.hand else 0.1
        tilt = np.radians(style.tilt + random.gauss(0, 2 * unevenness))
        stretch, height = (float(np.exp(random.gauss(0, each * unevenness))) for each in (0.1, 0.07))
        stretch *= style.stretch
        matrix = np.array([[stretch, 0, 0], [-tilt, height, base * (1 - height) + tilt * width * 0.4]])
        ink: Array = cv2.warpAffine(np.asarray(image), matrix, (int(width * stretch) + 1, image.height))
        columns = np.flatnonzero(ink.any(axis=0))
        return (ink[:, columns[0] : columns[-1] + 1] if len(columns) else ink[:, :1]), base

    def _penned(self, marks: Array, style: _Style) -> Array:
        """Leave out some dots and misplace the rest, then give the strokes the width of a reed pen."""
        noise = np.random.default_rng(self.random.getrandbits(32))
        count, found, stats, _ = cv2.connectedComponentsWithStats((marks > 60).astype(np.uint8))
        labels: Array = found
        is_dot = (stats[:, cv2.CC_STAT_HEIGHT] < 0.36 * style.alif) & (
            stats[:, cv2.CC_STAT_WIDTH] < 0.55 * style.alif
        )
        shifts = np.where(noise.random(count) < style.dots, noise.integers(3, size=count), -1)
        near = np.ones((3, 3), np.uint8)
        result = marks * ~cv2.dilate(is_dot[labels].astype(np.uint8), near).astype(bool)
        for group in range(3):
            dots = marks * (is_dot & (shifts == group))[labels]
            result = np.maximum(result, np.roll(dots, tuple(noise.normal(0, (1, 2)).astype(int)), (0, 1)))
        nib = self.random.choice(
            [np.ones((1, 1)), np.eye(2)[::-1], np.ones((2, 1)), np.eye(3)[::-1], np.ones((2, 2))]
        )
        return cv2.dilate(result, nib.astype(np.uint8))
