"""Files, folders, PDF, TIFF and IIIF as light references to pages, whose pixels load on demand."""

from collatio.sources.listing import Listing, find
from collatio.sources.metadata import apply_metadata
from collatio.sources.scan import Scan

__all__ = ["Listing", "Scan", "apply_metadata", "find"]
