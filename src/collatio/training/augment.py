"""Random changes that make one scan stand for many."""

import cv2
import numpy as np
from numpy.random import Generator

from collatio.reader.strip import BASELINE_ROW, HEIGHT, Array
from collatio.training.data.shards import MARGIN


def smooth_noise(random: Generator, shape: tuple[int, ...], grain: float) -> Array:
    height, width = shape
    coarse = random.standard_normal((int(height / grain) + 2, int(width / grain) + 2), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def warp_line(cached: Array, width: int, random: Generator, hand: bool) -> Array:
    """Stretch a cached line to `width`, with a new height, slant and waver."""
    shape = (HEIGHT, width)
    rows = np.arange(HEIGHT, dtype=np.float32)[:, None] - BASELINE_ROW
    trim = random.uniform(-4, 8, 2)
    xs = np.linspace(trim[0], cached.shape[1] - 1 - trim[1], width, dtype=np.float32)[None, :]
    xs = xs + (rows + 6) * float(random.normal(0, 0.17 if hand else 0.05))
    ys = rows * float(np.exp(random.normal(0, 0.11))) + BASELINE_ROW + MARGIN + float(random.normal(0, 1.2))
    ys = ys + smooth_noise(random, (1, width), 120) * 0.8
    waver = float(random.uniform(0, 1.1 if hand else 0.35))
    xs += smooth_noise(random, shape, 14) * waver * 1.3
    ys = ys + smooth_noise(random, shape, 14) * waver * 0.8
    return cv2.remap(cached, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def degrade(grey: Array, random: Generator) -> Array:
    """Another pen, paper and scanner."""
    image: Array = grey.astype(np.float32)
    dark, light = float(image.min()), float(image.max())
    contrast = max(light - dark, 30)
    if random.random() < 0.3:
        spread = (cv2.erode if random.random() < 0.6 else cv2.dilate)(image, np.ones((2, 2), np.uint8))
        image += (spread - image) * float(random.uniform(0.3, 1))
    if random.random() < 0.12:  # ink that has flaked off, or that the type never gave
        kept = 1 + smooth_noise(random, grey.shape, random.uniform(2.5, 7)) * float(random.uniform(0.2, 0.45))
        paper = float(np.median(image))
        image += np.maximum(paper - image, 0) * (1 - np.clip(kept, 0.1, 1.1))
    if random.random() < 0.2:
        factor = random.uniform(0.45, 0.85)
        small = cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
        image = cv2.resize(small, grey.shape[::-1])
    if random.random() < 0.12:  # the other side showing through
        image -= (light - np.roll(image[:, ::-1], random.integers(HEIGHT), 0)) * float(
            random.uniform(0.1, 0.3)
        )
    if random.random() < 0.4:
        image += smooth_noise(random, grey.shape, random.uniform(8, 80)) * contrast * 0.05
    if random.random() < 0.4:
        image += smooth_noise(random, grey.shape, 1.6) * contrast * float(random.uniform(0.01, 0.06))
    if random.random() < 0.5:
        shade = np.clip((image - dark) / contrast, 0, 1.2)
        image = dark + contrast * shade ** float(np.exp(random.normal(0, 0.35)))
    if random.random() < 0.06:  # microfilm and bitonal scans
        level = cv2.threshold(np.clip(image, 0, 255).astype(np.uint8), 0, 1, cv2.THRESH_OTSU)[0]
        image = 128 + (image - level) * 1500 / contrast
    return np.clip(image, 0, 255).astype(np.uint8)
