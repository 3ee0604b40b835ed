"""One module per file format. `read` takes a file in any of them, and `index` a folder."""

from collatio.formats.files import read
from collatio.formats.folder import Entry, index

__all__ = ["Entry", "index", "read"]
