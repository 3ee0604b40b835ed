"""The Latin study's Fair Arena: the pages that every system answered, and whether they are typical."""

import string
from collections.abc import Mapping, Sequence

import numpy as np
import regex
from pydantic import BaseModel

from collatio.scoring.rates import Errors
from collatio.scoring.tally import ratio

_TOLERANCE = 0.15  # the study accepted a subset whose mean CER was 12% lower
_PLAIN = (string.ascii_letters + string.digits + string.whitespace).encode()
_SIGN = regex.compile(r"[^\p{L}\p{N}\s]")  # the study's stand-in for abbreviations


class Sample(BaseModel):
    pages: int
    cer: float | None  # weighted by length, over all systems' answers
    cer_deviation: float | None
    line_length: float | None
    abbreviation_density: float | None


class Entrant(BaseModel):
    name: str
    refusal_rate: float  # pages refused, failed or left empty
    pooled: Errors


class Arena(BaseModel):
    systems: list[Entrant]
    whole: Sample
    shared: Sample
    representative: bool


Answers = Mapping[str, Sequence[Errors | None]]


def fair_arena(golds: Sequence[str], answers: Answers, readings: Answers | None = None) -> Arena:
    """`answers` has each system's errors page by page, and None where it gave no answer.

    `readings` has the errors that tell how hard the pages are, if those are known of the unanswered too.
    """
    pages = range(len(golds))
    common = [page for page in pages if all(errors[page] for errors in answers.values())]
    counts = np.array([_count(gold) for gold in golds]).reshape(-1, 4)

    def sample(chosen: Sequence[int]) -> Sample:
        given = [one for errors in (readings or answers).values() for page in chosen if (one := errors[page])]
        lines, line_characters, signs, characters = counts[list(chosen)].sum(axis=0).tolist()
        mean, deviation = _weighted_cer([errors for errors in given if errors.characters])
        return Sample(
            pages=len(chosen),
            cer=mean,
            cer_deviation=deviation,
            line_length=ratio(line_characters, lines),
            abbreviation_density=ratio(signs, characters),
        )

    whole = sample(pages)
    shared = whole if len(common) == len(pages) else sample(common)
    pairs = [
        (getattr(whole, name), getattr(shared, name))
        for name in ("cer", "line_length", "abbreviation_density")
    ]
    return Arena(
        systems=[
            Entrant(
                name=name,
                refusal_rate=sum(one is None for one in errors) / len(golds),
                pooled=Errors.total(one for page in common if (one := errors[page])),
            )
            for name, errors in answers.items()
        ],
        whole=whole,
        shared=shared,
        representative=bool(common)
        and all(abs((a or 0) - (b or 0)) <= _TOLERANCE * (a or 0) for a, b in pairs),
    )


def _count(gold: str) -> tuple[int, int, int, int]:
    lines = [stripped for line in gold.split("\n") if (stripped := line.strip())]
    unusual = gold.encode().translate(None, _PLAIN).decode()  # spares the slow pattern most of the text
    return len(lines), sum(map(len, lines)), len(_SIGN.findall(unusual)), len(gold)


def _weighted_cer(pages: list[Errors]) -> tuple[float | None, float | None]:
    if not pages:
        return None, None
    edits, lengths = np.array([(page.character_edits, page.characters) for page in pages]).T
    mean = edits.sum() / lengths.sum()
    return float(mean), float(np.sqrt(np.average((edits / lengths - mean) ** 2, weights=lengths)))
