"""A text laid over the witness's ink: for each word, all that speaks for and against it."""

from collections import Counter
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from collatio.checks.modernising import abridged, is_abbreviated
from collatio.page import Reading
from collatio.reader.forced import Frames, is_known, strangeness
from collatio.reader.strip import Array
from collatio.text.alignment import Span
from collatio.text.letters import bare
from collatio.text.pairing import pair
from collatio.text.placing import WORD, Sheet

_CLEARLY = 4  # nats by which an abbreviation must fit the ink better than the whole word
_HABIT = 4  # expansions, after which a text is taken to expand where the witness saw no sign too


class Ink:
    """The witness's reading of a page, ready to have texts laid over it."""

    def __init__(self, witness: Reading) -> None:
        self.witness, self.sheet = witness, Sheet(witness.lines)
        self.frames = Frames.of(witness.ink, self.sheet.words)
        # A witness that states no confidence, such as a checked file, is believed.
        self.line_sureness = np.array([_sure(line.confidence) for line in witness.lines])
        self.word_sureness = np.array([_sure(word.confidence) for word in self.sheet.words])
        self.sizes = np.array([end - start for start, end in self.sheet.spans], float)


class Comparison:
    """Its lists and arrays run over those words of the text that have letters."""

    def __init__(self, text: str, ink: Ink) -> None:
        self.text, self.ink, sheet = text, ink, ink.sheet
        found = [word for word in WORD.finditer(text) if bare(word[0])]
        self.words, self.offsets = [word[0] for word in found], [word.span() for word in found]
        self.letters = [bare(word) for word in self.words]
        self.spans = pair(self.letters, sheet.letters)
        self.touched = [sheet.touched(span) if span else range(0) for span in self.spans]
        self.seen = ["".join(sheet.letters[slice(*span)].split()) if span else "" for span in self.spans]
        self.sizes = np.array([len(letters) for letters in self.letters], float)
        self.placed = np.array([span is not None for span in self.spans], bool)
        self.known = np.array([is_known(letters) for letters in self.letters], bool)
        self.costs = ink.frames.costs(self.letters, [span or (0, 0) for span in self.spans])
        self.expanded = np.zeros(len(found), bool)
        if self._abridge(anywhere=False) >= max(_HABIT, 0.04 * len(found)):
            self._abridge(anywhere=True)
        self.edits = np.array(list(map(Levenshtein.distance, self.letters, self.seen)), float)
        self.differing = np.flatnonzero(self.placed & (self.edits > 0)).tolist()
        self.own_costs = np.where(self.placed, self.costs, 0)
        self.own_costs[self.differing] = self._costs({at: self.seen[at] for at in self.differing})

    def reads(self, at: int) -> str:
        """What the witness has in a word's place, as it writes it."""
        return " ".join(self.ink.sheet.words[index].text for index in self.touched[at])

    def _costs(self, words: dict[int, str]) -> Array:
        return self.ink.frames.costs(list(words.values()), [self.spans[at] or (0, 0) for at in words])

    def _abridge(self, anywhere: bool) -> int:
        """Judge an expanded abbreviation by those of its letters that are on the page."""
        short = {}
        for at in np.flatnonzero(self.placed & ~self.expanded & (self.costs > _CLEARLY)).tolist():
            is_marked = (anywhere or is_abbreviated(self.reads(at))) and not is_abbreviated(self.words[at])
            if letters := abridged(self.letters[at], self.seen[at], is_marked):
                short[at] = letters
        for (at, letters), cost in zip(short.items(), self._costs(short), strict=True):
            if cost < self.costs[at] - _CLEARLY:
                self.letters[at], self.costs[at], self.expanded[at] = letters, cost, True
        return int(self.expanded.sum())

    @cached_property
    def claimed(self) -> Array:
        """For each of the witness's words, the word of the text that stands for it, or -1."""
        claimed = np.full(len(self.ink.sheet.words), -1)
        for at, touched in enumerate(self.touched):
            claimed[touched.start : touched.stop] = at
        return claimed

    @cached_property
    def misfit(self) -> Array:
        """The share of each word's letters that the witness reads otherwise."""
        return np.minimum(1, self.edits / self.sizes)

    @cached_property
    def line_sureness(self) -> Array:
        rows = self.ink.sheet.rows
        return np.array([self.ink.line_sureness[rows[own[0]]] if own else 0 for own in self.touched])

    @cached_property
    def word_sureness(self) -> Array:
        return np.array(
            [min(self.ink.word_sureness[own.start : own.stop], default=0) for own in self.touched]
        )

    @property
    def hemmed_in(self) -> Array:
        """For words without a place amid a line that has no room for them, how well that line reads."""
        return self._room[:, 2] * self._room[:, -1]

    def features(self) -> Array:
        """A row for each word, for the network that weighs them."""
        ink, placed, sizes = self.ink, self.placed, self.sizes
        excess = np.where(placed, self.costs - self.own_costs, 0)
        costs = np.where(placed, self.costs, 0)
        sureness = self.word_sureness
        surprise = np.minimum(costs / sizes, 5)
        lost, misfit = 1 - placed, self.misfit * placed
        page: list[Any] = [
            np.average(misfit, weights=sizes * placed + 1e-9),
            np.average(lost, weights=sizes),
            np.average(costs > 8, weights=sureness**4 + 1e-9),
            np.mean(self.claimed < 0) if len(self.claimed) else 1,
            ink.witness.expected_cer or 0,
            np.log(len(sizes)),
        ]
        own: list[Any] = [
            *(placed, self.edits == 0, np.log1p(costs), np.minimum(costs, 40), surprise),
            *(np.log1p(self.own_costs), np.arcsinh(excess), np.minimum(self.edits * placed, 6), misfit),
            *(np.log(sizes), np.arcsinh([len(seen) for seen in self.seen] - sizes) * placed),
            *(sureness, np.log(1.01 - sureness), self.line_sureness, np.log(1.01 - self.line_sureness)),
            [word[0].isdigit() for word in self.letters],
            [not word.islower() and word != word.upper() for word in self.words],
        ]
        around = [_shifted(each, by) for each in (misfit, lost, surprise) for by in (-1, 1)]
        around += [_nearby(each, reach) for each in (misfit, lost, sureness) for reach in (3, 12)]
        columns = [*own, *around, *self._bounds().T, *self._room.T, *self._wording().T]
        return np.column_stack([*columns, np.tile(page, (len(sizes), 1))]).astype(np.float32)

    def _bounds(self) -> Array:
        """Whether a word begins and ends where the witness's do, and at the ends of a line."""
        letters, rows = f"{self.ink.sheet.letters}\n", np.zeros((len(self.spans), 6))
        for at, span in enumerate(self.spans):
            if span:
                before, after, within = letters[span[0] - 1], letters[span[1]], letters[slice(*span)]
                rows[at] = (
                    before > " ",
                    after > " ",
                    before == "\n",
                    after == "\n",
                    " " in within,
                    "\n" in within,
                )
        return rows

    @cached_property
    def _room(self) -> Array:
        """For words without a place: how many letters they have, and what room their neighbours leave."""
        letters, rows = self.ink.sheet.letters, np.zeros((len(self.spans), 8))
        for is_placed, group in groupby(range(len(self.spans)), self.placed.__getitem__):
            run = list(group)
            if not is_placed:
                before = self.spans[run[0] - 1] if run[0] else None
                after = self.spans[run[-1] + 1] if run[-1] + 1 < len(self.spans) else None
                between = letters[before[1] : after[0]] if before and after else ""
                rows[run] = (
                    np.log(self.sizes[run].sum()),
                    not (before and after),
                    between == " ",
                    between == "\n",
                    np.log1p(len(between)),
                    *self._paper(run[0] - 1, run[-1] + 1),
                )
        return rows

    def _paper(self, before: int, after: int) -> tuple[float, float, float]:
        """How far apart two words stand, across and down, in heights of a line; and how well they read."""
        ends = [
            self.touched[at][end] for at, end in ((before, -1), (after, 0)) if 0 <= at < len(self.touched)
        ]
        sureness = min((self.ink.line_sureness[self.ink.sheet.rows[at]] for at in ends), default=0)
        boxes = [box for at in ends if (box := self.ink.sheet.words[at].box)]
        if len(boxes) < 2:
            return 0, 0, sureness
        one, other = boxes
        height = max(1, one[3] - one[1] + other[3] - other[1]) / 2
        across = max(0, other[0] - one[2], one[0] - other[2])
        return np.log1p(across / height), np.log1p(abs(other[3] - one[3]) / height), sureness

    def _wording(self) -> Array:
        """Where the two differ: which is more like a word, and which the page has elsewhere."""
        rows = np.zeros((len(self.spans), 6))
        ours, theirs = Counter(self.letters), Counter(self.ink.sheet.letters.split())
        for at in self.differing:
            word, seen = strangeness(self.words[at]), strangeness(self.reads(at))
            rows[at] = (
                word / (1 + self.sizes[at]),
                seen / (1 + len(self.seen[at])),
                np.arcsinh((word - seen) / 4),
                theirs[self.letters[at]] > 0,
                ours[self.seen[at]] > 0,
                is_abbreviated(self.reads(at)),
            )
        return rows

    def all_spans(self) -> list[Span | None]:
        """For every word of the text, those without letters too."""
        spans = iter(self.spans)
        return [next(spans) if bare(word) else None for word in self.text.split()]


def _sure(confidence: float | None) -> float:
    return 0.98 if confidence is None else confidence


def _shifted(values: Array, by: int) -> Array:
    return np.pad(values, 1)[1 + by : len(values) + 1 + by]


def _nearby(values: Array, reach: int) -> Array:
    """The mean of each word's neighbours."""
    window = np.ones(2 * reach + 1)
    window[reach] = 0
    total, count = (np.convolve(each, window)[reach:-reach] for each in (values, np.ones(len(values))))
    return total / np.maximum(count, 1)
