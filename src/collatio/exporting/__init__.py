"""A workspace in other formats, and citations of it."""

from collatio.exporting.citing import citation

__all__ = ["citation"]
