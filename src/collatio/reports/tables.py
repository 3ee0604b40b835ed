"""The tables of a scoring run, worded once for the terminal and the HTML report."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from collatio.scoring import Provenance, Scores
from collatio.scoring.arena import Sample
from collatio.scoring.results import Example, SystemScore
from collatio.scoring.statistics import Interval
from collatio.text.failures import Label
from collatio.text.wording import plural

UNDEFINED = "n/a"

_EXAMPLES = 6


@dataclass
class Table:
    title: str
    note: str
    headings: list[str]
    rows: list[list[str]]
    prose: bool = False  # its cells are words rather than figures


def percent(rate: float | None) -> str:
    return UNDEFINED if rate is None else f"{100 * rate:.{2 if 0 < rate < 0.001 else 1}f}%"


def _number(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.2f}"


def _range(interval: Interval | None) -> str:
    return UNDEFINED if interval is None else f"{100 * interval[0]:.1f} to {100 * interval[1]:.1f}"


def p_value(value: float | None) -> str:
    return UNDEFINED if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"


def leaderboards(scores: Scores) -> Iterator[Table]:
    for profile, description in scores.profiles.items():
        rows = []
        for system in scores.systems:
            summary = system.profiles[profile]
            rates = (summary.pooled.wer, summary.mean.cer, summary.median.cer)
            interval = _range(summary.cer_interval)
            rows.append(
                [f"{system.rank}. {system.name}", percent(summary.pooled.cer), interval, *map(percent, rates)]
            )
        headings = ["System", "CER", "95% interval", "WER", "Mean CER", "Median CER"]
        yield Table(f"Profile {profile}", f"{description[0].upper()}{description[1:]}.", headings, rows)


def details(scores: Scores) -> Iterator[Table]:
    """Only the tables that have something to say."""
    makers = (_comparisons, _failures, _arena, _groups, _costs, _measures, _examples)
    return (table for make in makers for table in make(scores) if table.rows)


def _comparisons(scores: Scores) -> Iterator[Table]:
    best = scores.systems[0].name
    yield Table(
        f"Against {best}",
        f"Points of {scores.profile} CER behind, and the share of its errors that the leader saves. "
        "Where the interval holds 0, the pages do not settle the order.",
        ["System", "Behind", "95% interval", "Saved", "Bootstrap p", "t-test p"],
        [
            [
                c.worse,
                f"{100 * c.difference:.1f}",
                _range(c.interval),
                percent(c.relative_change),
                p_value(c.bootstrap_p),
                p_value(c.t_test_p),
            ]
            for c in scores.comparisons
            if c.better == best
        ],
    )


def _failures(scores: Scores) -> Iterator[Table]:
    def failed(system: SystemScore) -> str:
        labels = [label for label in get_args(Label) if label != "clean" and label in system.labels]
        return ", ".join(f"{system.labels[label]} {label}" for label in labels) or "none"

    yield Table(
        "Failures",
        "A catastrophe is a page with CER over 200%. Length is that of the reading over that of the gold.",
        ["System", "Catastrophes", "Length", "Failed pages"],
        [
            [
                s.name,
                percent(s.profiles[scores.profile].catastrophe_rate),
                _number(s.pooled.length_ratio),
                failed(s),
            ]
            for s in scores.systems
        ],
    )


def _arena(scores: Scores) -> Iterator[Table]:
    arena = scores.arena
    if arena.shared.pages == arena.whole.pages:
        return
    yield Table(
        "Fair Arena",
        f"The {plural(arena.shared.pages, 'page')} that every system answered.",
        ["System", "Unanswered", "CER", "WER"],
        [[s.name, *map(percent, (s.refusal_rate, s.pooled.cer, s.pooled.wer))] for s in arena.systems],
    )
    yield typicality(arena.whole, arena.shared, arena.representative, "Pages")


def typicality(whole: Sample, shared: Sample, representative: bool, units: str) -> Table:
    return Table(
        "Is the arena typical?",
        "It resembles the whole." if representative else "No: it differs from the whole by over 15%.",
        ["Sample", units, "CER", "Deviation", "Line length", "Abbreviation density"],
        [
            [
                name,
                _number(s.pages),
                percent(s.cer),
                percent(s.cer_deviation),
                _number(s.line_length),
                percent(s.abbreviation_density),
            ]
            for name, s in ((f"All {units.lower()}", whole), ("Arena", shared))
        ],
    )


def _groups(scores: Scores) -> Iterator[Table]:
    groups = list(scores.systems[0].groups)
    for start in range(0, len(groups), 5):  # as many as fit side by side
        shown = groups[start : start + 5]
        yield Table(
            "By group",
            f"Pooled {scores.profile} CER.",
            ["System", *(group or "(none)" for group in shown)],
            [[s.name, *(percent(s.groups[group].cer) for group in shown)] for s in scores.systems],
        )


def _costs(scores: Scores) -> Iterator[Table]:
    yield Table(
        "Time and cost",
        "As the workspaces recorded them.",
        ["System", "Seconds a page", "US dollars per 1,000 pages"],
        [
            [s.name, _number(s.seconds_per_page), _number(s.cost_per_page and 1000 * s.cost_per_page)]
            for s in scores.systems
            if (s.seconds_per_page, s.cost_per_page) != (None, None)
        ],
    )


_Columns = Mapping[str, tuple[str, Callable[[Any], str]]]
_MEASURES: dict[str, tuple[str, str, _Columns]] = {
    "located": (
        "Located passages",
        "In the ranking, a passage that was not found counts as read empty.",
        {
            "Located": ("location_rate", percent),
            "CER where located": ("located_cer", percent),
            "Reading left unscored": ("unscored_share", percent),
        },
    ),
    "errors": (
        "Classes of error",
        "In characters. Omission: under half the gold's length. Hallucination: over 1.5 times.",
        {
            name.title(): (name, _number)
            for name in ("substitution", "diacritics", "omission", "hallucination")
        },
    ),
    "words": (
        "Words",
        "Hallucinated words are the modernised and the fabricated, as a share of all words read.",
        {
            "BLEU": ("bleu", _number),
            "Significant words right": ("significant_word_accuracy", percent),
            "Hallucinated": ("hallucination_rate", percent),
            "Modernised": ("modernised", _number),
            "Fabricated": ("fabricated", _number),
        },
    ),
    "chunks": (
        "In any order",
        "Each chunk of the gold is looked for anywhere in the reading.",
        {
            "Coverage": ("coverage", percent),
            "Recovered CER": ("recovered_cer", percent),
            **{name.title(): (name, percent) for name in ("precision", "recall", "f1")},
        },
    ),
    "tables": (
        "Table cells",
        "Headline recall finds a value anywhere; row-aligned recall wants it in its row and column.",
        {
            "Headline": ("headline_recall", percent),
            "Row-aligned": ("row_aligned_recall", percent),
            "Precision": ("precision", percent),
            "Wrong row": ("wrong_row", _number),
            "Wrong column": ("wrong_column", _number),
        },
    ),
    "corrections": (
        "Silent correction",
        "The words in which the corrected gold differs from the verbatim one.",
        {
            "Words": ("differences", _number),
            "Kept as written": ("kept", _number),
            "Silently corrected": ("silent_correction_rate", percent),
            "CER against corrected": ("cer_against_corrected", percent),
        },
    ),
}


def _measures(scores: Scores) -> Iterator[Table]:
    for name, (title, note, columns) in _MEASURES.items():
        rows = [
            [system.name, *(show(getattr(tally, field)) for field, show in columns.values())]
            for system in scores.systems
            if (tally := getattr(system.measures, name))
        ]
        yield Table(title, note, ["System", *columns], rows)


def _examples(scores: Scores) -> Iterator[Table]:
    def show(example: Example) -> str:
        gold, read = (text.replace(" ", "␣") or "∅" for text in (example.gold, example.read))
        return f"{gold} → {read} ({example.count})"

    for name in ("confusions", "modernisations", "fabrications"):
        rows = [
            [system.name, *map(show, examples[:_EXAMPLES])]
            for system in scores.systems
            if (examples := getattr(system, name))
        ]
        yield Table(f"Commonest {name}", "Gold → reading (times).", ["System", "Examples"], rows, prose=True)


def origin(gold: Provenance) -> str:
    known = {"made by": gold.made_by, "made from": gold.source, "begun as output of": gold.started_from}
    told = ", ".join(f"{words} {value}" for words, value in known.items() if value)
    return f" Gold {told}." * bool(told)


def summary(scores: Scores) -> str:
    pages, resampling = plural(len(scores.study.gold), "page"), scores.resampling
    return (
        f"{pages}, ranked by pooled {scores.profile} CER."
        + (
            f" Intervals: {resampling.draws:,} draws of {plural(resampling.units, resampling.unit)}."
            * (resampling.units > 1)
        )
        + origin(scores.gold)
    )
