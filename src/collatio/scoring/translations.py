"""Scoring translations: BLEU and chrF as sacreBLEU gives them, in the Fair Arena, with paired tests."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, SkipValidation

from collatio.scoring import statistics
from collatio.scoring.arena import Sample, fair_arena
from collatio.scoring.evaluation import listed
from collatio.scoring.rates import Errors
from collatio.scoring.statistics import Floats, Interval
from collatio.scoring.study import GoldPage, Provenance
from collatio.scoring.tally import ratio

RANKING = "chrf"


@dataclass
class Segment:
    """A line, sentence or page. Its gold is the reference translation."""

    gold: GoldPage
    original: str = ""


@dataclass
class Answer:
    text: str = ""
    refused: bool = False  # or failed; its text then counts as empty
    faults: Sequence[str] = ()
    reading: Errors | None = None  # of the OCR that it was made from
    overlap: float | None = None  # the share of its words that were in the retrieved text
    correction_looped: bool | None = None
    cost: float | None = None

    @property
    def scored(self) -> str:
        return "" if self.refused else " ".join(self.text.split())


class Meter(NamedTuple):
    """A measure that takes a model."""

    signature: str
    score: Callable[
        [Sequence[str], Sequence[str], Sequence[str]], Sequence[float]
    ]  # originals, references, texts


@dataclass
class Trial:
    segments: list[Segment]
    systems: dict[str, list[Answer]]
    language: str = "en"
    meters: Mapping[str, Meter] = field(default_factory=dict)
    seed: int = 0
    provenance: Provenance = field(default_factory=Provenance)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


class Figures(BaseModel):
    """BLEU and chrF run from 0 to 100."""

    bleu: float  # of the corpus
    chrf: float
    means: dict[str, float]  # of the segments' own figures


class Line(BaseModel):
    """A straight line fitted to segments' chrF."""

    slope: float
    intercept: float
    r: float


class Diagnosis(BaseModel):
    faults: dict[str, int]
    ocr_cer: float | None
    chrf_by_cer: Line | None
    retrieved_overlap: float | None
    chrf_by_overlap: Line | None
    correction_loop_rate: float | None
    loop_penalty: float | None  # points of chrF, against the segments whose correction did not loop


class SegmentScore(BaseModel):
    id: str
    answered: bool
    scores: dict[str, float]
    faults: list[str]
    ocr_cer: float | None
    overlap: float | None


class TranslationScore(BaseModel):
    name: str
    rank: int = 0
    refusal_rate: float
    arena: Figures
    interval: Interval | None  # of the mean chrF in the arena
    whole: Figures  # on all segments, the unanswered as empty
    diagnosis: Diagnosis
    cost: float | None
    segments: list[SegmentScore]


class Test(BaseModel):
    difference: float
    interval: Interval | None
    bootstrap_p: float | None
    t: float | None
    t_test_p: float | None


class PairedTests(BaseModel):
    better: str
    worse: str
    measures: dict[str, Test]


class SharedSegments(BaseModel):
    whole: Sample
    shared: Sample
    representative: bool


