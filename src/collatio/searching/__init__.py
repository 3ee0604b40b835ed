"""Finding words in a workspace, through an index that keeps itself up to date."""

from collatio.searching.answer import Answer, Hit
from collatio.searching.index import Index, search

__all__ = ["Answer", "Hit", "Index", "search"]
