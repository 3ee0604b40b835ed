"""Telling, without gold, that a reading failed: for scoring and for checks at run time."""

import re
import zlib
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from collatio.page import Finish
from collatio.text.alignment import Span

Label = Literal["no-output", "refusal", "loop", "runaway", "over-reading", "clean"]

_PROBE = 48  # characters looked up to find the length of a repeated unit
_LONGEST_UNIT = 4000
_LOOP_LENGTH = 300
_LEADER_LENGTH = 1000  # dots and rules without a letter are real up to here
_RUNAWAY_COMPRESSION = 4.0
_LENGTH_SLACK = 40  # characters, so that a short line is not over-read by a few words

_UNABLE = re.compile(
    r"\b(?:i(?:'m| am) (?:sorry|unable|not able)|i (?:can'?t|cannot|can not|apologi[sz]e)|as an ai"
    r"|i can (?:\w+ ){0,4}transcri\w+[^.]{0,40}, but|(?:nothing|no text) to transcribe"
    r"|no (?:legible |readable |visible )?text (?:is |was )?(?:visible|found|detected|in)"
    r"|je ne (?:peux|suis) pas|ich kann [^.]{0,60}nicht|no puedo|non posso)|لا (?:يمكنني|أستطيع)"
)
_TASK = re.compile(
    r"transcri|transkri|trascri|\bimage[n]?\b|immagine|\bbild\b|الصورة|\bocr\b|language model"
    r"|(?:assist|help|comply) with (?:that|this)(?: request)?\W*$"
)


@dataclass(frozen=True, slots=True)
class Signals:
    words: int
    compression_ratio: float  # prose gives about 2
    lexical_repetition: float  # 1 - distinct words / words
    top_trigram_share: float


@dataclass(frozen=True, slots=True)
class Diagnosis:
    label: Label
    signals: Signals


def diagnose(text: str, expected_length: int | None = None, finish: Finish = "stop") -> Diagnosis:
    """Label a reading. `expected_length` is in characters, with white space collapsed."""
    words = text.split()
    text = " ".join(words)
    signals = _signals(text, words)
    expected = float("inf") if expected_length is None else expected_length
    label: Label = "clean"
    if finish == "refused" or is_refusal(text):
        label = "refusal"
    elif not text:
        label = "no-output"
    elif finish == "loop" or find_loop(text):
        label = "loop"
    elif len(text) >= 3 * expected + _LENGTH_SLACK or (
        # A register compresses well too, so a length that fits the page clears it.
        signals.compression_ratio >= _RUNAWAY_COMPRESSION and len(text) > 1.2 * (expected_length or 0)
    ):
        label = "runaway"
    elif len(text) > 1.5 * expected + _LENGTH_SLACK:
        label = "over-reading"
    return Diagnosis(label, signals)


def is_refusal(text: str) -> bool:
    """Whether a model declines the task. A letter that opens "I am sorry" does not name the task."""
    opening = text[:400].lower().replace("’", "'")
    return len(text) < 1500 and bool(_UNABLE.search(opening[:200]) and _TASK.search(opening))


def find_loop(text: str) -> Span | None:
    """The first stretch that only repeats what came just before it, for longer than a real page does."""
    at = _PROBE
    while at + _PROBE <= len(text):
        earlier = text.rfind(text[at : at + _PROBE], max(0, at - _LONGEST_UNIT), at + _PROBE - 1)
        if earlier >= 0:
            unit = at - earlier
            start = at - Postfix.similarity(text[:earlier], text[:at])
            end = at + Prefix.similarity(text[earlier:], text[at:])
            worded = any(map(str.isalnum, text[earlier:at]))
            if end - start >= max(_LOOP_LENGTH if worded else _LEADER_LENGTH, 3 * unit):
                return start, end
        at += 2 * _PROBE
    return None


def _signals(text: str, words: list[str]) -> Signals:
    if not words:
        return Signals(0, 0.0, 0.0, 0.0)
    trigrams = Counter(zip(words, words[1:], words[2:], strict=False))
    commonest = max(trigrams.values(), default=0)
    return Signals(
        words=len(words),
        compression_ratio=len(text) / len(zlib.compress(_one_byte_each(text))),
        lexical_repetition=1 - len(set(words)) / len(words),
        top_trigram_share=commonest / max(1, len(words) - 2),
    )


def _one_byte_each(text: str) -> bytes:
    """UTF-8 spends two or three bytes on most scripts' letters, which would make them look repetitive."""
    if text.isascii():
        return text.encode()
    points = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    # Latin-1 keeps its bytes, and any other alphabet's block falls in the upper half.
    return np.where(points < 256, points, points % 128 + 128).astype(np.uint8).tobytes()
