"""The guards for an engine that can only be asked once, such as a folder of a model's readings."""

from collatio.checks import Evidence, judge
from collatio.checks.chatter import without_wrapping
from collatio.engines.checked import Checked
from collatio.engines.protocol import Desk, Named, Options
from collatio.engines.witness import is_blank
from collatio.page import Reading
from collatio.sources import Scan
from collatio.workspace.record import clean

_REVISION = 1  # raise when a change to the guards alters their verdicts


class Guarded(Checked):
    def __init__(self, source: Named, options: Options) -> None:
        super().__init__(source, options)
        self._checks = options.check

    def settings(self, scan: Scan) -> str:
        witness = self._witness.stamp(scan) if self._checks else self._witness.settings(scan)
        return f"guarded {_REVISION} {self._source.engine.settings(scan)} {witness}"

    def compose(self, scan: Scan, desk: Desk) -> Reading:
        reading = self._raw(scan, desk)
        witness = self._witness.read(scan, desk)
        text, notes = without_wrapping(clean(reading.text))
        blank = is_blank(scan, witness, desk)
        if blank and not text.strip():
            return reading
        evidence = Evidence(amount=0) if blank else Evidence.of(witness)
        verdict = desk.compute(judge, text, evidence, reading.finish)
        if verdict.text != reading.text:  # these would now point at other words
            reading.lines, reading.regions, reading.flags, reading.expected_cer = [], [], [], None
        reading.text, reading.finish = verdict.text, verdict.finish
        reading.flags += verdict.flags
        reading.notes += notes + verdict.notes
        return self._witness.checked(reading, scan, desk) if self._checks else reading
