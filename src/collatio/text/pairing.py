"""Finding each word of one transcription in another, whatever their order, line breaks and misreadings.

Runs of equal letters are chained into passages, as in comparing genomes. The passages are then grown into
what lies between them, and what is left over is searched again with shorter runs.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import accumulate, groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from collatio.text.alignment import Span, align

_COMMON = 12  # a run of letters that occurs more often tells nothing
_DRIFT = 12  # letters by which the two may slip against each other within a passage
_REACH = 12  # words by which a passage grows at a time
_EDIT = 1.6  # what an edit takes from a passage's length: unrelated texts differ in four letters of five
_WORD = re.compile(r"\S+")


class _Run(NamedTuple):
    start: int
    end: int
    shift: int  # from the words' letters to the other text's


def pair(words: Sequence[str], other: str) -> list[Span | None]:
    """For each word its span in `other`, or None. No spans overlap.

    Both are bare letters. `other` has one space between words, or one line break between lines.
    """
    pairing = _Pairing([word for word in words if word], other)
    seed = 5 if len(other) < 3000 else 7
    for size, jump in ((seed, seed + 4), (4, 7)):
        pairing.chain(size, jump)
        pairing.grow()
    pairing.match_strays()
    pairing.grow(blindly=True)
    spans = iter(pairing.spans)
    return [next(spans) if word else None for word in words]


class _Pairing:
    def __init__(self, words: list[str], other: str) -> None:
        self.words, self.text = words, " ".join(words)
        self.starts = list(accumulate((len(word) + 1 for word in words), initial=0))
        self.lined, self.other = other, other.replace("\n", " ")
        self.spans: list[Span | None] = [None] * len(words)
        self.taken = bytearray(len(other))

    def chain(self, size: int, jump: int) -> None:
        """Lay each passage that has more than `jump` letters in common, the longest first."""
        ours = [(self.starts[first], self.starts[last] - 1) for first, last in self._gaps()]
        theirs = [free.span() for free in re.finditer(b"\0{%d,}" % size, self.taken)]
        for chain in _chains(_runs(self.text, ours, self.other, theirs, size), size, jump):
            piece: list[_Run] = []
            for run in chain:
                if piece and not self._is_free(piece[-1].start, piece[-1].shift, run):
                    self._lay_runs(piece, jump)
                    piece = []
                if self._is_free(run.start, run.shift, run):
                    piece.append(run)
            self._lay_runs(piece, jump)

    def grow(self, blindly: bool = False) -> None:
        """Into the gaps: as far as the letters agree or, `blindly`, to the end of the other's line."""
        for first, last in self._gaps():
            before, after = self._before(first), self._after(last)
            if before is not None and after is not None and self._free_after(before) == after:
                ours, theirs = self.starts[last] - self.starts[first], after - before
                if abs(ours - theirs) <= _DRIFT + 0.3 * min(ours, theirs):
                    self._lay(first, last, before, after)
                    continue
            while first < last and (count := self._reach(first, last, 1, blindly)):
                first += count
            while first < last and (count := self._reach(first, last, -1, blindly)):
                last -= count

    def match_strays(self) -> None:
        """Page numbers, catchwords and the cells of tables, which stand alone in either."""
        free: defaultdict[str, list[Span]] = defaultdict(list)
        for found in _WORD.finditer(self.other):
            if self.taken.find(1, *found.span()) < 0:
                free[found[0]].append(found.span())
        for first, last in self._gaps():
            for at in range(first, last):
                word = self.words[at]
                if free[word] and (last - first <= 2 or len(word) > 4 or word.isdigit()):
                    self._claim(at, *free[word].pop(0))

    def _gaps(self) -> list[Span]:
        runs = groupby(range(len(self.words)), lambda at: self.spans[at] is None)
        return [(ats[0], ats[-1] + 1) for ats in (list(run) for is_gap, run in runs if is_gap)]

    def _before(self, first: int) -> int | None:
        return 0 if first == 0 else span[1] if (span := self.spans[first - 1]) else None

    def _after(self, last: int) -> int | None:
        return len(self.other) if last == len(self.words) else span[0] if (span := self.spans[last]) else None

    def _free_after(self, at: int) -> int:
        return found if (found := self.taken.find(1, at)) >= 0 else len(self.other)

    def _is_free(self, start: int, shift: int, run: _Run) -> bool:
        """But for its ends, where two passages often have a short word in common."""
        return self.taken.find(1, start + shift + 2, max(0, run.end + run.shift - 2)) < 0

    def _reach(self, first: int, last: int, way: int, blindly: bool) -> int:
        """Lay words from one end of a gap, and say how many."""
        if (edge := self._before(first) if way > 0 else self._after(last)) is None:
            return 0
        if way > 0:
            room = self.lined[edge : min(self._free_after(edge), edge + 300)]
            words = self.words[first : min(last, first + _REACH)]
        else:
            room = self.lined[max(self.taken.rfind(1, 0, edge) + 1, edge - 300) : edge][::-1]
            words = [word[::-1] for word in reversed(self.words[max(first, last - _REACH) : last])]
        room = room.partition("\n")[0] if blindly else room.replace("\n", " ")
        ends = [word.end() for word in _WORD.finditer(room)]
        best = (0.0, 0, 0)
        for count in range(1, len(words) + 1 if ends else 0):
            ours = " ".join(words[:count])
            near = bisect_left(ends, len(ours))
            for end in ends[max(0, near - 1) : near + 2]:
                theirs = room[:end].lstrip()
                size = min(len(ours), len(theirs))
                gain = size - (0.7 if blindly else _EDIT) * Levenshtein.distance(ours, theirs)
                best = max(best, (gain, count, end)) if gain > 0 else best
        _, count, end = best
        if count and way > 0:
            self._lay(first, first + count, edge, edge + end)
        elif count:
            self._lay(last - count, last, edge - end, edge)
        return count

    def _lay_runs(self, runs: list[_Run], least: int) -> None:
        if sum(run.end - run.start for run in runs) <= least:
            return
        first, last = bisect_left(self.starts, runs[0].start), bisect_right(self.starts, runs[-1].end + 1) - 1
        if first < last and not any(self.spans[first:last]):
            start, end = self.starts[first], self.starts[last] - 1
            start += next(run for run in runs if run.end > start).shift
            end += next(run for run in reversed(runs) if run.start < end).shift
            self._lay(first, last, start, end)

    def _lay(self, first: int, last: int, start: int, end: int) -> None:
        """Pair these words with that stretch, in order: equal words first, and the rest by their letters."""
        theirs = list(_WORD.finditer(self.other, start, end))
        for same, ours, span in align(self.words[first:last], [word[0] for word in theirs]):
            ats, found = range(first + ours.start, first + ours.stop), theirs[span]
            if same or len(ats) == len(found) == 1:
                for at, word in zip(ats, found, strict=True):
                    self._claim(at, *word.span())
            elif ats and found:
                self._lay_letters(ats, found[0].start(), found[-1].end())
        # A word has all of the other's word that no neighbour has.
        for at in range(first, last):
            if placed := self.spans[at]:
                low, high = placed
                while high < len(self.other) and self.other[high] != " " and not self.taken[high]:
                    high += 1
                while low and self.other[low - 1] != " " and not self.taken[low - 1]:
                    low -= 1
                if (low, high) != placed:
                    self.spans[at], self.taken[low:high] = (low, high), b"\1" * (high - low)

    def _lay_letters(self, ats: range, start: int, end: int) -> None:
        base = self.starts[ats.start]
        ours = self.text[base : self.starts[ats.stop] - 1]
        places = [-1] * len(ours)
        for tag, low, high, there, _ in Levenshtein.opcodes(ours, self.other[start:end]).as_list():
            if tag in ("equal", "replace"):
                places[low:high] = range(start + there, start + there + high - low)
        for at in ats:
            own = places[self.starts[at] - base : self.starts[at + 1] - 1 - base]
            if own := [place for place in own if place >= 0 and self.other[place] != " "]:
                self._claim(at, own[0], own[-1] + 1)

    def _claim(self, at: int, start: int, end: int) -> None:
        if self.taken.find(1, start, end) < 0:
            self.spans[at], self.taken[start:end] = (start, end), b"\1" * (end - start)


