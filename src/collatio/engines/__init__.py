"""Everything that reads a page."""

from collatio.engines.protocol import Engine, Options
from collatio.engines.registry import make_engine

__all__ = ["Engine", "Options", "make_engine"]
