"""Lines' outlines as other programs draw them."""

import cv2
import numpy as np

from collatio.page import Point

_LEAST_FILLED = 0.15  # of the smallest box around it


def box_if_crossed(outline: list[Point]) -> list[Point] | None:
    """The box to use for an outline that crosses itself, and whose halves therefore cancel out."""
    if len(outline) < 4:
        return None
    points = np.array(outline, np.float32)
    box = cv2.minAreaRect(points)
    if cv2.contourArea(points) >= _LEAST_FILLED * np.prod(box[1]):
        return None
    return [(x, y) for x, y in np.rint(cv2.boxPoints(box)).clip(0).astype(int).tolist()]
