"""Making clean type look like ink on old paper."""

from random import Random

import cv2
import numpy as np

from collatio.reader.strip import Array
from collatio.training.augment import smooth_noise


def worn(marks: Array, random: Random, wobble: float = 0) -> Array:
    """`marks` is 255 on 0. It comes back unevenly inked, spread or starved, and shaken by `wobble` pixels."""
    noise = np.random.default_rng(random.getrandbits(32))

    def field(grain: float) -> Array:
        return smooth_noise(noise, marks.shape, grain)

    cover: Array = marks.astype(np.float32) / 255
    if wobble:  # no two letters of a hand are alike
        ys, xs = np.indices(marks.shape, np.float32)
        xs += wobble * (field(11) + 2 * field(40))
        cover = cv2.remap(cover, xs, ys + wobble * field(13), cv2.INTER_LINEAR)
    cover = cv2.GaussianBlur(cover, (0, 0), random.uniform(0.4, 1.0))
    cover = cover * (1 + random.uniform(0, 0.22) * field(2.5) + random.uniform(0, 0.12) * field(25))
    cover = np.clip((cover - random.uniform(0, 0.2)) * random.uniform(1, 2.6), 0, 1)
    paper = random.uniform(150, 245)
    grey = paper * (1 - cover * random.uniform(0.45, 0.95)) + field(1.5) * random.uniform(0, 5)
    return np.clip(grey, 0, 255).astype(np.uint8)
