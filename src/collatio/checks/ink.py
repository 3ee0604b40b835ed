"""Whether a leaf bears any ink. In doubt it does: a needless request costs less than a lost page."""

import cv2
import numpy as np

from collatio.imaging.picture import Pixels

WORKING_PIXELS = 2_000_000
_FAINTEST = 5  # grey levels below or above the paper
_GRAIN = 5  # a stroke stands out by this many standard deviations of the paper's grain
_SPECK = 0.005  # of the longer side; anything smaller is dust
_EDGE = 0.8  # of a side; a thin mark this long is the leaf's edge or a fold


def has_ink(grey: Pixels) -> bool:
    """For an image of about WORKING_PIXELS or fewer."""
    smooth = cv2.GaussianBlur(grey, (0, 0), 1)
    contrast = cv2.absdiff(smooth, cv2.medianBlur(smooth, 31))
    grain = 1.25 * float(contrast.mean())
    # On a full page the writing itself would pass for grain.
    marks = contrast > np.clip(_GRAIN * grain, _FAINTEST, 20)
    marks &= ~_beside_the_leaf(smooth)
    stats = cv2.connectedComponentsWithStats(marks.astype(np.uint8))[2][1:]
    _, _, width, height, area = stats.T
    extent = np.maximum(width, height)
    spanning = (width > _EDGE * grey.shape[1]) | (height > _EDGE * grey.shape[0])
    edge = spanning & (area < 0.02 * grey.size) & (np.minimum(width, height) < 0.03 * extent)
    return bool(((extent > max(4, _SPECK * max(grey.shape))) & ~edge).any())


def _beside_the_leaf(grey: cv2.typing.MatLike) -> np.typing.NDArray[np.bool_]:
    """A dark scanner bed and its rim, whose corners would pass for marks."""
    dark = (grey < np.median(np.asarray(grey[::8, ::8], float)) / 2).astype(np.uint8)
    bed = cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones((21, 21), np.uint8))  # wider than any stroke
    labels = cv2.connectedComponents(bed)[1]
    outer = np.setdiff1d(np.concatenate([labels[[0, -1]].ravel(), labels[:, [0, -1]].ravel()]), [0])
    return np.asarray(cv2.dilate(np.isin(labels, outer).astype(np.uint8), np.ones((27, 27), np.uint8)), bool)
