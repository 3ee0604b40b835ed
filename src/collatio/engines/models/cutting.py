"""The images that a model is sent: the page, its regions or its lines, at the family's size."""

import math
from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np

from collatio.engines.models.family import Family
from collatio.engines.models.original import decoded, original
from collatio.imaging import MAX_PIXELS
from collatio.imaging.picture import Pixels, halvings
from collatio.page import Line, Point, Reading
from collatio.settings.tuning import Unit
from collatio.sources import Scan

_MOST_LINES = 20  # in one region, so that a page of one column can be split too
_MARGIN = 0.15  # of a line's height
_LEAST_SIDE, _LONGEST_ASPECT = 32, 150  # Qwen's processors refuse anything thinner
_QUALITY = 92
_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


class Cut(NamedTuple):
    image: bytes
    tokens: int
    size: tuple[int, int] = (0, 0)  # as sent
    frame: tuple[int, int] = (0, 0)  # of the turned source, where this is a whole page


def groups(witness: Reading, unit: Unit) -> list[list[Line]]:
    """The lines of each region, or each line alone, in reading order."""
    lines = [line for line in witness.lines if len(line.polygon) > 2]
    if unit == "line":
        return [[line] for line in lines]
    result = []
    for _, run in groupby(lines, lambda line: line.region):
        region = list(run)
        size = math.ceil(len(region) / math.ceil(len(region) / _MOST_LINES))
        result += [region[at : at + size] for at in range(0, len(region), size)]
    return result


def cut_page(scan: Scan, family: Family, rotation: int, as_it_is: bool = False) -> Cut:
    """`as_it_is` says that the file is known to be sound, and that nothing is to be done to its pixels."""
    # Decoders halve an image almost for free, which is allowed if three quarters of the wanted area remain.
    most = min(MAX_PIXELS, 3 * min(family.max_pixels, (family.long_side or MAX_PIXELS) ** 2))
    image = None
    if as_it_is and (found := original(scan)):
        data, frame = found
        if not rotation and _scale(*frame, family, whole=True) == 1 and min(frame) >= _least_side(*frame):
            return Cut(data, _tokens(*frame, family), frame, frame)
        image = decoded(data, halvings(frame, most))
    if image is None:
        picture = scan.load(grey=False, max_pixels=most)
        image, frame = _for_opencv(picture.pixels), picture.size
    cut = _encoded(cv2.rotate(image, _TURNS[rotation]) if rotation else image, family, whole=True)
    return cut._replace(frame=frame[::-1] if rotation % 180 else frame)


def cut_parts(scan: Scan, family: Family, rotation: int, parts: list[list[list[Point]]]) -> list[Cut]:
    """Each part is given as the outlines of its lines, in the frame of the turned page."""
    picture = scan.load(grey=False)
    zoom = picture.pixels.shape[1] / picture.size[0]
    pixels = np.ascontiguousarray(np.rot90(picture.pixels, -rotation // 90))
    outlines = ([np.array(line, np.float32) * zoom for line in part] for part in parts)
    return [_encoded(_for_opencv(_crop(pixels, lines)), family, whole=False) for lines in outlines]


def _crop(pixels: Pixels, lines: list[np.typing.NDArray[np.float32]]) -> Pixels:
    """The lines set level, with all around them painted over, so that nothing is read twice."""
    _, (width, height), degrees = cv2.minAreaRect(max(lines, key=cv2.contourArea))
    margin = max(2, round(_MARGIN * min(width, height)))
    level = cv2.getRotationMatrix2D((0, 0), (degrees + 45) % 90 - 45, 1)
    turned = [cv2.transform(line[None], level)[0] for line in lines]
    left, top, across, down = cv2.boundingRect(np.vstack(turned))
    corner = np.array([left - margin, top - margin])
    level[:, 2] -= corner
    size = (across + 2 * margin, down + 2 * margin)
    crop = np.asarray(cv2.warpAffine(pixels, level, size, borderMode=cv2.BORDER_REPLICATE), np.uint8)
    outline = (np.vstack(turned) - corner).astype(np.int32)
    outline = np.asarray(cv2.convexHull(outline)) if len(lines) > 1 else outline
    mask = np.zeros(crop.shape[:2], np.uint8)
    cv2.fillPoly(mask, [outline], 1)
    cv2.polylines(mask, [outline], True, 1, 2 * margin)
    crop[mask == 0] = np.median(crop[::3, ::3], axis=(0, 1))
    return crop


def _scale(width: int, height: int, family: Family, whole: bool) -> float:
    scale = max(
        1, math.sqrt(family.min_pixels / (width * height)), whole * family.short_side / min(width, height)
    )
    if family.long_side:
        fitted = family.long_side / max(width, height)
        scale = fitted if whole and family.enlarge else min(scale, fitted)
    return min(scale, math.sqrt(family.max_pixels / (width * height)))


def _least_side(width: int, height: int) -> int:
    return max(_LEAST_SIDE, max(width, height) // _LONGEST_ASPECT)


def _tokens(width: int, height: int, family: Family) -> int:
    patches = math.ceil(width / family.patch) * math.ceil(height / family.patch)
    return patches if family.image_tokens is None else family.image_tokens


def _for_opencv(pixels: Pixels) -> cv2.typing.MatLike:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)


def _encoded(image: cv2.typing.MatLike, family: Family, whole: bool) -> Cut:
    height, width = image.shape[:2]
    scale = _scale(width, height, family, whole)
    if scale != 1:
        width, height = (max(1, int(side * scale + 1e-6)) for side in (width, height))
        way = cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR if scale < 1 else cv2.INTER_CUBIC
        image = cv2.resize(image, (width, height), interpolation=way)
    least = _least_side(width, height)
    if min(width, height) < least:
        image = cv2.copyMakeBorder(
            image, 0, max(0, least - height), 0, max(0, least - width), cv2.BORDER_REPLICATE
        )
    # Encoding afresh also leaves the file's metadata at home.
    data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1]
    return Cut(data.tobytes(), _tokens(width, height, family), (width, height))
