"""Finding a page's lines with the layout model."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from collatio.reader.models import session
from collatio.reader.pieces import mended
from collatio.reader.strip import Array, Track, ink, track_of_line_image

# The model gives these maps, at a quarter of the page's size.
STRIDE = 4
BASELINE = slice(0, 2)  # two rows for each cell, since lines lie closer than columns do
SIZE = 2  # log of the line's size over LINE_SIZE
ROLE = slice(3, 7)
TURN = slice(7, 12)  # the quarter turns clockwise that set this text upright; the last class is "no text"
CHANNELS = 12
ROLES = ("text", "margin", "furniture", "gloss")

LINE_SIZE = 18  # the model works best on a page scaled so that its lines have this size

_FIRST_LOOK = 600_000  # pixels
_CLOSEST_LOOK = 12_000_000
_FAINT, _CLEAR = 0.2, 0.45  # a baseline is followed while it is faint, but must somewhere be clear


@dataclass
class Layout:
    tracks: list[Track]
    turns: int  # quarter turns clockwise that the page seems to need
    has_text: bool


def page_input(grey: Array) -> Array:
    return ink(grey, least_contrast=60)


def find_lines(grey: Array, model: Path) -> Layout:
    """Look at the page small, to learn the size of its writing, then again at the scale that suits it."""
    most = min(3, (_CLOSEST_LOOK / grey.size) ** 0.5)
    factor = min(most, (_FIRST_LOOK / grey.size) ** 0.5)
    for look in range(3):
        maps, zoom = _maps(grey, factor, model)
        turn = maps[TURN].argmax(0)
        text = turn < 4
        # Print too small to tell from grey paper shows only at a closer look.
        wanted = np.exp(-np.median(maps[SIZE][text])) if text.sum() > 20 else 1 if look else 2.2
        wanted = min(most, factor * wanted)
        if 0.85 < wanted / factor < 1.2:
            break
        factor = wanted
    tracks = mended(_tracks(maps))
    for track in tracks:
        track.baseline, track.size = (track.baseline + 0.5) / zoom - 0.5, track.size / float(zoom[1])
    votes = np.bincount(turn[text], minlength=4)
    return Layout(tracks, int(votes.argmax()), has_text=bool(votes.sum() > 400))


def only_line(grey: Array, model: Path) -> list[Track]:
    """The track of an image that holds one line, or none if it holds no ink."""
    columns = np.flatnonzero((ink(grey, least_contrast=60) > 0.5).any(axis=0))
    if not len(columns):
        return []
    factor = min(1.3 * LINE_SIZE / len(grey), 4000 / grey.shape[1])
    border = round(len(grey) * 0.8)
    maps, zoom = _maps(np.pad(grey, border, constant_values=int(np.percentile(grey, 70))), factor, model)
    found = _tracks(maps)
    if not found:
        return [track_of_line_image(grey)]
    longest = max(found, key=lambda track: track.length)
    xs, ys = ((longest.baseline + 0.5) / zoom - 0.5 - border).T
    across = np.unique([columns[0], *xs[(xs > columns[0]) & (xs < columns[-1])], columns[-1] + 1])
    return [Track(np.column_stack([across, np.interp(across, xs, ys)]), longest.size / float(zoom[1]))]


def _maps(grey: Array, factor: float, model: Path) -> tuple[Array, Array]:
    extent = np.array(grey.shape[::-1])
    width, height = np.maximum(1, np.rint(extent * factor)).astype(int).tolist()
    while min(grey.shape[1] / width, grey.shape[0] / height) >= 2:  # halving has a far faster path
        grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    small = cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC)
    image = np.pad(page_input(small), [(0, -height % 32), (0, -width % 32)])
    maps = session(model).run(None, {"image": image[None, None]})[0][0]
    return maps[:, : -(-height // STRIDE), : -(-width // STRIDE)], np.array([width, height]) / extent


def _tracks(maps: Array) -> list[Track]:
    scores = maps[BASELINE].transpose(1, 0, 2).reshape(-1, maps.shape[2])
    chance = cv2.blur(1 / (1 + np.exp(-np.clip(scores, -20, 20))), (3, 1))
    # Keeping only the crest of each band parts lines that nearly touch.
    crest = (chance > _FAINT) & (chance >= cv2.dilate(chance, np.ones((3, 1), np.uint8)))
    _, labels = cv2.connectedComponents(cv2.dilate(crest.astype(np.uint8), np.ones((2, 1), np.uint8)))
    rows, columns = np.nonzero(crest)
    owners = labels[rows, columns]
    by_owner = np.argsort(owners, kind="stable")
    tracks = []
    for group in np.split(by_owner, np.flatnonzero(np.diff(owners[by_owner])) + 1):
        if len(group) > 1 and chance[rows[group], columns[group]].max() > _CLEAR:
            tracks.append(_track(rows[group], columns[group], chance, maps))
    return [track for track in tracks if track.length > 0.3 * track.size]


def _track(rows: Array, columns: Array, chance: Array, maps: Array) -> Track:
    cells = maps[:, np.maximum(rows - 1, 0) // 2, columns]
    strength = chance[rows, columns]
    size = LINE_SIZE * float(np.exp(np.average(cells[SIZE], weights=strength)))
    around = np.clip(rows + np.arange(-1, 2)[:, None], 0, len(chance) - 1)
    ys = 2 * np.average(around, axis=0, weights=chance[around, columns]) + 0.5
    xs = STRIDE * columns + 1.5
    # A point every few letters: enough for a curling page, too few to follow single strokes.
    knots = np.linspace(xs.min() - 2, xs.max() + 2, 2 + int(np.ptp(xs) / (4 * size)))
    pull = strength**2 * np.exp(-0.5 * ((xs - knots[:, None]) / (2.5 * size)) ** 2) + 1e-9
    slope = np.polyfit(xs, ys, 1, w=strength)[0] if np.ptp(xs) > 3 * size else 0
    heights = pull @ (ys - slope * xs) / pull.sum(1) + slope * knots
    return Track(np.column_stack([knots, heights]), size, ROLES[cells[ROLE].mean(1).argmax()])
