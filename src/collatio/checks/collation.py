"""Merging several readings of a page, with their agreement and the ink as judges.

The reading that should have the fewest errors is the base, and gives the order and the line breaks. Others
are paired with it word by word, which cuts the page into places where each has its own candidate.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby

import numpy as np

from collatio.checks.comparison import Ink
from collatio.checks.examination import Examination
from collatio.checks.marking import LONGEST, check
from collatio.checks.weighing import fitted
from collatio.page import Reading
from collatio.reader.strip import Array
from collatio.text.letters import bare
from collatio.text.pairing import pair

_ABSENT = 0.5  # doubt, above which words that only one reading has are left out
_PRESENT = 0.3  # and below which words that the base lacks are put in
_FITTING = 0.35  # share of a word's letters that the witness may read otherwise
_LONE_WITNESS = 0.65  # the confidence that the witness needs for a line that nobody else has
_LEAST_ADDED = 20  # letters of such a line


class Voice:
    """One reading, and how far each of its words can be believed."""

    def __init__(self, reading: Reading, ink: Ink) -> None:
        self.reading, self.name = reading, reading.engine
        self.is_witness = reading.text == ink.witness.text and reading.key == ink.witness.key
        self.found = found = Examination(reading.text, ink, reading.flags)
        self.letters = [bare(word) for word in found.words]
        found.filled |= self.is_witness
        error = reading.expected_cer if self.is_witness else found.expected_cer
        # With nothing to go by, a model that ended properly is believed before a witness that cannot read.
        self.error = 0.2 + 0.3 * (reading.finish != "stop") if error is None else error
        self.error += 0.05 * found.is_alarmed
        # The witness errs most in the order of lines, which no word of it shows.
        self.error += self.is_witness * (1 if not found.is_read or reading.flags else 0.5)

    def text(self, words: Sequence[int]) -> str:
        return self.found.text[self.found.offsets[words[0]][0] : self.found.offsets[words[-1]][1]]

    def stands_apart(self, at: int, other: "Voice", words: range) -> bool:
        """Whether the ink has this word in one place, and the other's similar words in another."""
        own, theirs = self.found, other.found
        if own.misfit[at] > _FITTING or theirs.misfit[words.start : words.stop].max() > _FITTING:
            return False
        return bool((theirs.claimed[own.touched[at].start : own.touched[at].stop] < 0).all())

    def begins_line(self, at: int) -> bool:
        """In this reading, or on the page."""
        found, span = self.found, self.found.spans[at]
        if not at or (span and found.ink.sheet.letters[span[0] - 1] == "\n"):
            return True
        return "\n" in found.text[found.offsets[at - 1][1] : found.offsets[at][0]]


@dataclass
class Place:
    """Words of the base, and what each of the other readings has for them."""

    words: dict[Voice, list[int]]
    added: dict[Voice, list[int]] = field(default_factory=dict)  # after them, where the base has nothing

    def candidates(self) -> list[list[Voice]]:
        """The voices that agree, the best first. To join a word that was broken is not to disagree."""
        agreeing: defaultdict[str, list[Voice]] = defaultdict(list)
        for voice, words in self.words.items():
            agreeing["".join(voice.letters[at] for at in words)].append(voice)
        return list(agreeing.values())

    def merits(self, voices: list[Voice]) -> Array:
        """What speaks for the candidate of these voices; the weights are fitted."""
        # Those that read the words themselves, and did not have them from the witness.
        own = [voice for voice in voices if not voice.found.filled[self.words[voice]].all()]
        best = (own or voices)[0]
        found, words = best.found, self.words[best]
        doubt = np.clip([voice.found.doubt[self.words[voice]].max() for voice in own or voices], 1e-3, 0.999)
        trust = float(np.mean(np.log(1 / doubt - 1)))
        fit = -np.log1p(found.costs[words].sum()) * found.is_read
        quality = [-np.log(min(voice.error, 1) + 0.01) for voice in own] or [0]
        alone, hardness = not own, np.log((found.ink.witness.expected_cer or 0) + 0.01)
        return np.array(
            [
                *(trust * (not alone), trust * alone, alone, len(own) < len(voices), fit, fit * alone),
                *(max(quality), sum(quality) - max(quality), len(own), best is next(iter(self.words))),
                *(alone * hardness, np.log1p(found.sizes[words].sum())),
            ]
        )


