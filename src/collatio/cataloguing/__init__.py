"""Catalogue records, in which each value cites the words that support it."""

from collatio.cataloguing.record import FIELDS, Record
from collatio.cataloguing.result import Catalogue
from collatio.cataloguing.run import catalogue
from collatio.cataloguing.store import stored

__all__ = ["FIELDS", "Catalogue", "Record", "catalogue", "stored"]
