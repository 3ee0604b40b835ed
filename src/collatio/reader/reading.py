"""From a page's pixels to its reading: layout, order, lines, and how far to trust them."""

from pathlib import Path

import cv2
import numpy as np

from collatio.imaging import Picture
from collatio.page import Flag, Line, Reading, Region, join_lines
from collatio.reader.layout import Layout, find_lines
from collatio.reader.order import arrange
from collatio.reader.recognise import read_strip
from collatio.reader.strip import Array, Cutter, track_of_line_image

_ERRORS_PER_DOUBT = 1.5  # fitted on the validation documents
_UNRELIABLE = 0.25  # expected CER


def read_page(picture: Picture, layout_model: Path, line_model: Path) -> Reading:
    layout = find_lines(picture.pixels, layout_model)
    reading = _read(picture.pixels, picture.size, layout, line_model)
    # The layout model only proposes a turn. The line model decides, by which way it reads better.
    for turns in _turns_to_try(layout, reading):
        grey = np.ascontiguousarray(np.rot90(picture.pixels, -turns))
        size = (picture.size[1], picture.size[0]) if turns % 2 else picture.size
        turned = _read(grey, size, find_lines(grey, layout_model), line_model)
        if _merit(turned) > 1.2 * _merit(reading):
            reading, turned.rotation = turned, 90 * turns
        if not reading.flags and reading.text:
            break
    if layout.has_text and not reading.text:
        reading.flags.append(Flag(kind="unreadable", note="there seems to be writing, but none was read"))
    return reading


def read_line(picture: Picture, line_model: Path) -> Reading:
    """For an image that holds one line."""
    line = read_strip(
        Cutter(picture.pixels, picture.size).cut(track_of_line_image(picture.pixels)), line_model
    )
    return _judged([line] if line.text else [], [], picture.size)


def _turns_to_try(layout: Layout, reading: Reading) -> list[int]:
    if layout.turns:
        return [turns for turns in (layout.turns, (layout.turns + 2) % 4) if turns]
    return [2] if reading.flags else []


def _read(grey: Array, size: tuple[int, int], layout: Layout, model: Path) -> Reading:
    cutter = Cutter(grey, size)
    lines, regions = list[Line](), list[Region]()
    for tracks in arrange(layout.tracks):
        read = [line for track in tracks if _is_writing(line := read_strip(cutter.cut(track), model))]
        if read:
            for line in read:
                line.region = len(regions)
            hull = cv2.convexHull(np.array([point for line in read for point in line.polygon], np.int32))
            regions.append(Region(kind=tracks[0].role, polygon=hull.reshape(-1, 2).tolist()))
            lines += read
    return _judged(lines, regions, size)


def _is_writing(line: Line) -> bool:
    """Stains and ornaments read as a few unsure characters. Longer lines stay, however unsure."""
    return len(line.text) > 8 or (line.confidence or 0) > 0.6


def _judged(lines: list[Line], regions: list[Region], size: tuple[int, int]) -> Reading:
    reading = Reading(text=join_lines(lines), lines=lines, regions=regions, size=size)
    if lines:
        doubt = 1 - np.average(
            [line.confidence or 0 for line in lines], weights=[len(line.text) for line in lines]
        )
        reading.expected_cer = round(min(1, _ERRORS_PER_DOUBT * float(doubt)), 3)
        if reading.expected_cer > _UNRELIABLE:
            note = "the reader is unsure of this page: a hard hand, damage, or a script other than Latin"
            reading.flags.append(Flag(kind="unreliable", end=len(reading.text), note=note))
    return reading


def _merit(reading: Reading) -> float:
    """About how many characters were read with assurance."""
    return sum(len(line.text) * (line.confidence or 0) ** 6 for line in reading.lines)
