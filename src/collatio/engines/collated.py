"""Several engines as one, whose readings are collated."""

from collections.abc import Sequence
from pathlib import Path

from collatio.checks.collation import collate
from collatio.engines.protocol import Composite, Desk, Named, Options, ended, is_remote
from collatio.engines.witness import Witness
from collatio.errors import Deferred, EngineError
from collatio.page import Flag, Reading
from collatio.sources import Scan

_INCOMPLETE = "incomplete"


class Collated(Composite):
    """Its reading has no cost of its own: the members' readings, which are kept, have that."""

    def __init__(self, members: Sequence[Named], options: Options) -> None:
        self._members, self._witness = members, Witness(options)
        self._inner = [each.engine for each in members if isinstance(each.engine, Composite)]
        plain = [each.engine for each in members if not isinstance(each.engine, Composite)]
        self.remote = self._witness.remote or any(is_remote(each.engine) for each in members)
        self.priced = all(each.priced for each in self._inner) and not any(map(is_remote, plain))
        self.at_once = sum(each.at_once for each in self._inner)

    def settings(self, scan: Scan) -> str:
        members = [(each.name, each.engine.settings(scan)) for each in self._members]
        return f"collated {members} {self._witness.stamp(scan)}"

    def check(self) -> None:
        for engine in self._inner:
            engine.check()

    def begin(self, private_folder: Path) -> None:
        for engine in self._inner:
            engine.begin(private_folder)

    def end(self) -> str | None:
        return ended(engine.end for engine in self._inner)

    def compose(self, scan: Scan, desk: Desk) -> Reading:
        readings, faults, awaited = [], [], None
        for member in self._members:
            try:
                readings.append(desk.reading(member, scan).model_copy(update={"engine": member.name}))
            except EngineError as error:
                faults.append(f"{member.name} failed: {error}")
            except Deferred as error:  # the other members' batches need not wait for this one's
                awaited = error
        if awaited:
            raise awaited
        if not readings:
            raise EngineError("; ".join(faults))
        merged = desk.compute(collate, readings, self._witness.read(scan, desk))
        merged.flags += [Flag(kind=_INCOMPLETE, note=fault) for fault in faults]
        return merged

    def renewed(self, known: Reading, scan: Scan, desk: Desk) -> Reading:
        return self.compose(scan, desk) if any(flag.kind == _INCOMPLETE for flag in known.flags) else known

    def estimate(self, scan: Scan, desk: Desk) -> Reading:
        parts = [each.estimate(scan, desk) for each in self._inner if not desk.known(each, scan)]
        return Reading(
            tokens_in=sum(part.tokens_in for part in parts),
            tokens_out=sum(part.tokens_out for part in parts),
            cost=sum(part.cost or 0 for part in parts) if self.priced else None,
        )
