"""Mending misreadings with a byte-level sequence model, such as ByT5, a line at a time."""

import textwrap
import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

from collatio.errors import EngineError
from collatio.llm import hub
from collatio.text.letters import bare
from collatio.translation import ink
from collatio.translation.guards import loops
from collatio.translation.passages import Piece
from collatio.workspace.record import clean

Slip = Literal["loop", "strayed"]

LONGEST_LINE = 200  # characters
# Such a model learns from readings with up to this CER, so a greater change is no correction.
_MOST_CHANGED = 0.4
_BATCH = 16


class Mended(NamedTuple):
    read: str
    text: str
    slip: Slip | None  # why `text` is not to be trusted

    @property
    def trusted(self) -> str:
        return self.read if self.slip or not self.text else self.text


def load(name: str, **options: object) -> tuple[Any, Any]:
    """The tokeniser and the model."""
    with hub.loading(name) as (transformers, place):
        tokeniser = transformers.AutoTokenizer.from_pretrained(place, trust_remote_code=False)
        return tokeniser, hub.model(transformers.AutoModelForSeq2SeqLM, place, **options)


def generate(tokeniser: Any, model: Any, lines: Sequence[str]) -> list[tuple[str, bool]]:
    """Each line as the model would have it, and whether the model came to an end by itself."""
    results = []
    for at in range(0, len(lines), _BATCH):
        inputs = tokeniser(list(lines[at : at + _BATCH]), return_tensors="pt", padding=True).to(model.device)
        room = 2 * inputs["input_ids"].shape[1] + 8
        for tokens in model.generate(**inputs, max_new_tokens=room, do_sample=False, num_beams=1).tolist():
            # ByT5 has more outputs than its tokeniser has bytes and marks.
            text = tokeniser.decode(
                [each for each in tokens if each < len(tokeniser)], skip_special_tokens=True
            )
            results.append((" ".join(clean(text).split()), tokeniser.eos_token_id in tokens[1:]))
    return results


class Corrector:
    def __init__(self, name: str) -> None:
        hub.require(name)
        self.name, self.key = name, hub.identity(name)
        self._lock = threading.Lock()
        self._mend = lru_cache(maxsize=4096)(self._run)

    @cached_property
    def loaded(self) -> tuple[Any, Any]:
        return load(self.name)

    def mend(self, piece: Piece) -> list[Mended]:
        with self._lock:
            lines = self._mend(piece.text)
        verdicts = ink.strays(piece, [line.read for line in lines], [line.trusted for line in lines])
        return [
            line._replace(slip="strayed") if strays and line.trusted != line.read else line
            for line, strays in zip(lines, verdicts, strict=True)
        ]

    def _run(self, text: str) -> list[Mended]:
        lines = [
            part for line in text.split("\n") for part in textwrap.wrap(" ".join(line.split()), LONGEST_LINE)
        ]
        try:
            results = generate(*self.loaded, lines)
        except RuntimeError as error:  # as when memory runs out
            raise EngineError(f"{self.name} failed ({error})") from error
        return [
            Mended(line, mended, slip_of(line, mended, ended))
            for line, (mended, ended) in zip(lines, results, strict=True)
        ]


def slip_of(read: str, mended: str, ended: bool = True) -> Slip | None:
    if not ended or (loops(mended) and not loops(read)):
        return "loop"
    before, after = ("".join(map(bare, text.split())) for text in (read, mended))
    return "strayed" if Levenshtein.distance(before, after) > max(1, _MOST_CHANGED * len(before)) else None