class TranslationScores(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    signatures: dict[str, str]
    gold: Provenance
    systems: list[TranslationScore]  # best first
    comparisons: list[PairedTests]
    arena: SharedSegments
    warnings: list[str]
    errors: list[str]
    trial: SkipValidation[Trial] = Field(exclude=True, repr=False)  # the texts, for reports


class _Scorer:
    def __init__(self, trial: Trial) -> None:
        from sacrebleu.metrics.bleu import BLEU
        from sacrebleu.metrics.chrf import CHRF

        self._trial, self.measures = trial, ["bleu", "chrf", *trial.meters]
        self.originals = [segment.original or segment.gold.reading.text for segment in trial.segments]
        self._references = [" ".join(segment.gold.reading.text.split()) for segment in trial.segments]
        # sacreBLEU's tokenisers for Japanese and Korean need further packages.
        tokens = {"zh": "zh", "ja": "char", "ko": "char"}.get(trial.language.partition("-")[0], "13a")
        self._bleu, self._chrf = BLEU(tokenize=tokens, force=True), CHRF()
        self._segment_bleu = BLEU(tokenize=tokens, effective_order=True)

    def values(self, answers: list[Answer]) -> Floats:
        """By segment and measure. An unanswered segment gets 0."""
        given = [at for at, answer in enumerate(answers) if answer.scored]
        texts = [answer.scored for answer in answers]
        sides = [[side[at] for at in given] for side in (self.originals, self._references, texts)]
        values = np.zeros((len(answers), len(self.measures)))
        for column, metric in enumerate((self._segment_bleu, self._chrf)):
            values[given, column] = [
                metric.sentence_score(texts[at], [self._references[at]]).score for at in given
            ]
        for column, meter in enumerate(self._trial.meters.values() if given else (), 2):
            values[given, column] = meter.score(*sides)
        return values

    def system(self, name: str, values: Floats, shared: list[int], draws: Floats) -> TranslationScore:
        answers = self._trial.systems[name]
        segments = [
            SegmentScore(
                id=segment.gold.name,
                answered=bool(answer.scored),
                scores=dict(zip(self.measures, row.tolist(), strict=True)),
                faults=list(answer.faults),
                ocr_cer=answer.reading and answer.reading.cer,
                overlap=answer.overlap,
            )
            for segment, answer, row in zip(self._trial.segments, answers, values, strict=True)
        ]
        whole, costs = self._figures(answers, values, range(len(answers))), [each.cost for each in answers]
        return TranslationScore(
            name=name,
            refusal_rate=fmean(not segment.answered for segment in segments),
            arena=whole if len(shared) == len(answers) else self._figures(answers, values, shared),
            interval=statistics.interval(draws[:, self.measures.index(RANKING)]),
            whole=whole,
            diagnosis=_diagnose(answers, segments),
            cost=None if None in costs else sum(filter(None, costs)),
            segments=segments,
        )

    def _figures(self, answers: list[Answer], values: Floats, rows: Sequence[int]) -> Figures:
        texts, references = [answers[at].scored for at in rows], [[self._references[at] for at in rows]]
        return Figures(
            bleu=self._bleu.corpus_score(texts, references).score,
            chrf=self._chrf.corpus_score(texts, references).score,
            means=dict(zip(self.measures, values[list(rows)].mean(axis=0).tolist(), strict=True)),
        )

    def signatures(self) -> dict[str, str]:
        """sacreBLEU knows its own only once it has scored."""
        own = {"bleu": f"BLEU|{self._bleu.get_signature()}", "chrf": f"chrF2|{self._chrf.get_signature()}"}
        return own | {name: meter.signature for name, meter in self._trial.meters.items()}


def evaluate_translations(trial: Trial) -> TranslationScores:
    scorer, everything = _Scorer(trial), list(range(len(trial.segments)))
    entrants = {name: answers for name, answers in trial.systems.items() if any(a.scored for a in answers)}
    arena = fair_arena(
        scorer.originals,
        {name: [Errors() if a.scored else None for a in answers] for name, answers in entrants.items()},
        {name: [a.reading for a in answers] for name, answers in entrants.items()},
    )
    shared = [at for at in everything if all(each[at].scored for each in entrants.values())] or everything
    values = np.stack([scorer.values(answers) for answers in trial.systems.values()], axis=1)
    draws = np.empty((0, *values.shape[1:]))
    if len(shared) > 1:
        flat = values[shared].reshape(len(shared), -1)
        draws = statistics.bootstrap(flat, np.ones_like(flat), trial.seed).reshape(-1, *values.shape[1:])
    systems = [
        scorer.system(name, values[:, at], shared, draws[:, at]) for at, name in enumerate(trial.systems)
    ]
    merits = [system.arena.means[RANKING] for system in systems]
    for system, merit in zip(systems, merits, strict=True):
        system.rank = 1 + sum(other > merit for other in merits)

    def compared(a: int, b: int) -> PairedTests:
        tests = map(_test, (values[shared, a] - values[shared, b]).T, (draws[:, a] - draws[:, b]).T)
        measures = dict(zip(scorer.measures, tests, strict=True))
        return PairedTests(better=systems[a].name, worse=systems[b].name, measures=measures)

    order = sorted(range(len(systems)), key=lambda at: -merits[at])
    return TranslationScores(
        signatures=scorer.signatures(),
        gold=trial.provenance,
        systems=[systems[at] for at in order],
        comparisons=[compared(a, b) for a, b in combinations(order, 2)],
        arena=SharedSegments(whole=arena.whole, shared=arena.shared, representative=arena.representative),
        warnings=[*trial.warnings, *_cautions(trial, list(entrants), arena.shared.pages)],
        errors=trial.errors,
        trial=trial,
    )


def _test(by_segment: Floats, by_draw: Floats) -> Test:
    t, p = statistics.paired_t(by_segment)
    return Test(
        difference=float(by_segment.mean()),
        interval=statistics.interval(by_draw),
        bootstrap_p=statistics.bootstrap_p(by_draw),
        t=t,
        t_test_p=p,
    )


def _diagnose(answers: list[Answer], segments: list[SegmentScore]) -> Diagnosis:
    answered = [(a, each.scores[RANKING]) for a, each in zip(answers, segments, strict=True) if each.answered]
    overlaps = [(answer.overlap, chrf) for answer, chrf in answered if answer.overlap is not None]
    rates = [
        (cer, chrf) for answer, chrf in answered if answer.reading and (cer := answer.reading.cer) is not None
    ]
    corrected = [answer.correction_looped for answer in answers if answer.correction_looped is not None]
    looped, sound = ([chrf for a, chrf in answered if a.correction_looped is way] for way in (True, False))
    return Diagnosis(
        faults=dict(Counter(fault for answer in answers for fault in answer.faults).most_common()),
        ocr_cer=Errors.total(answer.reading for answer in answers if answer.reading).cer,
        chrf_by_cer=_line(rates),
        retrieved_overlap=fmean(overlap for overlap, _ in overlaps) if overlaps else None,
        chrf_by_overlap=_line(overlaps),
        correction_loop_rate=ratio(sum(corrected), len(corrected)),
        loop_penalty=fmean(sound) - fmean(looped) if sound and looped else None,
    )


def _line(points: list[tuple[float, float]]) -> Line | None:
    from scipy.stats import linregress

    if len(points) < 3 or np.ptp(points, axis=0).min() < 1e-9:
        return None
    fit = linregress(*zip(*points, strict=True))
    return Line(slope=fit.slope, intercept=fit.intercept, r=fit.rvalue)


def _cautions(trial: Trial, entrants: list[str], shared: int) -> Iterator[str]:
    if silent := [name for name in trial.systems if name not in entrants]:
        yield f"These gave no translation at all, and do not narrow the arena: {listed(silent)}"
    if not shared:
        yield "No segment was answered by every system, so all are scored, the unanswered as empty"
    elif shared < 10:
        yield f"With only {shared} in the arena, intervals and tests are rough"
