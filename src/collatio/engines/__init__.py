"""Everything that reads a page."""

from collatio.engines.protocol import Composite, Desk, Engine, Named, Options, is_remote
from collatio.engines.registry import make_engine

__all__ = ["Composite", "Desk", "Engine", "Named", "Options", "is_remote", "make_engine"]
