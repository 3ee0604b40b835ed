"""What the layout model learns from, and how it is judged."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from collatio.reader import layout
from collatio.reader.strip import Array, Track
from collatio.training.augment import degrade
from collatio.training.data.shards import Sample, split
from collatio.training.loop import mixed_precision

_SIDE = 384
_BATCH = 6
_UNKNOWN = -100  # PyTorch's losses pass over this class
_SUBPIXEL = 4  # bits


class LayoutTask:
    def __init__(self, data: Path) -> None:
        self._pages, self._held = split(data / "pages")
        sizes = Counter(page.about["document"] for page in self._pages)
        weights = np.array([max(sizes[page.about["document"]], 5) ** -0.6 for page in self._pages])
        self._chances = weights / weights.sum()

    def losses(self, network: nn.Module, random: Generator) -> Iterator[tuple[Tensor, int]]:
        while True:
            pages = [self._pages[i] for i in random.choice(len(self._pages), _BATCH, p=self._chances)]
            yield torch.stack(list(_losses(network, pages, random).values())).sum(), _BATCH

    def examples(self) -> Iterator[Array]:
        random = np.random.default_rng(0)
        for index in random.choice(len(self._pages), 100, p=self._chances):
            yield _example(self._pages[index], random)[0]

    def validate(self, network: nn.Module) -> dict[str, float]:
        random = np.random.default_rng(0)
        batches = [_losses(network, self._held[i : i + _BATCH], random) for i in range(0, len(self._held), 3)]
        return (
            {name: float(np.mean([batch[name] for batch in batches])) for name in batches[0]}
            if batches
            else {}
        )


def _losses(network: nn.Module, pages: list[Sample], random: Generator) -> dict[str, Tensor]:
    examples = [_example(page, random) for page in pages]
    image, baseline, weight, size, role, turn = (
        torch.from_numpy(np.stack(x)) for x in zip(*examples, strict=True)
    )
    with mixed_precision():
        maps = network(image[:, None])
    maps = maps.float()
    scores = maps[:, layout.BASELINE].transpose(1, 2).flatten(1, 2)
    found, sized = scores.sigmoid() * (weight > 0), ~size.isnan()
    return {
        "baseline": 4 * functional.binary_cross_entropy_with_logits(scores, baseline, weight),
        "overlap": 1 - (2 * (found * baseline).sum() + 1) / ((found**2).sum() + (baseline**2).sum() + 1),
        "size": ((maps[:, layout.SIZE] - size.nan_to_num()).abs() * sized).sum() / (sized.sum() + 1),
        "role": 0.2 * _class_loss(maps[:, layout.ROLE], role),
        "turn": 0.3 * _class_loss(maps[:, layout.TURN], turn),
    }


def _class_loss(scores: Tensor, classes: Tensor) -> Tensor:
    return functional.cross_entropy(scores, classes.long(), reduction="sum") / ((classes >= 0).sum() + 100)


def _example(page: Sample, random: Generator) -> tuple[Array, ...]:
    """A random view of a page, and the maps that the model should give for it."""
    tracks = [Track(np.array(points, np.float32), size, role) for points, size, role in page.about["tracks"]]
    usual = np.median([track.size for track in tracks])
    # The first look at a page is at an unknown scale, so some views are far from the best one.
    spread = 0.2 if random.random() < 0.7 else 0.55
    factor = layout.LINE_SIZE / usual * np.exp(np.clip(random.normal(0, spread), -1, 1.2))
    turns = int(random.integers(1, 4)) if random.random() < 0.12 else 0
    grey, matrix = _view(page.pixels, float(factor), turns, random)
    for track in tracks:
        track.baseline, track.size = track.baseline @ matrix[:, :2].T + matrix[:, 2], track.size * factor
    near = [
        track
        for track in tracks
        if (track.baseline.max(0) > -30).all() and (track.baseline.min(0) < _SIDE + 30).all()
    ]
    image = layout.page_input(degrade(grey, random)) * np.float32(np.exp(random.normal(0, 0.25)))
    return image, *_targets(near, turns)


def _view(pixels: Array, factor: float, turns: int, random: Generator) -> tuple[Array, Array]:
    """A square of the page, and the matrix that takes the page's coordinates into it."""
    extent = np.array(pixels.shape[::-1])
    half = _SIDE / 2 / factor
    inset = np.minimum(0.7 * half, extent / 2)
    centre = random.uniform(inset, extent - inset)
    low, high = (
        np.maximum(centre - 1.4 * half, 0).astype(int),
        np.minimum(centre + 1.4 * half, extent).astype(int),
    )
    scaled = np.maximum(1, (high - low) * factor).astype(int)
    part = cv2.resize(
        pixels[low[1] : high[1], low[0] : high[0]], scaled.tolist(), interpolation=cv2.INTER_AREA
    )
    angle = np.radians(random.normal(0, 1.5 if random.random() < 0.85 else 6) - 90 * turns)
    linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = linear @ np.diag([np.exp(random.normal(0, 0.1)), 1])
    zoom = scaled / (high - low)
    shift = _SIDE / 2 - linear @ ((centre - low) * zoom)
    border = (
        float(np.median(part[::4, ::4])) if random.random() < 0.6 else float(random.choice([10, 40, 250]))
    )
    grey = cv2.warpAffine(part, np.column_stack([linear, shift]), (_SIDE, _SIDE), borderValue=border)
    return grey, np.column_stack([linear * zoom, shift - linear @ (low * zoom)])


def _targets(tracks: list[Track], turns: int) -> tuple[Array, ...]:
    cells = _SIDE // layout.STRIDE
    band, gaps = np.zeros((2, _SIDE, _SIDE), np.uint8)
    size = np.full((cells, cells), np.nan, np.float32)
    role = np.full((cells, cells), _UNKNOWN, np.int32)
    turn = np.full((cells, cells), 4, np.int32)
    for track in tracks:
        along = track.baseline[-1] - track.baseline[0]
        along = along / max(np.linalg.norm(along), 1e-6)
        down = np.array([-along[1], along[0]])
        body = _ribbon(track.baseline, down, 0.6 * track.size, 0.2 * track.size) / layout.STRIDE - 0.375
        level = turns > 0 or along[0] > 0.7
        _fill(turn, body, turns if level else _UNKNOWN)
        _fill(size, body, float(np.log(track.size / layout.LINE_SIZE)))
        if level and not turns:
            _fill(role, body, layout.ROLES.index(track.role) if track.role else _UNKNOWN)
            half = float(np.clip(0.14 * track.size, 1.2, 4))
            _fill(band, _ribbon(track.baseline, down, half, half), 255)
            for end, way in ((track.baseline[0], -along), (track.baseline[-1], along)):
                beyond = end + np.outer([0.25, 1.2], way * track.size)
                _fill(gaps, _ribbon(beyond, down, 2 * half, 2 * half), 255)
    baseline, gap = (
        cv2.resize(mask, (cells, 2 * cells), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
        for mask in (band, gaps)
    )
    # Running two columns' lines together is the costliest mistake. Turned text has no baseline to learn.
    weight = (1 + 3 * gap * (1 - baseline)) * (turns == 0)
    return baseline, weight, size, role, turn


def _ribbon(points: Array, down: Array, above: float, below: float) -> Array:
    return np.vstack([points - down * above, points[::-1] + down * below])


def _fill(image: Array, polygon: Array, value: float) -> None:
    cv2.fillPoly(image, [np.rint(polygon * 2**_SUBPIXEL).astype(np.int32)], value, shift=_SUBPIXEL)
