"""`collatio.toml`: engines by name, and whether a collection may leave the machine."""

from collatio.settings.file import NAME, Definition, Settings, load
from collatio.settings.tuning import Tuning, tuning_of

__all__ = ["NAME", "Definition", "Settings", "Tuning", "load", "tuning_of"]
