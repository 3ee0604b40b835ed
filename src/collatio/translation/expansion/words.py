"""The readings of one written word, likeliest first."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from collatio.translation.expansion import frequencies, rules
from collatio.translation.expansion.dictionary import Dictionary
from collatio.translation.expansion.lists import Listed
from collatio.translation.expansion.spelling import fold, key, plain_e

_UNCOUNTED_TRIED = 8
_WELL_ATTESTED = 5
_KEPT, _WITHIN = 4, 6.0
_REMEMBERED = 200_000
_NASAL = re.compile("[aeiou]~(?![aeiou])")
_CONTRACTS = re.compile("[~'\u0363-\u036f]")


class Choice(NamedTuple):
    score: float
    text: str
    key: str
    known: bool  # it is a counted, listed or dictionary word
    cost: float = 0  # how unusual a reading of the signs it is


class Words:
    def __init__(self, listed: Listed, dictionary: Dictionary | None) -> None:
        self.counted = frequencies.shipped()
        self._rules, self._listed, self._dictionary = rules.shipped(), listed, dictionary
        self._own = {key(full) for meanings in listed.values() for full in meanings}
        self.choices = lru_cache(_REMEMBERED)(self._choices)
        self.plain = lru_cache(_REMEMBERED)(self._plain)

    def is_short_for_something(self, word: str) -> bool:
        return word in self._listed or bool(self._rules.unmarked(word))

    def is_listed(self, word: str) -> bool:
        return word in self._listed

    def is_tabled(self, word: str) -> bool:
        return bool(self._rules.whole(word))

    def usual(self, text: str) -> str | None:
        """How editors spell the word, as far as u and v go."""
        word = self.plain(text).key
        rare = self.counted.count(word) < _WELL_ATTESTED
        by_lemma = self._dictionary.spelling(text) if rare and self._dictionary else None
        return by_lemma or self.counted.usual(word)

    def _plain(self, text: str) -> Choice:
        """The word taken as it stands."""
        return self._scored(0, text, key(text))

    def _choices(self, word: str, capital: bool = False) -> list[Choice]:
        """For a word in canonical form. One that had a `capital` is likely to be a name."""
        if meanings := self._listed.get(word):
            return _best([Choice(math.log(times), full, key(full), True) for full, times in meanings.items()])
        tabled = self._rules.whole(word) or self._rules.unmarked(word)
        choices = self._score(self._rules.by_signs(word))
        choices += [choice for choice in self._score(sorted(self._rules.by_stem(word))) if choice.known]
        if not tabled and _CONTRACTS.search(word) and max(choices).score < self.counted.once + 2:
            found = self._score(self._contractions(word))
            choices += [choice for choice in found if not capital or self.counted.is_name(choice.key)]
        # Where a table knows the word, frequency has only half a say.
        for cost, text in tabled:
            choice = self.plain(text)
            choices.append(choice._replace(score=choice.score / 2 - cost, known=True))
        return _best(choices)

    def _contractions(self, word: str) -> rules.Options:
        """A stroke may also say only that letters are missing, anywhere in the word or at its end."""
        cost, letters = min(self._rules.by_signs(word.replace("~", "").replace("'", "")))
        letters = plain_e(fold(letters))
        found = self.counted.containing(letters, cut_short=False)
        if word.endswith(("~", "'")):
            found += self.counted.containing(letters, cut_short=True)
        elif rules.has_sign(word[-1]):
            found = [full for full in found if full.endswith(letters[-2:])]
        price = cost + 2.5 + 2 * bool(_NASAL.search(word))
        options = [(price + 0.9 * (len(full) - len(letters)), full) for full in found]
        return sorted(option for option in options if option[1] != letters)[:40]

    def _score(self, options: rules.Options) -> list[Choice]:
        """The options come cheapest first. An uncounted one is slow to judge, and seldom has a chance."""
        keys = key("\n".join(text for _, text in options)).split("\n")
        choices, uncounted = [], []
        for (cost, text), word in zip(options, keys, strict=False):
            if self.counted.count(word) or word in self._own:
                choices.append(self._scored(cost, text, word))
            else:
                uncounted.append((cost, text, word))
        best = max((choice.score for choice in choices), default=-math.inf)
        for cost, text, word in uncounted[:_UNCOUNTED_TRIED]:
            if self.counted.once - cost < best - 1:
                break
            choices.append(self._scored(cost, text, word))
            best = max(best, choices[-1].score)
        return choices

    def _scored(self, cost: float, text: str, word: str) -> Choice:
        counted = self.counted
        if times := counted.count(word.rpartition(" ")[2]) + 20 * (word in self._own):
            return Choice(counted.once + math.log(times) - cost, text, word, True, cost)
        if word.endswith("que") and (times := counted.count(word[:-3])) > 3:
            return Choice(counted.once + min(0, math.log(times / 100)) - cost, text, word, True, cost)
        if self._dictionary and self._dictionary.has(text):
            return Choice(max(counted.once - 2, counted.guess(word)) - cost, text, word, True, cost)
        return Choice(counted.guess(word) - cost, text, word, False, cost)


def _best(choices: list[Choice]) -> list[Choice]:
    distinct: dict[str, Choice] = {}
    for choice in sorted(choices, key=lambda choice: -choice.score):
        distinct.setdefault(choice.key, choice)
    first = next(iter(distinct.values()))
    return [
        choice._replace(text=unicodedata.normalize("NFC", choice.text))
        for choice in list(distinct.values())[:_KEPT]
        if choice.score > first.score - _WITHIN
    ]
