"""The decoded image, and the limits on its size."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from collatio.errors import InputError

MAX_PIXELS = 30_000_000  # the default working size
PIXEL_LIMIT = 400_000_000  # larger sources are refused from their header

Pixels = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Picture:
    """An upright page. `pixels` may be smaller than `size`, the frame that all coordinates are in."""

    pixels: Pixels  # height x width if grey, else height x width x RGB
    size: tuple[int, int]  # width and height of the source at full resolution


def check_size(size: tuple[int, int], name: str) -> None:
    width, height = size
    if width * height > PIXEL_LIMIT:
        raise InputError(
            f"{name}: {width} x {height} pixels is over the limit of {PIXEL_LIMIT // 10**6} megapixels; "
            "save a smaller copy or cut it into parts"
        )


def reduced(size: tuple[int, int], factor: int) -> tuple[int, int]:
    return math.ceil(size[0] / factor), math.ceil(size[1] / factor)


def reduction(size: tuple[int, int], max_pixels: int) -> int:
    """The smallest whole factor that brings `size` within `max_pixels`."""
    if max_pixels < 1:
        raise ValueError("max_pixels must be positive")
    factor = max(1, math.isqrt(size[0] * size[1] // max_pixels))
    while math.prod(reduced(size, factor)) > max_pixels:
        factor += 1
    return factor


def halvings(size: tuple[int, int], max_pixels: int) -> int:
    """How often `size` must be halved to come within `max_pixels`."""
    return (reduction(size, max_pixels) - 1).bit_length()
