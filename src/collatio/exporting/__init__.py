"""A workspace in other formats, and citations of it."""

from collatio.exporting.citing import citation
from collatio.exporting.run import Exported, export
from collatio.exporting.writers import FORMATS

__all__ = ["FORMATS", "Exported", "citation", "export"]
