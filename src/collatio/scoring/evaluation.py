"""From pages' figures to a ranking of systems."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from statistics import fmean, median

import numpy as np

from collatio.errors import UsageError
from collatio.scoring import statistics
from collatio.scoring.arena import fair_arena
from collatio.scoring.pages import NOTHING, PageScorer
from collatio.scoring.rates import CATASTROPHE, Errors
from collatio.scoring.results import (
    Comparison,
    Example,
    Measures,
    PageScore,
    Rates,
    Resampling,
    Scores,
    Summary,
    SystemScore,
)
from collatio.scoring.statistics import Floats
from collatio.scoring.study import Study, System
from collatio.scoring.tables import MAX_ROWS
from collatio.scoring.tally import ratio

_EXAMPLES = 20
_FEW_UNITS = 10


def evaluate(study: Study) -> Scores:
    """Score every system on every gold page. A page that a system lacks counts as read empty."""
    if not study.gold or not study.systems:
        raise UsageError("scoring needs at least one gold page and one system")
    options, scorer = study.options, PageScorer(study)
    scored = [
        [scorer.score(page, system.readings.get(page.name, NOTHING)) for page in study.gold]
        for system in study.systems
    ]
    resampling, unit_rates, draws = _resample(study, scored)
    systems = [
        _summarise(study, system, pages, draws[:, at])
        for at, (system, pages) in enumerate(zip(study.systems, scored, strict=True))
    ]
    order = sorted(range(len(systems)), key=lambda at: systems[at].pooled.character_edits)
    for system in systems:
        system.rank = 1 + sum(
            other.pooled.character_edits < system.pooled.character_edits for other in systems
        )
    comparisons = [
        _compare(
            systems[a], systems[b], unit_rates[:, b] - unit_rates[:, a], draws[:, b, 0, 0] - draws[:, a, 0, 0]
        )
        for a, b in combinations(order, 2)
        if systems[a].pooled.characters
    ]
    ranked = [systems[at] for at in order]
    answers = {
        system.name: [
            None if page.label in ("no-output", "refusal") else page.ranking for page in system.pages
        ]
        for system in ranked
    }
    return Scores(
        profile=options.profiles[0].name,
        profiles={profile.name: profile.description for profile in options.profiles},
        gold=study.provenance,
        resampling=resampling,
        systems=ranked,
        comparisons=comparisons,
        arena=fair_arena([page.reading.text for page in study.gold], answers),
        warnings=[*study.warnings, *_cautions(study, ranked, resampling)],
        errors=study.errors,
        study=study,
    )


def _resample(study: Study, scored: list[list[PageScore]]) -> tuple[Resampling, Floats, Floats]:
    """Each unit's CER by system, and the bootstrap's rates by draw, system, profile and CER or WER."""
    units: Sequence[object] = [page.document or at for at, page in enumerate(study.gold)]
    if len(set(units)) == 1:  # nothing to draw from, so the figures speak for this document alone
        units = range(len(units))
    counts = np.array(
        [
            [
                [(e.character_edits, e.word_edits, e.characters, e.words) for e in page.profiles.values()]
                for page in pages
            ]
            for pages in scored
        ],
        dtype=np.float64,
    )
    sums = statistics.by_unit(counts.swapaxes(0, 1), units)
    edits, lengths, count = sums[..., :2], sums[..., 2:], len(sums)
    draws = np.empty((0, *edits.shape[1:]))
    if count > 1:
        flat = statistics.bootstrap(edits.reshape(count, -1), lengths.reshape(count, -1), study.options.seed)
        draws = flat.reshape(-1, *edits.shape[1:])
    unit = "document" if count < len(study.gold) else "page"
    resampling = Resampling(unit=unit, units=count, seed=study.options.seed)
    return resampling, statistics.rates(edits, lengths)[:, :, 0, 0], draws


def _summarise(study: Study, system: System, pages: list[PageScore], draws: Floats) -> SystemScore:
    profiles = {
        profile.name: _summary([page.profiles[profile.name] for page in pages], draws[:, at])
        for at, profile in enumerate(study.options.profiles)
    }
    groups = defaultdict(list)
    for gold, page in zip(study.gold, pages, strict=True):
        groups[gold.group].append(page.ranking)
    # Examples quote the gold, so private pages give none.
    public = _total(page for gold, page in zip(study.gold, pages, strict=True) if not gold.private)
    return SystemScore(
        name=system.name,
        pooled=next(iter(profiles.values())).pooled,
        profiles=profiles,
        labels=dict(Counter(page.label for page in pages).most_common()),
        measures=_total(pages),
        confusions=_examples(public.errors.confusions) if public.errors else [],
        modernisations=_examples(public.words.modernisations) if public.words else [],
        fabrications=_examples(public.words.fabrications) if public.words else [],
        groups={name: Errors.total(groups[name]) for name in sorted(groups)} if len(groups) > 1 else {},
        seconds_per_page=_mean(page.seconds for page in pages),
        cost_per_page=_mean(page.cost for page in pages),
        missing=[page.id for page in pages if page.id not in system.readings],
        unpaired=system.unpaired,
        pages=pages,
    )


def _summary(pages: list[Errors], draws: Floats) -> Summary:
    cers = [cer for page in pages if (cer := page.cer) is not None]
    wers = [wer for page in pages if (wer := page.wer) is not None]
    return Summary(
        pooled=Errors.total(pages),
        mean=Rates(cer=_mean(cers), wer=_mean(wers)),
        median=Rates(cer=median(cers) if cers else None, wer=median(wers) if wers else None),
        cer_interval=statistics.interval(draws[:, 0]),
        wer_interval=statistics.interval(draws[:, 1]),
        catastrophe_rate=ratio(sum(cer > CATASTROPHE for cer in cers), len(cers)),
    )


def _total(pages: Iterable[PageScore]) -> Measures:
    measured = [page.measures for page in pages if page.measures]
    tallies = {
        name: [one for page in measured if (one := getattr(page, name))] for name in Measures.model_fields
    }
    return Measures(**{name: parts[0].total(parts) for name, parts in tallies.items() if parts})


def _examples(pairs: Counter[tuple[str, str]]) -> list[Example]:
    return [
        Example(gold=gold, read=read, count=count) for (gold, read), count in pairs.most_common(_EXAMPLES)
    ]


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _compare(better: SystemScore, worse: SystemScore, by_unit: Floats, by_draw: Floats) -> Comparison:
    saved = worse.pooled.character_edits - better.pooled.character_edits
    t, t_test_p = statistics.paired_t(by_unit)
    return Comparison(
        better=better.name,
        worse=worse.name,
        difference=saved / better.pooled.characters,
        relative_change=ratio(saved, worse.pooled.character_edits),
        interval=statistics.interval(by_draw),
        bootstrap_p=statistics.bootstrap_p(by_draw),
        t=t,
        t_test_p=t_test_p,
    )


def listed(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _cautions(study: Study, systems: list[SystemScore], resampling: Resampling) -> Iterator[str]:
    if empty := [page.id for page in systems[0].pages if page.cer is None]:
        yield f"The gold is empty, so these pages have no rate of their own: {listed(empty)}"
    gaps = defaultdict(list)  # systems often share theirs
    for system in systems:
        gaps["Missing from {}, and counted as empty", tuple(system.missing)].append(system.name)
        gaps["In {} but not in the gold, and not scored", tuple(system.unpaired)].append(system.name)
    for (message, pages), owners in gaps.items():
        if pages:
            who = "every system" if len(owners) == len(systems) > 1 else ", ".join(owners)
            yield f"{message.format(who)}: {listed(pages)}"
    origins = Counter(page.started_from for page in study.gold if page.started_from)
    for scored in study.systems:
        names = {scored.name, *(reading.engine for reading in scored.readings.values())}
        if count := sum(
            n for origin, n in origins.items() if any(_same_engine(origin, name) for name in names)
        ):
            yield f"The gold of {count} page(s) began as output of {scored.name}, whose score it flatters"
    if "tables" in study.options.measures and not systems[0].measures.tables:
        yield f"No gold page holds a table of at most {MAX_ROWS:,} rows, so no cells were scored"
    if 1 < resampling.units < _FEW_UNITS:
        yield f"With only {resampling.units} {resampling.unit}s, intervals and tests are rough"


def _same_engine(one: str, other: str) -> bool:
    """Whether one name holds all the words of the other, as "Tesseract 5" does of "tesseract"."""
    a, b = (set(re.findall(r"[^\W\d_]+|\d+", name.casefold())) for name in (one, other))
    return bool(a and b) and (a <= b or b <= a)