def _runs(text: str, ours: list[Span], other: str, theirs: list[Span], size: int) -> list[_Run]:
    """The runs of at least `size` equal letters, within the given spans of either."""
    index: defaultdict[str, list[int]] = defaultdict(list)
    for start, end in theirs:
        for at in range(start, end - size + 1):
            index[other[at : at + size]].append(at)
    runs: list[list[int]] = []
    latest: dict[int, list[int]] = {}
    for start, end in ours:
        for at in range(start, end - size + 1):
            places = index.get(text[at : at + size], ())
            for place in places if len(places) <= _COMMON else ():
                if (run := latest.get(place - at)) and run[1] >= at:
                    run[1] = at + size
                else:
                    latest[place - at] = [at, at + size, place - at]
                    runs.append(latest[place - at])
    return [_Run(*run) for run in runs]


def _chains(runs: list[_Run], size: int, jump: int) -> Iterator[list[_Run]]:
    """The passages on the best way through the text, the longest first. To begin one costs `jump`."""
    scores: list[float] = []
    links: list[tuple[int, bool]] = []  # the run before, and whether it is of the same passage
    bands: defaultdict[int, list[int]] = defaultdict(list)
    open_runs: list[tuple[int, int]] = []
    ended = (0.0, -1)
    for at, (start, end, shift) in enumerate(runs):
        while open_runs and open_runs[0][0] < start + size:
            index = heappop(open_runs)[1]
            ended = max(ended, (scores[index], index))
        best, link = ended[0] - jump, (ended[1], False)
        band = shift // _DRIFT
        for index in (*bands[band - 1][-3:], *bands[band][-4:], *bands[band + 1][-3:]):
            _, before, was = runs[index]
            drift, gap = abs(shift - was), min(start - before, start + shift - before - was)
            score = scores[index] - 0.4 * drift - max(0.04 * gap, -gap)
            if score > best and drift <= _DRIFT and before < end and before + was < end + shift:
                best, link = score, (index, True)
        scores.append(best + end - start)
        links.append(link)
        bands[band].append(at)
        heappush(open_runs, (end, at))
    chains: list[list[_Run]] = []
    at, joined = max(range(len(runs)), key=scores.__getitem__, default=-1), False
    while at >= 0:
        if not joined:
            chains.append([])
        chains[-1].append(runs[at])
        at, joined = links[at]
    for chain in sorted(chains, key=lambda chain: -sum(run.end - run.start for run in chain)):
        yield chain[::-1]
