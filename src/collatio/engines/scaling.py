"""From an engine's coordinates, in a reduced copy of the image, to the source's."""

from collections.abc import Iterable, Sequence

from collatio.imaging import Picture
from collatio.page import Point


def in_source(points: Iterable[Sequence[float]], picture: Picture) -> list[Point]:
    height, width = picture.pixels.shape[:2]
    return [
        (round(float(x) * picture.size[0] / width), round(float(y) * picture.size[1] / height))
        for x, y in points
    ]
