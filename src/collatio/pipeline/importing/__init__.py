"""`collatio import`."""

from collatio.pipeline.importing.run import IMPORTED, Imported, import_pages

__all__ = ["IMPORTED", "Imported", "import_pages"]
