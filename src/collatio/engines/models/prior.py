"""The first reading that a model is given to correct."""

from collatio.engines.builtin import lasting
from collatio.engines.protocol import Composite, Desk, Named, Options, is_remote
from collatio.engines.registry import helper
from collatio.engines.witness import Witness
from collatio.page import Reading
from collatio.sources import Scan


class Prior:
    def __init__(self, name: str, options: Options, witness: Witness) -> None:
        self._witness = witness if name in ("witness", witness.named.name) else None
        self._named: Named = witness.named if self._witness else helper(name, options)
        self._shuffled = options.tuning.ablation == "shuffled-prior"
        engine = self._named.engine
        self.composite = engine if isinstance(engine, Composite) else None
        self.remote = is_remote(engine)

    def settings(self, scan: Scan) -> str:
        # A new release of the reader is no reason to pay for the correction again.
        return f"{lasting(self._named.engine.settings(scan))} {self._shuffled}"

    def text(self, scan: Scan, desk: Desk, notes: list[str], spend: bool = True) -> str | None:
        """None where the reading would only mislead, or where it would cost, if we may not `spend`."""
        if self._shuffled:
            scan = desk.another(scan)
            notes.append(f"the prior was that of {scan.name}")
        if not spend and (self.composite or self.remote):
            return None
        reading: Reading = (
            self._witness.read(scan, desk) if self._witness else desk.reading(self._named, scan)
        )
        if reading.text.strip() and not any(flag.kind in ("unreliable", "gap") for flag in reading.flags):
            return reading.text
        notes.append(f"no prior was shown: {self._named.name} cannot read this page")
        return None
