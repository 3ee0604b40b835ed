"""The fitted parts of the ink check. `benchmarks/ink_fit.py` makes them from training pages."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np

from collatio.reader.strip import Array

FORMAT = 1
FITTED = Path(__file__).with_name("fitted.npz")


@cache
def fitted() -> dict[str, Array]:
    with np.load(FITTED) as parts:
        assert parts["format"] == FORMAT
        return dict(parts)


@cache
def fingerprint() -> str:
    return hashlib.sha256(FITTED.read_bytes()).hexdigest()[:8]


def doubt_of(features: Array) -> Array:
    """The chance that each word is wrong, by a network of two small layers."""
    parts = fitted()
    for layer in ("first", "second"):
        features = np.maximum(0, features @ parts[layer][:-1] + parts[layer][-1])
    odds = features @ parts["last"][:-1, 0] + parts["last"][-1, 0]
    return 1 / (1 + np.exp(-np.clip(odds, -12, 12)))
