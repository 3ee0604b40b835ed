"""How common Latin words are, alone and side by side. Scores are natural logarithms."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from collatio.translation.expansion.spelling import fold, key, plain_e

FILE = Path(__file__).with_name("frequencies.npz")
LETTERS = 27  # a to z, and anything else
LEAST_PAIR = 4  # rarer pairs are not kept
_LEAST_SHORTENED = 8  # scribes do not cut rare words short
_UNSEEN = math.log(0.05)


def runs(word: str) -> Iterator[int]:
    """A number for each letter with the three before it, and for the word's end."""
    run = 0
    for code in word.encode("ascii", "replace") + b" ":
        run = run % LETTERS**3 * LETTERS + (code - 96 if 96 < code < 123 else 0)
        yield run


class Frequencies:
    """Words are looked up by their `spelling.key`."""

    def __init__(self) -> None:
        with np.load(FILE) as file:
            listed = file["words"].tobytes().decode()
            self.counts: list[int] = file["counts"].tolist()
            self._pairs = memoryview(file["pair_steps"].cumsum())
            self._pair_counts = memoryview(file["pair_counts"])
            self._names = file["names"].tobytes()
            self._letters = file["letters"].tobytes()
        self.spellings = listed.split("\n")
        self._numbers = dict(zip(key(listed).split("\n"), range(len(self.counts)), strict=True))
        self._total = sum(self.counts)
        self.once = -math.log(self._total)  # the score of a word that was met once

    def count(self, word: str) -> int:
        return 0 if (at := self._numbers.get(word)) is None else self.counts[at]

    def usual(self, word: str) -> str | None:
        return None if (at := self._numbers.get(word)) is None else self.spellings[at]

    def is_name(self, word: str) -> bool:
        return (at := self._numbers.get(word)) is not None and bool(self._names[at])

    def guess(self, word: str) -> float:
        """The score of a word that was not counted, by how Latin its letters look."""
        return min(_UNSEEN - sum(self._letters[run] for run in runs(word)) / 10, self.once - 1)

    def affinity(self, first: str, second: str) -> float:
        """How much more often than by chance the second word follows the first."""
        one, other = self._numbers.get(first), self._numbers.get(second)
        if one is None or other is None:
            return 0
        expected = self.counts[one] * self.counts[other] / self._total
        pair = one * len(self.counts) + other
        at = bisect_left(self._pairs, pair)
        kept = at < len(self._pairs) and self._pairs[at] == pair
        seen = self._pair_counts[at] if kept else min(expected, LEAST_PAIR / 2)
        return math.log((seen + 0.5) / (expected + 0.5))

    def containing(self, letters: str, *, cut_short: bool) -> list[str]:
        """Common words that have these letters in order, begin with the first, and end with the last.

        If the word was `cut_short`, they are the words that begin with all the letters.
        """
        letters = plain_e(fold(letters))
        if len(letters) < 2 or not (letters.isascii() and letters.isalpha()):
            return []
        if cut_short:
            return re.findall(f"\n({letters}.+)", self._shelves.get(letters[:2], ""))
        inner = "".join(f"[^{letter}\n]*+{letter}" for letter in letters[1:-1])
        return re.findall(f"\n(.{inner}.+)", self._shelves.get(f"{letters[0]}-{letters[-1]}", ""))

    @cached_property
    def _shelves(self) -> dict[str, str]:
        common = (
            word for word, times in zip(self.spellings, self.counts, strict=True) if times >= _LEAST_SHORTENED
        )
        shelves = defaultdict(list)
        for word in plain_e(fold(" ".join(common))).split():
            shelves[word[:2]].append(word)
            shelves[f"{word[0]}-{word[-1]}"].append(word)
        return {label: "\n" + "\n".join(words) for label, words in shelves.items()}


@cache
def shipped() -> Frequencies:
    return Frequencies()
