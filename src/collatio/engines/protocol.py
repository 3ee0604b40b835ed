"""What an engine is."""

from dataclasses import dataclass
from typing import Protocol

from collatio.page import Reading
from collatio.sources import Scan


@dataclass(frozen=True)
class Options:
    languages: tuple[str, ...] = ()  # as the user gave them
    lines: bool = False  # each image is one line


class Engine(Protocol):
    """A page goes in and a reading comes out.

    An engine is made once, from the text after its kind's colon and the Options, and raises UsageError
    then if it cannot work. It is pickled to each worker, so it loads its models on first use.
    """

    def settings(self, scan: Scan) -> str:
        """All but the image that the reading depends on. When this changes, the page is read again."""

    def read(self, scan: Scan) -> Reading:
        """Raises CollatioError if this page cannot be read."""
