"""The tables of a scoring of translations."""

from collections.abc import Iterator

from collatio.reports.tables import UNDEFINED, Table, origin, p_value, percent, typicality
from collatio.scoring.statistics import Interval
from collatio.scoring.translations import RANKING, Line, TranslationScores
from collatio.text.wording import plural

_NAMES = {
    "bleu": "BLEU",
    "chrf": "chrF",
    "semantic": "Similarity",
    "bertscore": "BERTScore",
    "comet": "COMET",
}


def figure(measure: str, value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:.{2 if measure in ('bleu', 'chrf') else 4}f}"


def _range(measure: str, interval: Interval | None) -> str:
    return " to ".join(figure(measure, end) for end in interval) if interval else UNDEFINED


def summary(scores: TranslationScores) -> str:
    arena = scores.arena
    return (
        f"{plural(arena.whole.pages, 'segment')}, ranked by mean chrF in the Fair Arena: "
        f"the {arena.shared.pages:,} that every system answered.{origin(scores.gold)}"
    )


def leaderboards(scores: TranslationScores) -> Iterator[Table]:
    further = [name for name in scores.signatures if name not in ("bleu", "chrf")]
    yield Table(
        "Fair Arena",
        "Higher is better. chrF and BLEU are the corpus's; the other figures are means over segments.",
        [
            "System",
            "Mean chrF",
            "95% interval",
            "chrF",
            "BLEU",
            *(_NAMES[name] for name in further),
            "Unanswered",
        ],
        [
            [
                f"{s.rank}. {s.name}",
                figure(RANKING, s.arena.means[RANKING]),
                _range(RANKING, s.interval),
                figure("chrf", s.arena.chrf),
                figure("bleu", s.arena.bleu),
                *(figure(name, s.arena.means[name]) for name in further),
                percent(s.refusal_rate),
            ]
            for s in scores.systems
        ],
    )


def details(scores: TranslationScores) -> Iterator[Table]:
    """Only the tables that have something to say."""
    return (
        table for make in (_tests, _whole, _diagnoses, _signatures) for table in make(scores) if table.rows
    )


def _tests(scores: TranslationScores) -> Iterator[Table]:
    best = scores.systems[0].name
    yield Table(
        f"Against {best}",
        "Paired tests on the arena's segments. Where the interval holds 0, they do not settle the order.",
        ["System", "Mean", "Behind", "95% interval", "Bootstrap p", "t-test p"],
        [
            [
                pair.worse,
                _NAMES[name],
                figure(name, test.difference),
                _range(name, test.interval),
                *map(p_value, (test.bootstrap_p, test.t_test_p)),
            ]
            for pair in scores.comparisons
            for name, test in pair.measures.items()
            if pair.better == best and name != "bleu"
        ],
    )


def _whole(scores: TranslationScores) -> Iterator[Table]:
    arena = scores.arena
    if 0 < arena.shared.pages < arena.whole.pages:
        yield Table(
            "All segments",
            "The unanswered count as empty.",
            ["System", "Mean chrF", "chrF", "BLEU"],
            [
                [
                    s.name,
                    *(
                        figure("chrf", value)
                        for value in (s.whole.means[RANKING], s.whole.chrf, s.whole.bleu)
                    ),
                ]
                for s in scores.systems
            ],
        )
        yield typicality(arena.whole, arena.shared, arena.representative, "Segments")


def _diagnoses(scores: TranslationScores) -> Iterator[Table]:
    def fitted(line: Line | None) -> list[str]:
        return [f"{line.slope:.1f}", f"{line.r:.2f}"] if line else [UNDEFINED] * 2

    found = [(system.name, system.diagnosis) for system in scores.systems]
    yield Table(
        "Failures",
        "As the guards tell them, without the reference.",
        ["System", "Segments"],
        [[name, ", ".join(f"{n} {fault}" for fault, n in d.faults.items())] for name, d in found if d.faults],
    )
    yield Table(
        "chrF against the OCR's CER",
        "The slope is in points of chrF from a CER of 0 to one of 100%.",
        ["System", "CER", "Slope", "Correlation"],
        [[name, percent(d.ocr_cer), *fitted(d.chrf_by_cer)] for name, d in found if d.ocr_cer is not None],
    )
    yield Table(
        "Overlap with retrieved text",
        "The share of a translation's words that the references held, and chrF against it.",
        ["System", "Overlap", "Slope", "Correlation"],
        [
            [name, percent(d.retrieved_overlap), *fitted(d.chrf_by_overlap)]
            for name, d in found
            if d.retrieved_overlap is not None
        ],
    )
    yield Table(
        "Correction loops",
        "The share of segments whose correction looped, and the points of chrF by which they fall behind.",
        ["System", "Looped", "Behind"],
        [
            [name, percent(d.correction_loop_rate), figure("chrf", d.loop_penalty)]
            for name, d in found
            if d.correction_loop_rate is not None
        ],
    )
    yield Table(
        "Cost",
        "Of the translations, whenever they were paid for.",
        ["System", "US dollars"],
        [[system.name, f"{system.cost:.4f}"] for system in scores.systems if system.cost],
    )


def _signatures(scores: TranslationScores) -> Iterator[Table]:
    rows = [[_NAMES[name], signature] for name, signature in scores.signatures.items()]
    yield Table("Signatures", "To cite with the figures.", ["Measure", "Signature"], rows)
