"""Rendered lines and pages, for what the real sets lack: English, typescript, newspaper columns."""

import re
import unicodedata
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from collatio.formats import xml
from collatio.reader.strip import Array, Cutter, Track
from collatio.training.convention import label
from collatio.training.data.fonts import Font
from collatio.training.data.gold import add_page
from collatio.training.data.repositories import Snapshot
from collatio.training.data.shards import MARGIN, ShardWriter
from collatio.training.data.wear import worn

_FIGURES = (
    "{n}",
    "{y}",
    "{y},",
    "${n}",
    "£{n}",
    "({n})",
    "[{n}]",
    "{n}.",
    "{n},{n}",
    "{n}-{n}",
    "{n}th",
    "§ {n}",
)
_ODDMENTS = ("&", "&c.", "No.", "Mr.", "Co.,", "U. S.", "*", "†", "—", "%", "½", "St.")


def words_of_novels(snapshot: Snapshot) -> list[str]:
    words: list[str] = []
    for name in snapshot.files():
        if name.endswith(".xml"):
            paragraphs = xml.parse(snapshot.read(name), name).findall(".//{*}body//{*}p")[:500]
            words += " ".join("".join(map(str, p.itertext())) for p in paragraphs).split()
    return words


@dataclass
class Compositor:
    """Sets random stretches of text in random fonts."""

    languages: list[list[str]]  # the words of each; the first is the one that the real sets lack most
    fonts: dict[str, list[Font]]  # by style
    random: Random

    def phrase(self, font: Font, length: int) -> str:
        random = self.random
        words = self.languages[0] if random.random() < 0.85 else random.choice(self.languages)
        start, chosen, scattered = random.randrange(len(words) - 100), [], random.random() < 0.15
        for word in words[start : start + 100]:
            if scattered:  # rarer words and capitals, as in lists of names
                word = max(random.choices(words, k=3), key=len)
                word = word.capitalize() if random.random() < 0.4 else word
            if random.random() < (0.15 if scattered else 0.015):
                figure = random.choice(_FIGURES + _ODDMENTS).replace("{y}", str(random.randint(1500, 1999)))
                word = re.sub("{n}", lambda _: str(random.randrange(10 ** random.randint(1, 3))), figure)
            if font.characters.issuperset(word):
                chosen.append(word)
            if sum(map(len, chosen)) + len(chosen) > length:
                break
        text = " ".join(chosen)
        if random.random() < 0.25 and text[length - 2 : length + 2].isalpha():
            text = text[:length] + "-"
        return text

    def line(self, style: str) -> tuple[Array, str] | None:
        """A cached strip with its text. Neighbours above and below reach into it, as on a real page."""
        random = self.random
        font = random.choice(self.fonts[style])
        text = self.phrase(font, random.randint(8, 48 if style == "print" else 38))
        if style == "print" and random.random() < 0.08:
            text = text.upper()[:30].strip()
        elif style == "print" and "ſ" in font.characters and random.random() < 0.35:
            text = re.sub("s(?=[a-z])", "ſ", text)  # the real sets have no English with a long s
            if random.random() < 0.4:
                text = re.sub(r"\bu", "v", re.sub(r"\Bv", "u", text)).replace("j", "i")
        labelled = label(text, "print")
        if not labelled or not font.characters.issuperset(text):
            return None
        x_height = random.randint(13, 20) if style == "print" else random.randint(11, 16)
        size = x_height * (random.uniform(2.05, 2.9) if style == "print" else random.uniform(2.1, 3.3))
        image = Image.new("L", (2400, int(size * 2.2)))
        draw, base, pitch = ImageDraw.Draw(image), size * 1.35, size * random.uniform(0.95, 1.5)
        face = font.at(x_height)
        end = self._set(draw, face, unicodedata.normalize("NFC", text), 30, base, style)
        if end > 2350:
            return None
        if style == "hand" or pitch < size * 1.2:
            for y in (base - pitch, base + pitch):
                draw.text((random.uniform(0, 60), y), self.phrase(font, len(text)), 255, face, "ls")
        marks = np.asarray(image)[:, : int(end) + 30]
        wobble = random.uniform(0.6, 1.7) if style == "hand" else 0
        stretch = random.uniform(1, 1.6) if style == "hand" else 1  # people write wider than script fonts
        marks = cv2.resize(marks, None, fx=stretch, fy=1)
        track = Track(np.array([[30 * stretch, base], [end * stretch, base]], np.float32), size)
        return Cutter(worn(marks, random, wobble)).cut(track, MARGIN).pixels, labelled

    def _set(
        self,
        draw: ImageDraw.ImageDraw,
        face: ImageFont.FreeTypeFont,
        text: str,
        x: float,
        y: float,
        style: str,
    ) -> float:
        """Set word by word with uneven spaces. Returns where the text ends."""
        random = self.random
        space = face.getlength("n") * random.uniform(0.45, 1.3)
        tracking = space * random.uniform(0.1, 0.4) if text.isupper() and random.random() < 0.5 else 0
        for word in text.split():
            # Older print sets a thin space before these marks.
            pieces = list(word) if tracking else re.split(r"(?=[;:?!])", word)
            for piece in pieces:
                draw.text((x, y + (random.gauss(0, 1) if style == "hand" else 0)), piece, 255, face, "ls")
                x += face.getlength(piece) + (tracking or space * random.uniform(0, 0.4))
            end = x
            x += space * random.uniform(0.8, 1.2) + tracking * 2
        return end

    def page(self) -> tuple[Array, list[Track]]:
        """Bands of narrow columns under headlines, with rules and pictures."""
        random = self.random
        image = Image.new("L", (1300, 1300))
        draw, tracks = ImageDraw.Draw(image), list[Track]()
        font, x_height = random.choice(self.fonts["print"]), random.randint(7, 9)
        top = random.randint(10, 120)
        while top < 1200:
            bottom, columns = min(1280, top + random.randint(300, 1400)), random.randint(1, 5)
            if random.random() < 0.5:
                headline = random.randint(12, 34)
                top += 2 * headline
                tracks += self._justify(draw, random.choice(self.fonts["print"]), headline, 100, top, 1100)
                top += headline
            gutter = x_height * random.uniform(1.1, 4.5)
            width, ruled = (
                (1240 + gutter) / columns - gutter,
                gutter < 2.5 * x_height or random.random() < 0.3,
            )
            for column in range(columns):
                left = 30 + column * (width + gutter)
                if random.random() < 0.35:  # a side bar, or another article's type
                    font, x_height = random.choice(self.fonts["print"]), random.randint(6, 11)
                tracks += self._column(draw, font, x_height, (left, top, width, bottom))
                if column and ruled:
                    draw.line([(left - gutter / 2, top), (left - gutter / 2, bottom)], 255)
            top = bottom + 15
        return worn(np.asarray(image), random), tracks

    def _column(
        self, draw: ImageDraw.ImageDraw, font: Font, x_height: int, box: tuple[float, float, float, float]
    ) -> list[Track]:
        random, tracks = self.random, []
        left, y, width, bottom = box
        pitch = x_height * random.uniform(2, 2.8)
        while (y := y + pitch) < bottom:
            chance = random.random()
            if chance < 0.01:
                height = min(bottom - y, random.uniform(60, 300))
                for _ in range(40):
                    xs, ys = (sorted(random.uniform(0, span) for _ in "ab") for span in (width, height))
                    corners = (left + xs[0], y + ys[0], left + xs[1], y + ys[1])
                    draw.ellipse(corners, random.randrange(255), random.randrange(255))
                y += height
            elif chance < 0.03:
                draw.line([(left, y - x_height), (left + width, y - x_height)], 255)
            elif chance < 0.07:
                large = random.randint(x_height, 2 * x_height)
                y += 2 * (large - x_height)
                heading = random.choice(self.fonts["print"])
                tracks += self._justify(draw, heading, large, left + width * 0.1, y, width * 0.8)
                y += large - x_height
            else:
                indent = 3 * x_height if chance < 0.15 else 0
                share = random.uniform(0.15, 0.9) if chance > 0.88 else 1
                tracks += self._justify(draw, font, x_height, left + indent, y, (width - indent) * share)
        return tracks

    def _justify(
        self, draw: ImageDraw.ImageDraw, font: Font, x_height: int, x: float, y: float, width: float
    ) -> list[Track]:
        face = font.at(x_height)
        text = self.phrase(font, int(1.3 * width / x_height))
        words = (text.upper() if self.random.random() < 0.08 else text).split()
        lengths = [face.getlength(word) for word in words]
        while words and sum(lengths) + 0.5 * x_height * len(words) > width:
            del words[-1], lengths[-1]
        if not words:
            return []
        space, start = min((width - sum(lengths)) / max(1, len(words) - 1), 2.5 * x_height), x
        for word, length in zip(words, lengths, strict=True):
            draw.text((x, y), word, 255, face, "ls")
            x += length + space
        return [Track(np.array([[start, y], [x - space, y]], np.float32), 2.25 * x_height, "text")]


def render_lines(compositor: Compositor, style: str, count: int, lines: ShardWriter) -> None:
    for number in range(count):
        if made := compositor.line(style):
            kind = f"rendered-{style}"
            lines.add(made[0], text=made[1], folded="", kind=kind, document=f"{kind}/{number // 50}")


def render_pages(compositor: Compositor, count: int, pages: ShardWriter) -> None:
    for number in range(count):
        add_page(pages, *compositor.page(), kind="rendered-print", document=f"rendered-page/{number}")
