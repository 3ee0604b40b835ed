"""The reading that a larger model is checked against."""

import hashlib
from dataclasses import replace

from collatio.checks import can_read, has_ink
from collatio.checks.ink import WORKING_PIXELS
from collatio.checks.marking import check, on_bare_paper, version
from collatio.engines.protocol import Composite, Desk, Options, is_remote
from collatio.engines.registry import helper
from collatio.errors import UsageError
from collatio.page import Flag, Reading
from collatio.settings import Tuning
from collatio.sources import Scan
from collatio.text.language_codes import language

_SURELY_WRITING = 60  # characters, however badly read


class Witness:
    def __init__(self, options: Options) -> None:
        name, plain = options.tuning.witness, Tuning(guards=False)
        self._knows_script = True
        try:
            self.named = helper(name, options, plain)
        except UsageError:
            if not name.startswith("builtin"):
                raise
            for code in options.languages:
                language(code)
            # It can still find the lines of a script that it cannot read.
            self.named, self._knows_script = helper(name, replace(options, languages=()), plain), False
        if isinstance(self.named.engine, Composite):
            raise UsageError(f"{name} cannot be a witness: a witness must not be able to invent text")
        self.remote = is_remote(self.named.engine)

    def settings(self, scan: Scan) -> str:
        return f"{self.named.engine.settings(scan)} {self._knows_script}"

    def stamp(self, scan: Scan) -> str:
        """All but the text and the image that the ink check depends on."""
        return hashlib.sha256(f"{version()} {self.settings(scan)}".encode()).hexdigest()[:16]

    def checked(self, reading: Reading, scan: Scan, desk: Desk) -> Reading:
        witness = self.read(scan, desk)
        checked = desk.compute(check, reading, witness, may_wait=True)
        checked.checked_by = self.stamp(scan)
        if reading.text.strip() and is_blank(scan, witness, desk):
            return on_bare_paper(checked)
        return checked

    def read(self, scan: Scan, desk: Desk) -> Reading:
        reading = desk.reading(self.named, scan)
        return (
            reading if self._knows_script else reading.model_copy(update={"flags": [Flag(kind="unreliable")]})
        )


def is_blank(scan: Scan, witness: Reading, desk: Desk) -> bool:
    """Finding no lines is not enough: the witness overlooks faint pencil."""
    has_writing = can_read(witness) or len(witness.text) > _SURELY_WRITING
    return not has_writing and not desk.compute(_bears_ink, scan)


def _bears_ink(scan: Scan) -> bool:
    return has_ink(scan.load(max_pixels=WORKING_PIXELS).pixels)