class Collation:
    def __init__(self, readings: Sequence[Reading], witness: Reading) -> None:
        ink = Ink(witness)
        self.voices = sorted((Voice(reading, ink) for reading in readings), key=lambda voice: voice.error)
        self.base, *others = self.voices
        count = len(self.base.letters)
        starts = list(accumulate((len(word) + 1 for word in self.base.letters), initial=0))
        reaches: dict[Voice, list[range | None]] = {}
        joined = np.zeros(count, bool)  # with the word before
        for voice in others:
            reaches[voice] = [
                span and range(bisect_right(starts, span[0]) - 1, bisect_right(starts, span[1] - 1))
                for span in pair(voice.letters, " ".join(self.base.letters))
            ]
            for at, reach in enumerate(reaches[voice]):
                if reach and voice.stands_apart(at, self.base, reach):
                    reaches[voice][at] = None
            for reach in filter(None, reaches[voice]):
                joined[reach.start + 1 : reach.stop] = True
        homes = np.cumsum(~joined)  # the first place holds only what comes before the base's first word
        self.places = [Place({})]
        self.places += [Place({self.base: list(run)}) for _, run in groupby(range(count), homes.__getitem__)]
        for voice in others:
            self._enter(voice, [homes[reach.start] if reach else None for reach in reaches[voice]])

    def _enter(self, voice: Voice, homes: list[int | None]) -> None:
        latest = self.places[0]
        for home, group in groupby(range(len(homes)), homes.__getitem__):
            if home is None:
                latest.added.setdefault(voice, list(group))
            else:
                latest = self.places[home]
                latest.words.setdefault(voice, list(group))

    def merged(self) -> Reading:
        text, sources, moves = self._written()

        def moved(at: int) -> int:
            old, new = moves[bisect_right(moves, at, key=lambda move: move[0]) - 1]
            return min(len(text), new + at - old)

        flags = [
            flag.model_copy(update={"start": moved(flag.start), "end": moved(flag.end)})
            for flag in self.base.reading.flags
        ]
        witness = self.base.found.ink.witness
        merged = check(Reading(text=text, finish=self.base.reading.finish, flags=flags), witness)
        lettered = (word for line in merged.lines for word in line.words if bare(word.text))
        for word, (voice, variants) in zip(lettered, sources, strict=False):
            word.source, word.variants = voice.name, word.variants | variants
        if sources and merged.expected_cer is not None:  # the ink cannot fault the witness's own words
            own = sum(voice.is_witness for voice, _ in sources) / len(sources)
            merged.expected_cer = round(min(1, merged.expected_cer + own * (witness.expected_cer or 0)), 4)
        return merged

    def _written(self) -> tuple[str, list[tuple[Voice, dict[str, str]]], list[tuple[int, int]]]:
        """The text; the source and variants of each word with letters; and where the base's offsets went."""
        base, old, text, done = self.base, self.base.found, "", 0
        sources, moves, claimed = [], [(0, 0)], old.claimed >= 0
        for place in self.places:
            if words := place.words.get(base):
                start, end = old.offsets[words[0]][0], old.offsets[words[-1]][1]
                text, done = _continued(text, old.text[done:start]), end
                moves.append((start, len(text)))
                if winner := self._winner(place):
                    chosen, is_broken = winner.text(place.words[winner]), "\n" in old.text[start:end]
                    # The base's line breaks hold, whichever words are taken.
                    if winner is not base and not (is_broken and "\n" in chosen):
                        chosen = " ".join(chosen.split()) + "\n" * is_broken
                    text += chosen
                    sources += [(winner, self._variants(place, chosen))] * len(place.words[winner])
            moves.append((done, len(text)))
            for voice, words in self._additions(place, claimed):
                gap = "\n" if voice.begins_line(words[0]) else " "
                text = _continued(text, gap) + voice.text(words) + "\n" * (not place.words)
                sources += [(voice, {base.name: ""})] * len(words)
        return _continued(text, old.text[done:]).rstrip(), sources, moves

    def _winner(self, place: Place) -> Voice | None:
        found, words = self.base.found, place.words[self.base]
        if len(place.words) == 1 and not found.placed[words].any():
            return None if self._is_invented(words) else self.base
        candidates = place.candidates()
        if len(candidates) == 1:
            return self.base
        if not found.is_read:  # the ink has no say, so the most voices win, and then the best
            return max(candidates, key=lambda voices: sum(not voice.is_witness for voice in voices))[0]
        voices = max(candidates, key=lambda voices: float(place.merits(voices) @ fitted()["votes"]))
        return voices[0]

    def _is_invented(self, words: list[int]) -> bool:
        """The witness overlooks lines, so words go only if a sound reading lacks them, or the base ran on."""
        found = self.base.found
        if not found.is_read or found.doubt[words].min() <= _ABSENT:
            return False
        if any(flag.kind == "loop" for flag in found.flags):
            return True
        others = (voice for voice in self.voices if voice is not self.base and not voice.is_witness)
        return bool(found.legible[words].all()) and any(not voice.found.is_alarmed for voice in others)

    def _variants(self, place: Place, chosen: str) -> dict[str, str]:
        read = {voice.name: "" for voice in self.voices}
        read |= {voice.name: " ".join(voice.text(words).split()) for voice, words in place.words.items()}
        return {name: text for name, text in read.items() if text != " ".join(chosen.split())}

    def _additions(self, place: Place, claimed: Array) -> list[tuple[Voice, list[int]]]:
        """What the base lacks, if the ink has it. `claimed` marks the witness's words that are in already."""
        added = []
        for voice, run in place.added.items():
            found = voice.found
            if not (new := [word for word in run if not claimed[found.touched[word]].any()]):
                continue
            words = list(range(new[0], new[-1] + 1))
            touched = [at for word in words for at in found.touched[word]]
            doubt = np.average(found.doubt[words], weights=found.sizes[words])
            if found.filled[words].all():
                is_there = doubt < 1 - _LONE_WITNESS and found.sizes[words].sum() >= _LEAST_ADDED
            else:
                is_there = doubt < _PRESENT
            if is_there and touched and claimed[touched].mean() < 0.3:
                claimed[touched] = True
                added.append((voice, words))
        return added


def collate(readings: Sequence[Reading], witness: Reading) -> Reading:
    """One checked reading from several of a page. Each word has its `source` and its `variants`.

    `witness` is the built-in reader's. It judges, and has a vote only if it is among the readings too.
    """
    sound = [reading for reading in readings if len(reading.text) <= LONGEST]
    return Collation(sound, witness).merged() if sound else check(readings[0], witness)


def _continued(text: str, gap: str) -> str:
    """Where a word was left out between two gaps, one of them goes, and never a line break for a space."""
    if text[-1:].strip() or not gap[:1].isspace():
        return text + gap
    return text.rstrip(" ") + gap if text.endswith(" ") else text + gap[1:]
