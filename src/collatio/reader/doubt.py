"""How far the reader trusts its own reading of a page."""

import re

import numpy as np

from collatio.page import Flag, Reading
from collatio.reader.scripts import UNKNOWN_SIGN

_ERRORS_PER_DOUBT = 0.82  # fitted on the validation documents
_UNRELIABLE = 0.17  # expected CER
_UNKNOWN = re.compile(rf"{UNKNOWN_SIGN}(?:\W*{UNKNOWN_SIGN})+")


def judge(reading: Reading) -> None:
    lengths = [len(line.text) for line in reading.lines]
    doubt = 1 - float(np.average([line.confidence or 0 for line in reading.lines], weights=lengths))
    reading.expected_cer = round(min(1, _ERRORS_PER_DOUBT * doubt), 3)
    unknown = "a script that the reader does not know"
    if reading.text.count(UNKNOWN_SIGN) > sum(map(str.isalpha, reading.text)):
        reading.script = reading.language = reading.writing = None
        reading.flags.append(Flag(kind="unreadable", end=len(reading.text), note=f"the page is in {unknown}"))
        return
    for words in _UNKNOWN.finditer(reading.text):
        note = f"writing that was not read, such as {unknown}"
        reading.flags.append(Flag(kind="unread", start=words.start(), end=words.end(), note=note))
    if reading.expected_cer > _UNRELIABLE:
        note = f"the reader is unsure of this page: a hard hand, damage, or {unknown}"
        reading.flags.append(Flag(kind="unreliable", end=len(reading.text), note=note))
