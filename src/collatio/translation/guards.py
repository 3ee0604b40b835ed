"""Telling, without a reference, that a reply is no translation."""

import re
from collections.abc import Sequence
from typing import Literal

import regex
from rapidfuzz import fuzz, process

from collatio.page import Finish
from collatio.text.failures import find_loop, is_refusal
from collatio.text.profiles import PROFILES
from collatio.translation.references import Reference

Fault = Literal["refusal", "empty", "loop", "truncated", "malformed", "echo", "copied", "runaway", "omission"]

CAUSES: dict[Fault, str] = {
    "refusal": "the model declined",
    "empty": "the model gave no text",
    "loop": "the reply repeats itself",
    "truncated": "the reply was cut short",
    "malformed": "the reply could not be read",
    "echo": "the reply repeats the original",
    "copied": "the reply repeats the references or instructions",
    "runaway": "the reply is far longer than the original",
    "omission": "the reply is far shorter than the original",
}

# How like a word of the original a word must be, and the share of letters in such words, names apart.
_ECHO, _DISTANT_ECHO = (85, 0.8), (70, 0.6)
_COPY = 0.7  # of its runs of words
_RUN = 4
_SAME_PASSAGE = 60  # of 100: a parallel text this near may rightly be followed
_SLACK = 200  # bytes, which tell length better than characters do across scripts

_ROMANCE = ("ca", "es", "fr", "gl", "it", "oc", "pt", "ro")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_REPEAT = re.compile(r"(.{1,40}?)\1{5,}", re.DOTALL)
_OUR_TASK = re.compile(r"transla|tradu|übersetz|ترجم", re.IGNORECASE)
_ANY_TASK = re.compile(rf"{_OUR_TASK.pattern}|transcri|\bocr\b|language model|assist with", re.IGNORECASE)
_fold = PROFILES["medieval"].normalise


def fault_of(
    translation: str,
    finish: Finish,
    originals: Sequence[str],
    references: Sequence[Reference] = (),
    instructions: str = "",
    languages: tuple[str | None, str] = ("la", "en"),
) -> Fault | None:
    """`originals` are the passage as read, then any other texts of it. `languages` are from and into."""
    if finish == "refused" or declines(translation):
        return "refusal"
    if finish == "loop" or (loops(translation) and not loops(originals[0])):
        return "loop"
    if finish != "stop":
        return "truncated"
    if not translation.strip():
        return "empty"
    # A model that echoes also mends the spelling, but between kindred languages a near word may be right.
    is_distant = languages[0] == "la" and languages[1].partition("-")[0] not in _ROMANCE
    likeness, share = _DISTANT_ECHO if is_distant else _ECHO
    if languages[0] != languages[1] and echo(translation, originals, likeness) >= share:
        return "echo"
    folded = [_fold(original) for original in originals if original]
    foreign = [
        reference.shown
        for reference in references
        if reference.kind == "dictionary"
        or all(fuzz.partial_ratio(_fold(reference.source), each) < _SAME_PASSAGE for each in folded)
    ]
    if overlap(translation, [*foreign, instructions], _RUN) >= _COPY:
        return "copied"
    written, given = len(translation.encode()), len(originals[0].encode())
    return "runaway" if written > 4 * given + _SLACK else "omission" if given > 4 * written + _SLACK else None


def declines(text: str, in_prose: bool = False) -> bool:
    """A letter may itself say "I cannot help with that", so a reply in good form must name the task."""
    return is_refusal(_OUR_TASK.sub("transcri", text)) and bool(in_prose or _ANY_TASK.search(text[:400]))


def loops(text: str) -> bool:
    """A line's loop is over long before a page's would be noticed."""
    repeats = (found for found in _REPEAT.finditer(text) if len(found[0]) >= 24)
    return bool(find_loop(text)) or any(_WORD.search(found[1]) for found in repeats)


def echo(translation: str, originals: Sequence[str], likeness: int) -> float:
    """The share of the translation's letters in words that are this like one of the original's, of 100."""
    known = set(_fold(" ".join(originals)).split())
    words = [_fold(word) for word in _WORD.findall(translation) if len(word) > 2 and not word.istitle()]
    echoed = [
        word
        for word in words
        if word in known or process.extractOne(word, known, scorer=fuzz.ratio, score_cutoff=likeness)
    ]
    return sum(map(len, echoed)) / sum(map(len, words)) if len(echoed) > 1 else 0


def overlap(translation: str, texts: Sequence[str], run: int = 1) -> float:
    """The share of the translation's runs of words that are found in `texts`."""

    def runs(text: str) -> list[tuple[str, ...]]:
        words = _fold(text).split()
        return [tuple(words[at : at + run]) for at in range(len(words) - run + 1)]

    own, others = runs(translation), {each for text in texts for each in runs(text)}
    return sum(each in others for each in own) / len(own) if own else 0
