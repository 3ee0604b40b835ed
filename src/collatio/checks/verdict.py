"""From what a model said to a text that can be kept, with every doubt flagged."""

from dataclasses import dataclass, field

from collatio.checks.chatter import evasion, without_remarks
from collatio.checks.doubts import doubts
from collatio.checks.evidence import Evidence, sure_length
from collatio.checks.folding import length
from collatio.checks.loops import first_loop, without_echoes
from collatio.checks.matching import match
from collatio.checks.mending import fill, in_page_order, mark_gap
from collatio.page import Finish, Flag
from collatio.text.alignment import Span
from collatio.text.profiles import GAP

# Chosen on InkBench's training pages: see docs/guards.md.
_RUN_ON = 1.5  # times the writing seen
_TOO_SHORT = 0.65
_OMITTED = 0.3  # share of the witness's text
_OMITTED_ANYWAY = 500  # characters
_FOREIGN = 0.5  # share missing at which a reply is not of this page
_SLACK = 40  # characters, so that a few words on a nearly empty page decide nothing
_INVENTED = 100  # characters in a row

_ENDINGS: dict[Finish, tuple[str, str]] = {
    "length": ("truncated", "the reply was cut short"),
    "loop": ("loop", "the reply looped"),
    "refused": ("refusal", "the reply was withheld"),
}


@dataclass
class Verdict:
    text: str
    finish: Finish = "stop"
    flags: list[Flag] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    kept: int = 0  # how much of the model's own text can be believed, to rank attempts by
    reason: str = ""  # the server's word for why the reply ended


def ending(finish: Finish, reason: str) -> Flag | None:
    """The flag that any but a normal stop earns."""
    if finish not in _ENDINGS:
        return None
    kind, note = _ENDINGS[finish]
    return Flag(kind=kind, note=f"{note} ({reason})" if reason else note)


def judge(text: str, evidence: Evidence, finish: Finish = "stop", reason: str = "") -> Verdict:
    """`text` is a reply without its markup, and `finish` and `reason` say how the reply ended."""
    text, notes = without_remarks(text, evidence)
    fault, broke_at = ending(finish, reason), len(text)
    if loop := first_loop(text, evidence):
        text, broke_at = _without_loops(text, loop, evidence)
        finish, fault = "loop", ending("loop", "")
    if (once := without_echoes(text, evidence)) != text:
        text, broke_at, finish, fault = once, len(once), "loop", ending("loop", "it read passages twice")
    if cause := evasion(text, evidence):
        text, broke_at, finish, fault = "", 0, "refused", Flag(kind="refusal", note=cause)

    size, amount, matching = length(text), evidence.amount, match(text, evidence)
    missing = sure_length([line for line, at in zip(evidence.lines, matching.places, strict=True) if not at])
    lacks_lines = missing > min(_OMITTED * (amount or 0) + _SLACK, _OMITTED_ANYWAY)
    runs_on = bool(amount and size > _RUN_ON * amount + _SLACK)
    if runs_on and amount and finish in ("stop", "length"):
        fault = Flag(kind="loop", note=f"the reply runs on to {size / amount:.1f} times the writing seen")
        finish = "loop" if finish == "length" else finish
    elif not fault and (cause := _omission(text, amount or 0, lacks_lines)):
        fault = Flag(kind="omission", note=cause)
    kept = min(size, amount or size) - missing
    if not fault:
        return Verdict(text, finish, doubts(text, matching, evidence), notes, kept)

    flags: list[Flag] = []
    # Where a reply of full length and the witness disagree, either may be right, so the reply stays whole
    # unless it has little to do with the page.
    is_short = size <= (amount or 0) - missing / 2
    incomplete = finish != "stop" or is_short or missing > _FOREIGN * (amount or 0)
    if incomplete and evidence.lines:
        invented = [span for span in matching.unclaimed if span[1] - span[0] > min(_INVENTED, len(text) / 2)]
        if invented and (lacks_lines or runs_on):
            text = _without(text, invented)
            matching = match(text, evidence)
            notes.append("took out passages that the witness contradicts")
        if (ordered := in_page_order(text, matching)) != text:
            text, matching = ordered, match(ordered, evidence)
            notes.append("put its lines in the witness's order")
        text, flags = fill(text, matching, evidence)
    elif incomplete and (amount or text):
        text, flags = mark_gap(text, broke_at)
    # It marks where the trouble begins. To mark the sound text too would hide the doubtful words in it.
    fault.start, fault.end = (flags[0].start, flags[0].end) if flags else (len(text), len(text))
    return Verdict(text, finish, [fault, *flags], notes, kept)


def _without(text: str, spans: list[Span]) -> str:
    for start, end in reversed(spans):
        text = f"{text[:start].rstrip()}\n{text[end:].lstrip()}"
    return text.strip()


def _without_loops(text: str, loop: Span, evidence: Evidence) -> tuple[str, int]:
    """What came before the loop, and after it if the model found its way again."""
    head, rest = text[: loop[0]].rstrip(), text[loop[1] :]
    if again := first_loop(rest, evidence):
        rest = rest[: again[0]]
    too_much = evidence.amount and length(head + rest) > _RUN_ON * evidence.amount
    recovered = "" if too_much or length(rest) < _SLACK else rest.strip()
    return "\n".join(filter(None, (head, recovered))), len(head)


def _omission(text: str, amount: int, lacks_lines: bool) -> str | None:
    if not text:
        return "the reply was empty"
    if (size := length(text)) < _TOO_SHORT * amount - _SLACK / 4:
        return f"the reply has {size / amount:.0%} of the writing seen"
    if 3 * (text.count(GAP) + text.lower().count("[illegible")) >= len(text.split()):
        return "the model left much of the page unread"
    return "the reply lacks lines that the witness reads" if lacks_lines else None
