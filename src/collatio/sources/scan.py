"""The reference to one page that is sent to a worker."""

from dataclasses import dataclass
from typing import Protocol

from collatio.errors import InputError
from collatio.imaging import MAX_PIXELS, Picture
from collatio.page import Document, Source


class Origin(Protocol):
    """Where a page's pixels are. Small and picklable."""

    def digest(self) -> str: ...

    def load(self, grey: bool, max_pixels: int) -> Picture: ...


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Stands for what could not be opened, so that it fails as one page while the others go on."""

    message: str

    def digest(self) -> str:
        raise InputError(self.message)

    def load(self, grey: bool, max_pixels: int) -> Picture:
        raise InputError(self.message)


@dataclass(frozen=True, slots=True, kw_only=True)
class Scan:
    name: str  # '/'-separated; not yet unique, nor safe as a file name
    input_name: str  # with `suffix`, tells apart pages of the same name
    suffix: str  # the file's extension without its dot, or ""
    source: Source
    document: Document
    label: str = ""
    order: int  # place in the document, from 1
    stamp: str  # changes when the image may have changed
    origin: Origin

    def digest(self) -> str:
        """A hash of the image's content and frame. Downloads a IIIF image. Raises InputError."""
        return self.origin.digest()

    def load(self, grey: bool = True, max_pixels: int = MAX_PIXELS) -> Picture:
        """The upright pixels. Raises InputError."""
        return self.origin.load(grey, max_pixels)
