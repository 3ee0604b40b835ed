"""Cutting a line out of a page as a straight strip of fixed height. Training cuts its lines here too."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

HEIGHT = 40
BASELINE_ROW = 27
SIZE_ROWS = 32  # rows that a line's size takes up; the rest is room for tall letters
OVERHANG = 0.4  # read this many sizes beyond each end, since a baseline's ends are never exact
MAX_WIDTH = 8000


@dataclass(eq=False)
class Track:
    """Where a line runs: its baseline from start to end, and its size, the mean thickness of its outline."""

    baseline: Array
    size: float
    role: str = "text"
    cell: tuple[int, int] | None = None  # row and column, in a table

    def scaled(self, factor: float) -> "Track":
        return Track(self.baseline * factor, self.size * factor, self.role)

    def upside_down(self, rise: float) -> "Track":
        """The same line for reading from its other end, with its baseline `rise` sizes higher on the page."""
        return Track((self.baseline - [0, rise * self.size])[::-1], self.size, self.role)

    @property
    def length(self) -> float:
        return float(np.linalg.norm(np.diff(self.baseline, axis=0), axis=1).sum())


@dataclass
class Strip:
    pixels: Array
    path: Array  # for each column, its point on the baseline in the page
    down: Array  # one row downwards, in the page
    extent: Array  # the page's width and height

    @property
    def contrast(self) -> float:
        dark, paper = np.percentile(self.pixels[::2, ::2], [1.5, 70])
        return float(paper - dark)

    def to_page(self, columns: Array, row: float = BASELINE_ROW) -> Array:
        columns = np.clip(np.rint(columns).astype(int), 0, len(self.path) - 1)
        return np.clip(self.path[columns] + (row - BASELINE_ROW) * self.down, 0, self.extent - 1)


class Cutter:
    """Cuts strips from one grey page. `size` is its full size, if `grey` is a reduced copy."""

    def __init__(self, grey: Array, size: tuple[int, int] | None = None) -> None:
        self._halvings = [grey]
        self._extent = np.array(size or grey.shape[::-1])
        self._zoom = self._extent / grey.shape[::-1]

    def cut(self, track: Track, margin: int = 0, stretch: float = 1) -> Strip:
        """`margin` adds rows above and below, for training to shift and scale within."""
        step = max(track.size / SIZE_ROWS, stretch * track.length / MAX_WIDTH)
        path = _walk(track.baseline, step / stretch, OVERHANG * track.size)
        along = path[-1] - path[0]
        down = np.array([-along[1], along[0]]) * step / max(float(np.linalg.norm(along)), 1e-6)
        rows = np.arange(-margin, HEIGHT + margin, dtype=np.float32)[:, None] - BASELINE_ROW
        # Sampling much more sparsely than once a pixel would lose hairlines.
        level = max(0, int(np.log2(step / 0.8)))
        image = self._halved(level)
        xs, ys = (((path[:, i] + rows * down[i] + 0.5) / 2**level - 0.5).astype(np.float32) for i in (0, 1))
        # OpenCV remaps only from images under 32,767 pixels a side, so hand it just the line's surroundings.
        left = int(np.clip(xs.min() - 1, 0, image.shape[1] - 1))
        top = int(np.clip(ys.min() - 1, 0, image.shape[0] - 1))
        near = image[top : max(top, int(ys.max())) + 3, left : max(left, int(xs.max())) + 3]
        pixels = cv2.remap(near, xs - left, ys - top, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return Strip(pixels, (path + 0.5) * self._zoom - 0.5, down * self._zoom, self._extent)

    def _halved(self, level: int) -> Array:
        while len(self._halvings) <= level:
            last = self._halvings[-1]
            even = np.pad(last, [(0, last.shape[0] % 2), (0, last.shape[1] % 2)], mode="edge")
            self._halvings.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return self._halvings[level]


def _walk(baseline: Array, step: float, overhang: float) -> Array:
    """Evenly spaced points along the baseline, carried straight on past both ends."""
    along = baseline[-1] - baseline[0]
    along = along / max(float(np.linalg.norm(along)), 1e-6)
    points = np.vstack([baseline[0] - along * overhang, baseline, baseline[-1] + along * overhang])
    distance = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
    stops = np.arange(0, distance[-1], step)
    return np.stack([np.interp(stops, distance, points[:, i]) for i in (0, 1)], axis=1).astype(np.float32)


def ink(grey: Array, least_contrast: float = 24) -> Array:
    """Rescale so that paper is 0 and ink about 1, without turning the grain of bare paper into ink."""
    counts = np.cumsum(np.bincount(grey[::2, ::2].ravel()))
    dark, paper = np.searchsorted(counts, [0.015 * counts[-1], 0.7 * counts[-1]]).tolist()
    scale = max(paper - dark, least_contrast)
    return np.clip((paper - grey.astype(np.float32)) / scale, -0.5, 1.5)


def track_of_line_image(grey: Array) -> Track:
    """The track of an image that holds one level line, from the profile of its rows."""
    height, width = grey.shape
    marked = ink(grey) > 0.5
    # Edges rather than ink, so that rules and serifs do not outweigh the bodies of the letters.
    profile = (marked[:, 1:] != marked[:, :-1]).sum(axis=1)
    core = np.flatnonzero(profile >= 0.5 * profile.max())
    columns = np.flatnonzero(marked.any(axis=0))
    left, right = (columns[0], columns[-1] + 1) if len(columns) else (0, width)
    size = float(np.clip(2.2 * len(core), min(0.4 * height, 32), 1.2 * height))
    base = core[-1] + 1
    return Track(np.array([[left, base], [right, base]], np.float32), max(size, 4))
