"""The names of pages."""

import re
import unicodedata

IMAGE_SUFFIX = re.compile(r"\.(?:jpe?g|png|tiff?|jp2|webp|bmp|gif|heic|pdf)$", re.IGNORECASE)
_NUMBERED = re.compile(r"(.+)-p\d{4,}")


def page_name(written: str) -> str:
    """The name of the page that a file name or a cell refers to. macOS decomposes the accents in names."""
    name = IMAGE_SUFFIX.sub("", written.replace("\\", "/")).encode(errors="replace").decode()
    return unicodedata.normalize("NFC", name)


def container(name: str) -> str | None:
    """The file of several pages that a page's name points to."""
    found = _NUMBERED.fullmatch(name)
    return found[1] if found else None
