"""Write validation sets for the scans that the corpus lacks, for `pages.py --corpus OUT` to measure.

Most are the validation pages of the training data, degraded. Typescript and Fraktur are rendered, from the
ends of novels, which no model has been trained on.
"""

import argparse
import textwrap
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from collatio.formats import xml
from collatio.training.augment import smooth_noise
from collatio.training.data.repositories import Snapshot, repositories
from collatio.training.data.wear import worn

RANDOM = np.random.default_rng(0)
TALL = 2700  # pixels: a page nine inches high, at 300 dpi


def resized(grey, height):
    zoom = height / len(grey)
    return cv2.resize(
        grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    )


def bitonal(grey):
    return cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_GAUSSIAN_C, cv2.THRESH_BINARY, 61, 16)


def microfilm(grey):
    """Soft, hard in contrast, grainy and scratched, in a black frame."""
    film = (cv2.GaussianBlur(grey, (0, 0), 1.5) - np.median(grey)) * 1.8 + 205
    film += 10 * smooth_noise(RANDOM, grey.shape, 2.5) + 15 * smooth_noise(RANDOM, grey.shape, 600)
    film[RANDOM.integers(len(grey), size=8)] = 40
    return np.pad(film, 120, constant_values=15)


def negative(grey):
    return 255 - microfilm(grey).clip(0, 255)


def phone(grey):
    """At a slant, curling, and half in shadow."""
    height, width = grey.shape
    ys, xs = np.indices(grey.shape, np.float32)
    ys += 45 * (xs / width) ** 3
    curled = cv2.remap(grey, xs, ys, cv2.INTER_LINEAR) * (1 - 0.45 / (1 + np.exp((width - xs - ys / 2) / 90)))
    corners = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]])
    seen = np.float32([[0.14, 0.08], [0.9, 0.03], [0.99, 0.95], [0.03, 0.98]])
    extent = np.float32([width, height])
    slant = cv2.getPerspectiveTransform(corners * extent, seen * extent)
    return cv2.GaussianBlur(cv2.warpPerspective(curled, slant, (width, height), borderValue=70), (0, 0), 1)


def show_through(grey):
    """The same writing on the back of a thin leaf, half of it where the front is bare."""
    leaf = np.pad(grey, [(0, len(grey) // 2), (0, 0)], constant_values=np.percentile(grey, 70))
    back = cv2.GaussianBlur(np.roll(leaf, len(grey) // 2, 0)[:, ::-1], (0, 0), 1.3) / np.percentile(grey, 70)
    return leaf * (0.8 + 0.2 * back)


DEGRADED = {
    "plain": lambda grey: grey,
    "150-dpi": lambda grey: resized(grey, TALL / 2),
    "600-dpi": lambda grey: resized(grey, TALL * 2),
    **{each.__name__.replace("_", "-"): each for each in (bitonal, microfilm, negative, phone, show_through)},
}


def save(folder, name, grey, text):
    folder.mkdir(parents=True, exist_ok=True)
    image = Image.fromarray(grey.clip(0, 255).astype(np.uint8))
    if folder.name == "bitonal":
        image.convert("1").save(folder / f"{name}.tif", compression="group4")
    else:
        image.save(folder / f"{name}.jpg", quality=85)
    (folder / f"{name}.gt.txt").write_text(text, "utf-8")


def ending(git, language, number):
    snapshot = Snapshot(next(each for each in repositories() if each.language == language), git)
    novels = sorted(snapshot.files(), key=lambda name: -len(snapshot.read(name)))
    paragraphs = xml.parse(snapshot.read(novels[number]), novels[number]).findall(".//{*}body//{*}p")
    return " ".join(" ".join("".join(each.itertext()) for each in paragraphs[-600:]).split())


def rendered(text, font, columns, rows, characters, pitch):
    lines = textwrap.wrap(text[: columns * rows * characters], characters)[: columns * rows]
    width = max(map(font.getlength, lines)) + font.size
    page = Image.new("L", (int(columns * width) + 300, rows * pitch + 300))
    draw = ImageDraw.Draw(page)
    for number, line in enumerate(lines):
        column, row = divmod(number, rows)
        draw.text((150 + column * width, 150 + row * pitch), line, 255, font)
        if column and not row:
            x = 150 + column * width - font.size / 2
            draw.line([(x, 150), (x, page.height - 150)], 255, 2)
    return worn(np.asarray(page), Random(len(text))), "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that `python -m collatio.training data` made")
    parser.add_argument("git", type=Path, help="the training repositories' git directories")
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    for gold in sorted(options.data.glob("validation/[cemp]*/*-1.gt.txt")):
        pages = []
        for each in gold.parent.glob(gold.name.replace("1.gt.txt", "?.gt.txt")):
            image = next(path for path in each.parent.glob(each.name.replace("gt.txt", "*")) if path != each)
            pages.append((resized(cv2.imread(str(image), 0), TALL), each.read_text("utf-8")))
        name = gold.name.removesuffix("-1.gt.txt")
        for kind, degraded in DEGRADED.items():
            for number, (grey, text) in enumerate(pages[:2]):
                save(options.out / kind, f"{name}-{number}", degraded(grey), text)
        greys, texts = zip(*pages, strict=True)
        save(options.out / "spread", name, np.hstack(greys), "\n".join(texts))
    for kind, language, face, size, layout in (
        ("typescript", "eng", "special-elite", 40, (1, 34, 66, 75)),
        ("typescript", "eng", "cutive-mono", 42, (1, 50, 66, 50)),
        ("fraktur-newspaper", "deu", "unifrakturmaguntia", 32, (5, 135, 50, 36)),
        ("fraktur-newspaper", "deu", "unifrakturcook", 30, (6, 140, 42, 34)),
    ):
        font = ImageFont.truetype(min((options.data / "fonts" / face).rglob("*.woff")), size)
        save(options.out / kind, face, *rendered(ending(options.git, language, size % 4), font, *layout))


if __name__ == "__main__":
    main()
