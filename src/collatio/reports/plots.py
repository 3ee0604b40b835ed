"""Where the marks of a report's plots go, in percent of the plot's width and height."""

import math
from dataclasses import dataclass

import numpy as np

from collatio.scoring import Scores
from collatio.scoring.translations import TranslationScores

_FLOOR = 0.001  # a logarithmic axis has no zero, so perfect pages sit here
_MOST_DOTS = 400


@dataclass
class Axis:
    """Logarithmic, as a few runaway pages would squeeze all others into a corner."""

    low: int  # powers of ten
    high: int

    @classmethod
    def around(cls, values: list[float], floor: float) -> "Axis":
        low = math.floor(math.log10(max(min(values), floor)))
        return cls(low, max(low + 1, math.ceil(math.log10(max(*values, floor)))))

    def at(self, value: float) -> float:
        power = math.log10(max(value, 10.0**self.low))
        return round(100 * (power - self.low) / (self.high - self.low), 2)

    def ticks(self) -> list[float]:
        return [10.0**power for power in range(self.low, self.high + 1)]


@dataclass
class Spread:
    name: str
    dots: list[float]
    quartiles: list[float]
    pooled: float
    interval: tuple[float, float] | None


@dataclass
class Scatter:
    title: str
    x: Axis
    y: Axis
    points: list[tuple[str, float, float]]


def spreads(scores: Scores) -> tuple[Axis, list[Spread]] | None:
    rows = []
    for system in scores.systems:
        rates = sorted(cer for page in system.pages if (cer := page.cer) is not None)
        if not rates or system.pooled.cer is None:
            return None
        dots = (
            np.quantile(rates, np.linspace(0, 1, _MOST_DOTS)).tolist() if len(rates) > _MOST_DOTS else rates
        )
        quartiles = np.quantile(rates, [0.25, 0.5, 0.75]).tolist()
        interval = system.profiles[scores.profile].cer_interval
        rows.append(Spread(system.name, dots, quartiles, system.pooled.cer, interval))
    return Axis.around(
        [value for row in rows for value in (*row.dots, row.pooled, *(row.interval or ()))], _FLOOR
    ), rows


def prices(scores: Scores) -> list[Scatter]:
    """Accuracy against money and against time, for the systems that recorded them."""
    plots = []
    for title, field, scale in (
        ("US dollars per 1,000 pages", "cost_per_page", 1000),
        ("Seconds a page", "seconds_per_page", 1),
    ):
        points = [
            (system.name, scale * price, cer)
            for system in scores.systems
            if (price := getattr(system, field)) is not None and (cer := system.pooled.cer) is not None
        ]
        if points:
            x, y = Axis.around([p[1] for p in points], 0.01), Axis.around([p[2] for p in points], _FLOOR)
            plots.append(Scatter(title, x, y, points))
    return plots


def fits(scores: TranslationScores) -> list[tuple[str, tuple[float, float], tuple[float, float]]]:
    """The ends of each system's line of chrF against CER, over the rates that it met."""
    lines = []
    for system in scores.systems:
        if fit := system.diagnosis.chrf_by_cer:
            rates = [min(1, each.ocr_cer) for each in system.segments if each.ocr_cer is not None]
            low, high = (
                (round(100 * cer, 2), round(min(100, max(0, fit.intercept + fit.slope * cer)), 2))
                for cer in (min(rates), max(rates))
            )
            lines.append((system.name, low, high))
    return lines
