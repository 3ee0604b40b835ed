"""A character n-gram model, and a search that lets it choose among the letters that the ink allows."""

import math
from bisect import bisect_left
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from collatio.reader.strip import Array

ORDER = 6
BITS = 8  # of a character, in a key that holds a whole n-gram
UNIT = 0.1  # costs are stored as whole multiples of this many nats

_CONTEXT = (1 << BITS * (ORDER - 1)) - 1
_WEIGHT = 0.65  # of spelling against ink; chosen, like the bonus, on the validation pages
_BONUS = 1.7  # for each character, or the search would favour leaving letters out
_LEAST_CHANCE = 0.005  # a letter that the ink makes less likely than this is never written
_BEAMS, _BEHIND = 12, 6.0
_INTO_CAPITALS = 2.0  # nats, for the second capital of a word
_AS_IT_STANDS = 0.3  # the weight of what was counted in capitals, such as Roman numerals

Trail = tuple[int, int, "Trail"] | None  # from this frame on, this class; and what came before


def as_counted(text: str) -> str:
    """Most of the text to count has no long s, and would turn one on the page into f."""
    return text.replace("ſ", "s")


class Spelling:
    """Back-off n-grams under sorted keys. Characters that it lacks, such as vowel marks, cost nothing."""

    def __init__(self, path: Path, alphabet: str) -> None:
        with np.load(path) as table:
            self._keys, self._costs, self._backoffs = (
                table[name].data for name in ("keys", "costs", "backoffs")
            )
            known = "".join(map(chr, table["alphabet"]))
        self._codes = [0, *(known.find(character) + 1 for character in as_counted(alphabet))]
        self._space = known.index(" ") + 1
        # Tables from a code to that of its small letter, and to its case: A, a or neither.
        small = (known.find(character.lower()) + 1 or code for code, character in enumerate(known, 1))
        cases = "".join("A" if c.isupper() else "a" if c.islower() else " " for c in known)
        self._small, self._cases = bytes([0, *small]).ljust(256), f" {cases}".encode().ljust(256)
        self.cost = lru_cache(200_000)(self._cost)
        self._counted = lru_cache(100_000)(self._backed_off)

    def _cost(self, key: int) -> float:
        """Of the key's last character after the others."""
        codes, cost = key.to_bytes(ORDER), self._backed_off(key)
        cases = codes.translate(self._cases)
        if b"AA" not in cases or cases.endswith(b"a"):
            return cost
        # Few words are ever counted in capitals, so they may also be spelt as in small letters, or as names.
        small = codes.translate(self._small)
        name = bytes(codes[at] if cases[at - 1 : at] == b" " else small[at] for at in range(ORDER))
        other = min(self._counted(int.from_bytes(each)) for each in (small, name))
        other += _INTO_CAPITALS * (cases.count(b"AA") == 1 and cases.endswith(b" AA"))
        return -math.log(_AS_IT_STANDS * math.exp(-cost) + (1 - _AS_IT_STANDS) * math.exp(-other))

    def _backed_off(self, key: int) -> float:
        if (found := self._find(key)) is not None:
            return UNIT * self._costs[found]
        if key >> BITS == 0:
            return 12
        context = self._find(key >> BITS)
        shorter = key & (1 << (key.bit_length() - 1) // BITS * BITS) - 1
        return self._counted(shorter) + (0 if context is None else UNIT * self._backoffs[context])

    def _find(self, key: int) -> int | None:
        at = bisect_left(self._keys, key)
        return at if at < len(self._keys) and self._keys[at] == key else None

    def best_path(self, chances: Array) -> Array:
        """For each frame its class, on the path that best satisfies both ink and spelling."""
        frames, classes = np.nonzero(chances > np.minimum(_LEAST_CHANCE, 0.5 * chances.max(1, keepdims=True)))
        choices: list[list[tuple[int, float]]] = [[] for _ in chances]
        scores = np.log(chances[frames, classes])
        best_first = np.argsort(-scores)
        for frame, index, score in zip(
            *(each[best_first].tolist() for each in (frames, classes, scores)), strict=True
        ):
            choices[frame].append((index, score))

        beams: dict[tuple[int, int], tuple[float, Trail]] = {(self._space, 0): (0, None)}
        settled = None
        for frame, options in enumerate(choices):
            previous, settled = settled, options[0][0] if len(options) == 1 else None
            if settled is None or settled != previous:
                beams = self._extended(beams, frame, options)
        trail = max(beams.values(), key=lambda beam: beam[0])[1]
        path, end = np.zeros(len(chances), int), len(chances)
        while trail:
            start, index, trail = trail
            path[start:end], end = index, start
        return path

    def _extended(
        self, beams: dict[tuple[int, int], tuple[float, Trail]], frame: int, options: list[tuple[int, float]]
    ) -> dict[tuple[int, int], tuple[float, Trail]]:
        """Beams are keyed by their last characters and their last frame's class."""
        grown: dict[tuple[int, int], tuple[float, Trail]] = {}
        contested = len(beams) > 1 or len(options) > 1
        floor = -np.inf
        for (context, last), (score, trail) in beams.items():
            for index, ink in options:
                total, after = score + ink, context
                if total + _BONUS < floor:
                    break
                if index != last and (code := self._codes[index]):
                    key = context << BITS | code
                    after = key & _CONTEXT
                    if contested:
                        total += _BONUS - _WEIGHT * self.cost(key)
                if total - _BEHIND > floor:
                    floor = total - _BEHIND
                rival = grown.get((after, index))
                if rival is None or total > rival[0]:
                    grown[after, index] = total, trail if index == last else (frame, index, trail)
        if len(grown) == 1:
            return grown
        kept = sorted(grown.items(), key=lambda beam: -beam[1][0])[:_BEAMS]
        return {state: beam for state, beam in kept if beam[0] >= floor}


@cache
def spelling(path: Path, alphabet: str) -> Spelling:
    return Spelling(path, alphabet)
