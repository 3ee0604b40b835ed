"""Choosing among ways of reading from their errors on a few pages, and knowing when that cannot be done."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from collatio.scoring.statistics import Floats, Interval, bootstrap, interval
from collatio.settings.plan import Kind

FEWEST = 5  # pages, below which resampling says little
NEAR = 1.1  # a plan is as good as the best if its CER is within this factor

_MEASURABLE = 0.95  # share of the resamplings in which one way must beat another
_LIKELY = 0.85  # about one standard error
_SURE = 0.95
_PLAIN_GAIN = 0.3  # on fewer pages than FEWEST, only a gain this large counts
_DRAWS = 2000

Verdict = Literal["recoverable", "harmful", "not shown"]


class Way(NamedTuple):
    """What matters of a candidate besides its errors."""

    complexity: tuple[float, ...] = ()  # the lowest is preferred
    rivals: tuple[int, ...] = ()  # for a corrector, its prior alone and its model alone


class Sample:
    """`edits` has a row for each page and a column for each way."""

    def __init__(self, edits: Floats, lengths: Floats) -> None:
        self.size = len(lengths)
        self.cer = edits.sum(axis=0) / lengths.sum()
        self.draws = bootstrap(edits, np.broadcast_to(lengths[:, None], edits.shape), draws=_DRAWS)

    def beats(self, one: int, other: int, how_often: float = _MEASURABLE) -> bool:
        is_plain = self.size >= FEWEST or self.cer[one] < (1 - _PLAIN_GAIN) * self.cer[other]
        return bool(is_plain and np.mean(self.draws[:, one] < self.draws[:, other]) >= how_often)

    def interval(self, way: int) -> Interval | None:
        return interval(self.draws[:, way]) if self.size > 1 else None

    def recovery(self, corrector: int, rivals: Sequence[int]) -> Verdict:
        if self.size >= FEWEST and all(self.beats(corrector, rival) for rival in rivals):
            return "recoverable"
        return "harmful" if any(self.beats(rival, corrector) for rival in rivals) else "not shown"

    def simplest(self, ways: Sequence[Way], among: Sequence[int]) -> int:
        """Of those that differ from the best by no more than noise. A large loss needs less proof."""

        def loses(way: int, other: int) -> bool:
            return self.beats(other, way, _LIKELY if self.cer[way] > NEAR * self.cer[other] else _MEASURABLE)

        unbeaten = [way for way in among if not any(loses(way, other) for other in among)]
        return min(unbeaten or among, key=lambda way: (ways[way].complexity, self.cer[way]))


class Group(NamedTuple):
    kinds: tuple[Kind, ...]  # of one script and style
    rows: list[int]

    def __str__(self) -> str:
        return str(self.kinds[0]._replace(type=" or ".join(kind.type for kind in self.kinds)))


@dataclass
class Choice:
    usual: int  # never a corrector, as it also reads kinds of page that were not tried
    special: dict[Kind, int]
    cer: float
    interval: Interval | None
    best: int  # the way with the fewest errors on these pages
    confidence: float  # share of the resamplings in which the plan is NEAR the best way
    is_sure: bool

    def way(self, kind: Kind) -> int:
        return self.special.get(kind, self.usual)


def groups(kinds: Sequence[Kind]) -> Iterator[Group]:
    """The pages of each script and style together, and then those of each type among them."""
    rows: dict[tuple[str, str], dict[Kind, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, kind in enumerate(kinds):
        rows[kind.script, kind.style][kind].append(row)
    for by_kind in rows.values():
        yield Group(tuple(by_kind), [row for some in by_kind.values() for row in some])
        if len(by_kind) > 1:
            yield from (Group((kind,), some) for kind, some in by_kind.items())


def choose(edits: Floats, lengths: Floats, kinds: Sequence[Kind], ways: Sequence[Way]) -> Choice:
    plain = [at for at, way in enumerate(ways) if not way.rivals]
    usual, special = Sample(edits, lengths).simplest(ways, plain), dict[Kind, int]()
    for group in groups(kinds):
        if len(group.rows) < FEWEST:
            continue
        sample, held = Sample(edits[group.rows], lengths[group.rows]), special.get(group.kinds[0], usual)
        better = [
            at
            for at, way in enumerate(ways)
            if sample.beats(at, held) and (not way.rivals or sample.recovery(at, way.rivals) == "recoverable")
        ]
        if better:
            special |= dict.fromkeys(group.kinds, sample.simplest(ways, better))
        elif ways[held].rivals and sample.recovery(held, ways[held].rivals) == "harmful":
            special |= dict.fromkeys(group.kinds, usual)
    special = {kind: way for kind, way in special.items() if way != usual}

    planned = edits[np.arange(len(kinds)), [special.get(kind, usual) for kind in kinds]]
    sample = Sample(np.column_stack([edits, planned]), lengths)
    confidence = float(np.mean(sample.draws[:, -1] <= NEAR * sample.draws[:, :-1].min(axis=1)))
    is_sure = sample.size >= FEWEST and confidence >= _SURE
    best = int(sample.cer[:-1].argmin())
    return Choice(usual, special, float(sample.cer[-1]), sample.interval(-1), best, confidence, is_sure)
