"""The eight variants of an image that a study of Arabic manuscripts compares. It gives no parameters."""

from collections.abc import Callable

import cv2
import numpy as np

from collatio.imaging.picture import Pixels


def _grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)


def _binarise(pixels: Pixels) -> cv2.typing.MatLike:
    window = max(31, min(pixels.shape[:2]) // 40 | 1)  # wider than any stroke
    return cv2.adaptiveThreshold(
        _grey(pixels), 255, cv2.ADAPTIVE_THRESH_GAUSSIAN_C, cv2.THRESH_BINARY, window, 10
    )


def _contrast(pixels: Pixels) -> cv2.typing.MatLike:
    return cv2.createCLAHE(clipLimit=2, tileGridSize=(8, 8)).apply(_grey(pixels))


def _denoise(pixels: Pixels) -> cv2.typing.MatLike:
    return cv2.GaussianBlur(pixels, (3, 3), 0)


def _sharpen(pixels: Pixels) -> cv2.typing.MatLike:
    return cv2.addWeighted(pixels, 2, cv2.GaussianBlur(pixels, (0, 0), 2), -1, 0)


_STEPS: dict[str, Callable[[Pixels], cv2.typing.MatLike]] = {
    "raw": np.asarray,
    "denoise": _denoise,
    "contrast": _contrast,
    "sharpen": _sharpen,
    "binarise": _binarise,
}


def preprocess(pixels: Pixels, variant: str) -> Pixels:
    """`variant` is steps joined by +, or "all". Contrast and binarisation lose the colour."""
    result = pixels
    for step in _STEPS if variant == "all" else variant.split("+"):
        result = np.asarray(_STEPS[step](result), np.uint8)
    return result if result.ndim == pixels.ndim else np.dstack([result] * 3)
