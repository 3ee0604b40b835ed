"""Showing any engine a preprocessed image."""

from dataclasses import dataclass, replace

from collatio.engines.protocol import Engine, is_remote
from collatio.imaging import Picture
from collatio.imaging.preprocess import preprocess
from collatio.page import Reading
from collatio.sources.scan import Origin, Scan


@dataclass(frozen=True)
class _Filtered:
    origin: Origin
    variant: str

    def digest(self) -> str:
        return self.origin.digest()

    def load(self, grey: bool, max_pixels: int) -> Picture:
        picture = self.origin.load(grey, max_pixels)
        return replace(picture, pixels=preprocess(picture.pixels, self.variant))


def filtered(scan: Scan, variant: str) -> Scan:
    return replace(scan, origin=_Filtered(scan.origin, variant))


class Preprocessed:
    def __init__(self, engine: Engine, variant: str) -> None:
        self._engine, self._variant = engine, variant
        self.remote = is_remote(engine)
        self.about = ", ".join(filter(None, [getattr(engine, "about", ""), f"preprocessing {variant}"]))

    def settings(self, scan: Scan) -> str:
        return f"{self._engine.settings(scan)} {self._variant}"

    def read(self, scan: Scan) -> Reading:
        return self._engine.read(filtered(scan, self._variant))
