"""Resolving medieval Latin abbreviations, offline."""

from collatio.translation.expansion.expander import NOT_LATIN, Expander, expand_text, marked
from collatio.translation.expansion.run import Expansion, expand

__all__ = ["NOT_LATIN", "Expander", "Expansion", "expand", "expand_text", "marked"]
