"""Trying ways of reading on a few pages, to plan how to read them all."""

from collatio.pipeline.probing.run import probe

__all__ = ["probe"]
