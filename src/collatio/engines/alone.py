"""The desk of a composite engine that is used outside a run: all is done on the spot and nothing is kept."""

from collections.abc import Callable

from collatio.engines.protocol import Engine, Named, Result
from collatio.errors import EngineError
from collatio.llm import Journal, Ledger
from collatio.page import Reading
from collatio.sources import Scan


class Alone:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self._made: dict[tuple[str, str], Reading] = {}

    def reading(self, helper: Named, scan: Scan) -> Reading:
        reading = self.known(helper.engine, scan) or helper.engine.read(scan)
        if reading.error:
            raise EngineError(reading.error)
        self._made[scan.name, helper.engine.settings(scan)] = reading
        return reading

    def known(self, engine: Engine, scan: Scan) -> Reading | None:
        return self._made.get((scan.name, engine.settings(scan)))

    def compute(self, function: Callable[..., Result], *arguments: object, may_wait: bool = False) -> Result:
        return function(*arguments)

    def journal(self, engine: Engine, scan: Scan) -> Journal:
        return Journal()

    def another(self, scan: Scan) -> Scan:
        raise EngineError("a shuffled prior needs a run of at least two pages")
