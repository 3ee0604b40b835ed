"""Single places where a sound reply and the witness part. They are flagged, and the text is left alone."""

from collatio.checks.evidence import Evidence, sure_length
from collatio.checks.folding import length
from collatio.checks.matching import Matching
from collatio.page import Flag

_LEAST = 25  # characters in a row
_BORNE_OUT = 0.9  # only a witness that the reply bears out this far can object to the rest
_CERTAIN = 0.95


def doubts(text: str, matching: Matching, evidence: Evidence) -> list[Flag]:
    if evidence.amount == 0 and length(text) > _LEAST:
        return [Flag(kind="unsupported", end=len(text), note="the witness finds no writing here")]
    pairs = list(zip(evidence.lines, matching.places, strict=True))
    if not pairs or sure_length([line for line, at in pairs if at]) < _BORNE_OUT * (evidence.amount or 0):
        return []
    flags = [
        Flag(kind="unsupported", start=start, end=end, note="the witness reads no such words")
        for start, end in matching.unclaimed
        if length(text[start:end]) >= _LEAST
    ]
    after = 0
    for line, at in pairs:
        if at:
            after = at[1]
        elif (line.confidence or 1) >= _CERTAIN and length(line.text) >= _LEAST:
            note = f"the witness also reads: {line.text}"
            flags.append(Flag(kind="unmatched", start=after, end=after, note=note))
    return flags
