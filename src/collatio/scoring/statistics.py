"""Bootstrap intervals, and paired tests between systems."""

import warnings
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

DRAWS = 10_000

Floats = NDArray[np.float64]
Interval = tuple[float, float]

_BATCH = 500_000  # counts held at once


def by_unit(values: Floats, units: Sequence[Hashable]) -> Floats:
    """Sum the rows of pages that are drawn together."""
    numbers: dict[Hashable, int] = {}
    rows = [numbers.setdefault(unit, len(numbers)) for unit in units]
    sums = np.zeros((len(numbers), *values.shape[1:]))
    np.add.at(sums, rows, values)
    return sums


def bootstrap(edits: Floats, lengths: Floats, seed: int = 0, draws: int = DRAWS) -> Floats:
    """Pooled rates, a row for each resampling of the rows. All columns share the draws, and so are paired."""
    count, columns = edits.shape
    values = np.concatenate([edits, lengths], axis=1).T.copy()
    generator = np.random.default_rng(seed)
    sums = []
    batch = max(1, _BATCH // count)
    for done in range(0, draws, batch):
        picks = generator.integers(count, size=(min(batch, draws - done), count))
        times = np.array([np.bincount(row, minlength=count) for row in picks], dtype=np.float64)
        sums.append(np.einsum("du,cu->dc", times, values))  # no BLAS, whose threads would take every core
    totals = np.concatenate(sums)
    return rates(totals[:, :columns], totals[:, columns:])


def rates(edits: Floats, lengths: Floats) -> Floats:
    """NaN where the gold is empty."""
    return edits / np.where(lengths > 0, lengths, np.nan)


def interval(draws: Floats) -> Interval | None:
    """The central 95% of the draws."""
    draws = draws[~np.isnan(draws)]
    if not draws.size:
        return None
    low, high = np.percentile(draws, [2.5, 97.5])
    return float(low), float(high)


def bootstrap_p(differences: Floats) -> float | None:
    """Two-sided: how often the paired draws fall on the less common side of zero."""
    differences = differences[~np.isnan(differences)]
    if not differences.size:
        return None
    rarer = min(int((differences <= 0).sum()), int((differences >= 0).sum()))
    return min(1.0, 2 * (rarer + 1) / (differences.size + 1))


def paired_t(differences: Floats) -> tuple[float | None, float | None]:
    """The statistic and its two-sided p. Undefined where the differences do not vary."""
    from scipy.stats import ttest_1samp

    differences = differences[~np.isnan(differences)]
    if differences.size < 2 or np.ptp(differences) < 1e-12:
        return None, None
    with warnings.catch_warnings(action="ignore"):  # about nearly equal differences
        result = ttest_1samp(differences, 0)
    return float(result.statistic), float(result.pvalue)
