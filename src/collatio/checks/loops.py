"""Telling a loop from a page that really repeats itself."""

import re
from collections.abc import Callable
from statistics import median

from collatio.checks.evidence import Evidence
from collatio.checks.folding import fold, length
from collatio.text.alignment import Span
from collatio.text.failures import find_loop

_EVERY = 80  # characters of a stream between two looks
_TAIL = 13_000  # enough for three of the longest units that `find_loop` knows
_UNSEEN_REPEATS = 1500  # characters of repetition believed where no witness reads them
# By length of run: short ones survive misreading, and long ones do not occur by chance on a full page.
_SEEN = {3: 0.6, 6: 0.2}
_BEYOND = 1.3  # times the writing seen, past which no repetition is believed
_ECHO = 25  # characters; shorter lines recur on any page
_TAG = re.compile(r"^[^<>]*>|<[^<>]*>?")
_LONGEST_LEADER = 250  # characters; no line of a page holds as many dots
_SIGNS = re.compile(r"[^\w\n]{20,}")
_NUMBER = re.compile(r"\d+")
_DIGIT = re.compile(r"\d")


def first_loop(text: str, evidence: Evidence) -> Span | None:
    """The first repetition that the page does not bear out."""
    # Some loops count as they go, but so do ledgers, so these must also outrun the page.
    counting = evidence.amount and len(text) > 2 * evidence.amount
    for shape in (text, _DIGIT.sub("0", text)) if counting else (text,):
        at = 0
        while span := _repetition(shape[at:]):
            start, at = at + span[0], at + span[1]
            if not _is_real(text, start, at, evidence) and (
                shape is text or _outruns(text[:at], evidence, 2)
            ):
                return start, at
    return None


def _repetition(text: str) -> Span | None:
    leaders = (run.span() for run in _SIGNS.finditer(text) if len(run[0]) > _LONGEST_LEADER)
    return min(filter(None, (find_loop(text), next(leaders, None))), default=None)


def without_echoes(text: str, evidence: Evidence) -> str:
    """Some models go back and read a passage again, which is no loop until the third time."""
    if not evidence.amount or not _outruns(text, evidence, _BEYOND):
        return text
    seen, kept = set(), []
    for line in text.split("\n"):
        words = fold(line).text
        if len(words) < _ECHO or words not in seen:
            kept.append(line)
        seen.add(words)
    once = "\n".join(kept)
    return once if _outruns(once, evidence, 1 / _BEYOND) and length(once) < 0.9 * length(text) else text


def _is_real(text: str, start: int, end: int, evidence: Evidence) -> bool:
    repeated = fold(text[start:end]).text
    if not repeated:  # leaders and ditto marks, which the witness does not count: real ones come in rows
        return "\n" in text[start:end].strip() and end - start < _UNSEEN_REPEATS
    if not evidence.lines:
        ended = len(text) - end > _EVERY
        fits = not _outruns(text[:end], evidence, _BEYOND) if evidence.amount else ended
        return fits and (ended or end - start < _UNSEEN_REPEATS)
    return all(_seen(repeated, size, evidence) >= share for size, share in _SEEN.items())


def _seen(repeated: str, size: int, evidence: Evidence) -> float:
    """The witness misreads some letters, so it is asked how often it saw each few of them."""
    grams = {repeated[at : at + size] for at in range(min(len(repeated), 300) - size + 1)} or {repeated}
    return median(evidence.folded.count(gram) / repeated.count(gram) for gram in grams)


def _outruns(text: str, evidence: Evidence, times: float) -> bool:
    return length(text) > times * (evidence.amount or 0)


class LoopWatch:
    """Follows one streaming reply. `plain` takes out its markup, whose tags repeat in any table."""

    def __init__(self, evidence: Evidence, plain: Callable[[str], str]) -> None:
        self._evidence, self._plain = evidence, plain
        self._next = 0

    def __call__(self, reply: str) -> bool:
        """Whether the reply so far has begun to loop."""
        if len(reply) < self._next:
            return False
        self._next = len(reply) + max(_EVERY, len(reply) // 100)
        # Parsing is dear, so it waits for a sign. Numbers would hide one: each block has its own box.
        if not _repetition(_NUMBER.sub("0", tail := reply[-_TAIL:])):
            return False
        # Parsing would hide a loop of bare markup. The rows of a blank form take many tags, though.
        idle = tail[slice(*_repetition(tail) or (0, 0))]
        most = 5 * _UNSEEN_REPEATS if "<" in idle else _UNSEEN_REPEATS if "\n" in idle else _LONGEST_LEADER
        if len(idle) > most and not length(_TAG.sub("", idle)):
            return True
        return bool(first_loop(self._plain(reply), self._evidence))
