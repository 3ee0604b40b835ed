"""The ink check for an engine whose text is left as it is."""

from collatio.engines.protocol import Composite, Desk, Named, Options, is_remote
from collatio.engines.witness import Witness
from collatio.page import Reading
from collatio.sources import Scan


class Checked(Composite):
    def __init__(self, source: Named, options: Options) -> None:
        self._source, self._witness = source, Witness(options)
        self.remote = is_remote(source.engine) or self._witness.remote
        self.about = getattr(source.engine, "about", "")
        self.priced = not self.remote

    def settings(self, scan: Scan) -> str:
        return f"checked {self._source.engine.settings(scan)} {self._witness.stamp(scan)}"

    def compose(self, scan: Scan, desk: Desk) -> Reading:
        return self._witness.checked(self._raw(scan, desk), scan, desk)

    def _raw(self, scan: Scan, desk: Desk) -> Reading:
        """Without its cost, which the source's own record has."""
        return desk.reading(self._source, scan).model_copy(deep=True, update={"cost": None})
