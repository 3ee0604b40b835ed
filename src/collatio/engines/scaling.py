"""From an engine's coordinates, in a reduced copy of the image, to the source's."""

from collections.abc import Iterable, Sequence

from collatio.imaging import Picture
from collatio.page import Point, Reading

Size = tuple[int, int]


def in_source(points: Iterable[Sequence[float]], picture: Picture) -> list[Point]:
    height, width = picture.pixels.shape[:2]
    return _scaled(points, (width, height), picture.size)


def rescale(reading: Reading, old: Size, new: Size) -> None:
    """A file of transcription may have been made from a smaller copy of the image, or in other units."""
    reading.size = new
    for region in reading.regions:
        region.polygon = _scaled(region.polygon, old, new)
    for line in reading.lines:
        line.polygon, line.baseline = _scaled(line.polygon, old, new), _scaled(line.baseline, old, new)
        for word in line.words:
            if word.box:
                first, last = _scaled([word.box[:2], word.box[2:]], old, new)
                word.box = (*first, *last)


def _scaled(points: Iterable[Sequence[float]], old: Size, new: Size) -> list[Point]:
    return [(round(float(x) * new[0] / old[0]), round(float(y) * new[1] / old[1])) for x, y in points]
