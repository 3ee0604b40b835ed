"""What the ink says of a text: a verdict on each word, the lines that it lacks, and its likely error."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

import numpy as np

from collatio.checks.comparison import Comparison, Ink
from collatio.checks.evidence import can_read
from collatio.checks.modernising import is_modernised
from collatio.checks.weighing import doubt_of, fitted
from collatio.page import Check, Flag
from collatio.reader.strip import Array
from collatio.text.alignment import distance

_LEGIBLE = 0.65  # the witness's confidence in a line that it needs to object to a word there
_BARELY_LEGIBLE, _GRAVE = 0.5, 0.6  # or this confidence, for a word that is so likely to be wrong
_HARD, _MOST_DOUBTED = 0.15, 0.12  # the witness's expected CER, and a share of the words
_FITS = 3  # nats by which a supported word may fall short of the witness's own
_BORNE_OUT = 0.35  # share of letters in agreement, below which an unsure witness has not read the page
_MATCHED = 0.75  # share of the witness's letters that the text has
_UNLIKE = 0.55  # share of a word's letters
_SURE_LETTERS = 2.5  # in a line, weighted by the witness's confidence, for its absence to count
_MISSED_PART = 12  # and in a part of one
_ALARMS = ("loop", "truncated", "refusal", "omission", "gap")


class Examination(Comparison):
    """`flags` are those that the guards gave the text."""

    def __init__(self, text: str, ink: Ink, flags: Sequence[Flag] = ()) -> None:
        super().__init__(text, ink)
        self.flags = flags
        starts = np.array([start for start, _ in self.offsets], int)
        self.filled = np.zeros(len(starts), bool)  # the witness cannot vouch for its own words
        for flag in flags:
            self.filled |= (flag.kind == "filled") & (flag.start <= starts) & (starts < flag.end)

    @cached_property
    def doubt(self) -> Array:
        """The chance that each word is wrong."""
        doubt = doubt_of(self.features()) if self.words else np.zeros(0)
        return np.where(self.filled & self.placed, 1 - self.word_sureness, doubt)

    @cached_property
    def is_read(self) -> bool:
        """Whether the witness read enough of the page to speak at all."""
        if self._is_foreign:
            return False
        agreed = np.sum(self.sizes * (1 - self.misfit))
        return can_read(self.ink.witness) or agreed > _BORNE_OUT * max(1, min(self.sizes.sum(), self._amount))

    @cached_property
    def legible(self) -> Array:
        """The words that the witness may object to."""
        # A witness that is unsure of a page has missed lines too, unless the text and it agree on the rest.
        has_all = can_read(self.ink.witness) or self.ink.sizes @ ~self._lacking >= _MATCHED * self._amount
        is_clear = self.line_sureness >= np.where(self.doubt > _GRAVE, _BARELY_LEGIBLE, _LEGIBLE)
        # Where a hard hand and the text part at every turn, the witness is heard only on the worst words.
        if (self.ink.witness.expected_cer or 0) > _HARD and is_clear.any():
            most = np.quantile(self.doubt[self.placed], 1 - _MOST_DOUBTED, method="lower")
            is_clear &= (self.doubt < fitted()["threshold"]) | (self.doubt >= most)
        is_absent = has_all | (self.doubt > _GRAVE) | (self.hemmed_in >= _LEGIBLE)
        return np.where(self.placed, is_clear, is_absent) & self.known & self.is_read

    @cached_property
    def verdicts(self) -> list[Check]:
        may_speak = self.legible & ~self.filled
        objects = may_speak & (self.doubt >= fitted()["threshold"])
        fits = self.placed & self.known & ~self.filled & self.is_read
        fits &= (self.costs - self.own_costs < _FITS) & (self.doubt < fitted()["threshold"])

        def verdict(at: int) -> Check:
            if objects[at]:
                return "modernised" if is_modernised(self.words[at], self.reads(at)) else "unsupported"
            if self.expanded[at]:
                return "modernised"
            return "supported" if fits[at] else "unchecked"

        return list(map(verdict, range(len(self.words))))

    @cached_property
    def _lacking(self) -> Array:
        """The witness's words for which the text has nothing, or nothing like them."""
        lacking = np.ones(len(self.claimed), bool)
        for at in np.flatnonzero(self.placed):
            own, size = self.touched[at], max(self.sizes[at], len(self.seen[at]))
            is_alike = self.edits[at] <= _UNLIKE * size
            lacking[own.start : own.stop] &= ~(
                is_alike | (self.ink.word_sureness[own.start : own.stop] < 0.5)
            )
        return lacking

    @cached_property
    def omitted(self) -> list[list[int]]:
        """Runs of the witness's words that are surely on the page, and not in the text."""
        ink, rows, runs = self.ink, self.ink.sheet.rows, list[list[int]]()
        for row, line in groupby(range(len(rows)) if self.is_read else (), rows.__getitem__):
            words = list(line)
            lacking = [at for at in words if self._lacking[at]]
            if ink.line_sureness[row] < _LEGIBLE or not lacking:
                continue
            # One wrong word is no omission, though it is alone on its line.
            is_replaced = len(words) == 1 and self.claimed[words[0]] >= 0
            if 2 * ink.sizes[lacking].sum() > ink.sizes[words].sum() and not is_replaced:
                parts, least = [list(range(lacking[0], lacking[-1] + 1))], _SURE_LETTERS
            else:
                groups = groupby(words, lambda at: self.claimed[at] < 0)
                parts, least = [list(run) for is_free, run in groups if is_free], _MISSED_PART
            for run in (run for run in parts if self._sure_letters(run) >= least):
                runs.append(runs.pop() + run if runs and runs[-1][-1] + 1 == run[0] else run)
        return runs

    def _sure_letters(self, words: list[int]) -> float:
        return float(self.ink.sizes[words] @ np.sqrt(self.ink.word_sureness[words]))

    @property
    def _is_foreign(self) -> bool:
        """Whether the text is in a script that the witness does not know, however sure it is of the page."""
        return bool(self.sizes @ self.known < self.sizes.sum() / 2)

    @property
    def _amount(self) -> int:
        return int(self.ink.sizes.sum())

    def signs_of_error(self) -> Array:
        """Shares of the page's characters, each of which is wrong at its own fitted rate."""
        ink, sizes, doubt, placed = self.ink, self.sizes + 1, self.doubt, self.placed
        lacking = (self.claimed < 0) * (ink.sizes + 1)
        omitted = sum(ink.sizes[run].sum() + len(run) for run in self.omitted)
        length = max(1, sizes @ np.where(placed, 1, 1 - doubt) + omitted)
        order = [own[0] for own in self.touched if own]
        misplaced = distance(order, sorted(order)) / max(1, len(order))  # type: ignore[arg-type]
        unsure, alarmed = ink.witness.expected_cer or 0, self.is_alarmed
        counts = [
            sizes @ self.filled,
            doubt @ (sizes * placed),
            doubt @ (self.edits * placed),
            doubt**2 @ (self.edits * placed),
            doubt @ (sizes * ~placed),
            doubt**2 @ (sizes * ~placed),
            sizes @ ~placed,
            omitted,
            lacking @ ink.word_sureness,
            lacking.sum(),
            self.text.count("-\n"),
        ]
        shares = [misplaced, misplaced * alarmed, alarmed, unsure, unsure**2, unsure * alarmed]
        return np.minimum(2, [*np.divide(counts, length), *shares])

    @property
    def is_alarmed(self) -> bool:
        return any(flag.kind in _ALARMS for flag in self.flags)

    @cached_property
    def expected_cer(self) -> float | None:
        """None where the witness has nothing to go by."""
        if not self._amount or self._is_foreign:
            return None
        return round(min(1, float(self.signs_of_error() @ fitted()["rates"])), 4)
