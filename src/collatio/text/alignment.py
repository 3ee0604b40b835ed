"""Lining up two texts, or two lists of words, in memory that grows only with their length."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

Span = tuple[int, int]

# RapidFuzz tries a band this narrow first and widens it as needed, which is quick for good readings.
_BAND = 31
_NUDGE = 10


class Block(NamedTuple):
    """A stretch in which two sequences agree throughout, or nowhere."""

    same: bool
    gold: slice
    reading: slice


class Match(NamedTuple):
    edits: int
    start: int
    end: int


def distance(gold: Sequence[str], reading: Sequence[str], expected: int = _BAND) -> int:
    """A good guess of the result makes it quicker, and never changes it."""
    return Levenshtein.distance(gold, reading, score_hint=expected)


def substitutions(gold: Sequence[str], reading: Sequence[str]) -> int:
    return sum(
        edit[0] == "replace" for edit in Levenshtein.editops(gold, reading, score_hint=_BAND).as_list()
    )


def align(gold: Sequence[str], reading: Sequence[str]) -> list[Block]:
    blocks = []
    opcodes = Levenshtein.opcodes(gold, reading, score_hint=_BAND).as_list()
    for same, group in groupby(opcodes, key=lambda opcode: opcode[0] == "equal"):
        run = list(group)
        blocks.append(Block(same, slice(run[0][1], run[-1][2]), slice(run[0][3], run[-1][4])))
    return blocks


def locate(passage: str, text: str, within: Iterable[Span] | None = None) -> Match:
    """The span of `text` nearest to `passage` by edits, inside one of the spans `within`."""
    size, stride = len(passage), max(1, len(passage) // 4)
    windows = [
        (start, min(start + size, high), low, high)
        for low, high in ([(0, len(text))] if within is None else within)
        for start in [*range(low, high - size, stride), max(low, high - size)]
    ]
    # A window may sit an eighth off its best place, so the runners-up get a closer look too.
    nearest = process.extract(
        passage, [text[start:end] for start, end, _, _ in windows], scorer=Levenshtein.distance, limit=3
    )
    fitted = [(_fit(passage, text, *windows[index]), windows[index][2:]) for _, _, index in nearest]
    if not fitted:
        return Match(size, 0, 0)
    best, (low, high) = min(fitted)
    # Past a few wrong letters at either end there may be right ones, which no single step would reach.
    nudges = range(-_NUDGE, _NUDGE + 1)
    best = _best(passage, text, [(best.start + nudge, best.end) for nudge in nudges], low, high)
    return _best(passage, text, [(best.start, best.end + nudge) for nudge in nudges], low, high)


def _fit(passage: str, text: str, start: int, end: int, low: int, high: int) -> Match:
    """Move a window and each of its ends, in ever smaller steps, while that improves it."""
    step = max(1, len(passage) // 4)
    while True:
        moves = [(start + a * step, end + b * step) for a in (0, -1, 1) for b in (0, -1, 1)]
        best = _best(passage, text, moves, low, high)
        if (best.start, best.end) == (start, end):
            step //= 2
        if not step:
            return best
        _, start, end = best


def _best(passage: str, text: str, spans: list[Span], low: int, high: int) -> Match:
    """The first of the spans with the fewest edits and, among those, the least length."""
    allowed = ((start, end) for start, end in spans if low <= start <= end <= high)
    matches = (Match(distance(passage, text[start:end]), start, end) for start, end in allowed)
    return min(matches, key=lambda match: (match.edits, match.end - match.start))


def split_like(parts: Sequence[str], text: str) -> list[str]:
    """Cut `text` where the `parts`, another transcription of the same pages, meet."""
    words = list(re.finditer(r"\S+", text))
    blocks = align([word for part in parts for word in part.split()], [word[0] for word in words])
    if not words:
        return [""] * len(parts)
    ends = [block.gold.stop for block in blocks]
    cuts = []
    for boundary in accumulate(len(part.split()) for part in parts[:-1]):
        block = blocks[bisect_left(ends, boundary)]
        word = min(block.reading.start + boundary - block.gold.start, block.reading.stop)
        cuts.append(words[word].start() if word < len(words) else len(text))
    return [text[start:end].strip() for start, end in pairwise([0, *cuts, len(text)])]
