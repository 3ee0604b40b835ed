"""The guards for an engine that can only be asked once, such as a folder of a model's readings."""

from collatio.checks import Evidence, judge
from collatio.checks.chatter import without_wrapping
from collatio.engines.protocol import Composite, Desk, Named, Options, is_remote
from collatio.engines.witness import Witness, is_blank
from collatio.page import Flag, Reading
from collatio.sources import Scan
from collatio.workspace.record import clean

_REVISION = 1  # raise when a change to the checks alters their verdicts


class Guarded(Composite):
    def __init__(self, source: Named, options: Options) -> None:
        self._source, self._witness = source, Witness(options)
        self.remote = is_remote(source.engine) or self._witness.remote
        self.priced = not self.remote

    def settings(self, scan: Scan) -> str:
        return f"guarded {_REVISION} {self._source.engine.settings(scan)} {self._witness.settings(scan)}"

    def compose(self, scan: Scan, desk: Desk) -> Reading:
        raw = desk.reading(self._source, scan)
        witness = self._witness.read(scan, desk)
        reading = raw.model_copy(deep=True, update={"cost": None})  # the source's own record has that
        text, notes = without_wrapping(clean(raw.text))
        blank = is_blank(scan, witness, desk)
        if blank and not text.strip():
            return reading
        verdict = desk.compute(judge, text, Evidence(amount=0) if blank else Evidence.of(witness), raw.finish)
        if verdict.text != raw.text:  # these would now point at other words
            reading.lines, reading.regions, reading.flags, reading.expected_cer = [], [], [], None
        reading.text, reading.finish = verdict.text, verdict.finish
        reading.flags += verdict.flags
        reading.notes += notes + verdict.notes
        if blank and not reading.flags:
            reading.flags.insert(
                0, Flag(kind="unsupported", end=len(reading.text), note="the leaf bears no ink")
            )
        return reading
