"""Measures of wording: BLEU, accuracy on significant words, and words that the page does not have."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from functools import cache
from typing import TYPE_CHECKING

from pydantic import Field, computed_field
from rapidfuzz.distance import Levenshtein

from collatio.scoring.spelling import respelled
from collatio.scoring.tally import Tally, ratio
from collatio.text.alignment import align, distance

if TYPE_CHECKING:
    from sacrebleu.metrics.bleu import BLEU

_STOP_SHARE = 0.4  # of running text: a little under what function words take in English
_STOP_COUNT = 150
_MISREAD = 0.4  # of a word's letters; with more edits it is another word
_REACH = 3  # how many words off its place a counterpart may stand


class WordMeasures(Tally):
    bleu_sum: float = Field(0, exclude=True)
    bleu_pages: int = Field(0, exclude=True)
    significant_words: int = 0
    significant_edits: int = 0
    words_read: int = 0
    modernised: int = 0
    fabricated: int = 0
    misread: int = 0
    modernisations: Counter[tuple[str, str]] = Field(Counter(), exclude=True)
    fabrications: Counter[tuple[str, str]] = Field(Counter(), exclude=True)

    @computed_field
    @property
    def bleu(self) -> float | None:
        return ratio(self.bleu_sum, self.bleu_pages)

    @computed_field
    @property
    def significant_word_accuracy(self) -> float | None:
        return ratio(max(0, self.significant_words - self.significant_edits), self.significant_words)

    @computed_field
    @property
    def hallucination_rate(self) -> float | None:
        return ratio(self.modernised + self.fabricated, self.words_read)


def stop_words(golds: Iterable[str]) -> frozenset[str]:
    """The gold's own commonest words, which serve in any language and period."""
    counts = Counter(word for gold in golds for word in gold.split())
    left = _STOP_SHARE * counts.total()
    found = []
    for word, count in counts.most_common(_STOP_COUNT):
        if left <= 0 or count < 3:
            break
        found.append(word)
        left -= count
    return frozenset(found)


def measure_words(
    gold: str, reading: str, stop: Set[str] = frozenset(), dictionary: Set[str] | None = None
) -> WordMeasures:
    """With a dictionary, only its words and numbers can be fabricated; other strings are misread."""
    written, read = gold.split(), reading.split()
    significant = [word for word in written if word not in stop]
    found = WordMeasures(
        bleu_sum=_bleu().sentence_score(reading, [gold]).score / 100 if written else 0,
        bleu_pages=bool(written),
        significant_words=len(significant),
        significant_edits=distance(significant, [word for word in read if word not in stop]),
        words_read=len(read),
    )
    for word, nearby in _unsupported(written, read):
        nearest = min(nearby, key=lambda other: Levenshtein.normalized_distance(other, word), default="")
        number = any(map(str.isdigit, word))
        if source := next((other for other in nearby if not number and respelled(other, word)), None):
            found.modernised += 1
            found.modernisations[source, word] += 1
        elif _is_slip(word, nearest, nearby) or not (dictionary is None or number or word in dictionary):
            found.misread += 1
        else:
            found.fabricated += 1
            found.fabrications[nearest, word] += 1
    return found


def _unsupported(written: list[str], read: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each word read that the gold lacks there, with the gold's unread words at that place."""
    differences = [block for block in align(written, read) if not block.same]
    unread = Counter(word for block in differences for word in written[block.gold])
    for block in differences:
        there, words = written[block.gold], read[block.reading]
        for offset, word in enumerate(words):
            if unread[word] > 0:  # only out of order
                unread[word] -= 1
                continue
            place = offset * len(there) // len(words)
            yield word, there[max(0, place - _REACH) : place + _REACH + 1]


def _is_slip(word: str, nearest: str, nearby: list[str]) -> bool:
    if word.isdigit() and "".join(filter(str.isdigit, nearest)) not in ("", word):
        return False  # a wrong number reads as well as the right one
    joined = "".join(nearby)  # catches words that were split or run together
    return word in joined or Levenshtein.normalized_distance(nearest, word) <= _MISREAD


@cache
def _bleu() -> "BLEU":
    from sacrebleu.metrics.bleu import BLEU

    # "floor" at 0.1 is NLTK's smoothing method 1. Lines of under four words use the orders they have.
    return BLEU(tokenize="none", smooth_method="floor", smooth_value=0.1, effective_order=True)
