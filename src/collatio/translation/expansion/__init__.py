"""Resolving medieval Latin abbreviations, offline."""

from collatio.translation.expansion.expander import NOT_LATIN, Expander, expand_text, marked

__all__ = ["NOT_LATIN", "Expander", "expand_text", "marked"]
