"""Pure functions from texts to figures. `evaluate` gives them all; each measure also stands alone."""

from collatio.scoring.evaluation import evaluate
from collatio.scoring.rates import Errors, count_errors
from collatio.scoring.results import Scores
from collatio.scoring.study import GoldPage, Options, Provenance, Study, System

__all__ = [
    "Errors",
    "GoldPage",
    "Options",
    "Provenance",
    "Scores",
    "Study",
    "System",
    "count_errors",
    "evaluate",
]
