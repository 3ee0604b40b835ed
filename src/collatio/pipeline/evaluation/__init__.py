"""Scoring files: finding gold and readings, and pairing them."""

from collatio.pipeline.evaluation.run import score

__all__ = ["score"]
