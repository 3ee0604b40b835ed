"""From the trials to the probe's figures and its choice."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from collatio.checks.folding import length
from collatio.page import Reading
from collatio.pipeline.probing.entrants import Entrant
from collatio.pipeline.probing.fieldwork import Fieldwork
from collatio.pipeline.probing.trials import Trial
from collatio.pipeline.prospects import comparable_cer
from collatio.scoring import count_errors
from collatio.scoring.choosing import FEWEST, Group, Sample, Way, choose, groups
from collatio.scoring.probed import Assignment, Candidate, Probe, ProbedPage, Recovery
from collatio.scoring.statistics import Floats
from collatio.settings.plan import Kind
from collatio.text.profiles import PROFILES, Profile

_CHANGED = 0.01  # CER, as in the Arabic study
_COMMON = 0.1  # share of the collection


@dataclass
class Findings:
    """Arrays have a row for each page of the sample, and a column for each entrant."""

    entrants: Sequence[Entrant]
    trials: Sequence[Trial]
    work: Fieldwork
    gold: Mapping[str, str]
    profile: Profile | None
    total: int  # pages in the collection
    gpu_hour: float | None

    def __post_init__(self) -> None:
        self.names, self.kinds = list(self.work.sample), [each.kind for each in self.work.sample.values()]
        self.column = {entrant.label: at for at, entrant in enumerate(self.entrants)}
        self.readings = [[trial.readings[name] for trial in self.trials] for name in self.names]
        self.profiles = [self.profile or _profile(self.gold.get(name, "")) for name in self.names]
        self.seen = np.array([max(1, each.length) for each in self.work.sample.values()], float)
        self.expected = np.array([list(map(comparable_cer, row)) for row in self.readings])
        if self.gold:
            counts = [
                [count_errors(self.gold[name], reading.text, profile) for reading in row]
                for name, row, profile in zip(self.names, self.readings, self.profiles, strict=True)
            ]
            self.edits = np.array([[each.character_edits for each in row] for row in counts], float)
            self.read = np.array([[each.characters_read for each in row] for row in counts], float)
            self.lengths = np.array([max(1, row[0].characters) for row in counts], float)
        else:
            self.edits, self.lengths = self.expected * self.seen[:, None], self.seen
            self.read = np.array([[length(each.text) for each in row] for row in self.readings], float)
        self.all = Sample(self.edits, self.lengths)
        self.candidates = [self._candidate(at) for at in range(len(self.entrants))]
        self.ways = [self._way(entrant) for entrant in self.entrants]
        self.choice = choose(self.edits, self.lengths, self.kinds, self.ways)
        # The ink cannot vouch for a prior: a corrector that copies the witness fits it best.
        if not self.gold:
            self.choice.special, self.choice.is_sure = {}, False

    def result(self, plan: Path, cache: Path) -> Probe:
        choice, rates = self.choice, self.edits / self.lengths[:, None]
        shares = {kind: count / len(self.work.collection) for kind, count in self._kinds().most_common()}
        used = [(self.candidates[choice.way(kind)], share) for kind, share in shares.items()]
        result = Probe(
            plan=plan,
            cache=cache,
            total=self.total,
            has_gold=bool(self.gold),
            pages=[
                ProbedPage(name=name, kind=str(kind), rates=row)
                for name, kind, row in zip(self.names, self.kinds, rates.tolist(), strict=True)
            ],
            candidates=self.candidates,
            chosen=self.entrants[choice.usual].label,
            rules=[self._assignment(kind, way) for kind, way in choice.special.items()],
            sure=choice.is_sure,
            verdict=self._verdict(),
            kinds={str(kind): share for kind, share in shares.items()},
            projected_hours=sum(each.projected_hours * share for each, share in used),
        )
        if all(each.projected_cost is not None for each, _ in used):
            result.projected_cost = sum((each.projected_cost or 0) * share for each, share in used)
        if self.gold:
            result.profiles = list(dict.fromkeys(profile.name for profile in self.profiles))
            result.cer, result.interval = choice.cer, choice.interval
            result.recoveries = list(self._recoveries())
            result.projected_errors = round(choice.cer * self._projected(self.lengths))
        return result

    def cautions(self, result: Probe) -> Iterator[str]:
        for entrant, trial in zip(self.entrants, self.trials, strict=True):
            if errors := [each.error for each in trial.readings.values() if each.error]:
                yield f"{entrant.label} failed on {len(errors)} pages, which count as read empty: {errors[0]}"
        for kind, count in self._kinds().items() if self.gold else ():
            if kind not in self.kinds and (share := count / len(self.work.collection)) >= _COMMON:
                yield f"About {share:.0%} of the collection is of a kind ({kind}) that has no gold."

    def _kinds(self) -> Counter[Kind]:
        return Counter(each.kind for each in self.work.collection)

    def _projected(self, values: Floats) -> float:
        """The sum over the collection of what has a fixed part and a part that grows with a page's length."""
        from scipy.optimize import nnls

        (fixed, rate), _ = nnls(np.column_stack([np.ones(len(values)), self.seen]), values)
        return float(self.total * (fixed + rate * np.mean([each.length for each in self.work.collection])))

    def _candidate(self, at: int) -> Candidate:
        readings = [row[at] for row in self.readings]
        chain = [at]  # a corrector's prior has to be made too
        while (prior := self.entrants[chain[-1]].definition.prior) is not None:
            chain.append(self.column[prior])
        timings = [self.trials[each].timing for each in chain]
        if self.trials[at].needs_witness and self.work.witness_timing not in timings:
            timings.append(self.work.witness_timing)
        seconds, load = sum(each.seconds for each in timings), sum(each.load for each in timings)
        candidate = Candidate(
            name=self.entrants[at].label,
            expected_cer=float(np.average(self.expected[:, at], weights=self.seen)),
            length_ratio=self.read[:, at].sum() / self.lengths.sum(),
            loops=sum(map(_looped, readings)),
            failed=sum(bool(each.error) for each in readings),
            tokens_in=float(np.mean([each.tokens_in for each in readings])),
            tokens_out=float(np.mean([each.tokens_out for each in readings])),
            seconds=seconds,
            load_seconds=load,
            projected_hours=(self._projected(seconds * self.seen / self.seen.mean()) + load) / 3600,
        )
        if self.gold:
            candidate.cer, candidate.interval = float(self.all.cer[at]), self.all.interval(at)
        if None not in (priced := [self._costs(each) for each in chain]):
            costs = np.sum([each[0] for each in priced if each], axis=0)
            candidate.cost = float(costs.mean())
            candidate.projected_cost = self._projected(costs) + sum(each[1] for each in priced if each)
        return candidate

    def _costs(self, at: int) -> tuple[Floats, float] | None:
        """That of each page, and that of loading. By the token, or else by the hour."""
        entrant, timing = self.entrants[at], self.trials[at].timing
        readings = [row[at] for row in self.readings]
        costs = np.array([each.cost or 0 for each in readings], float)
        if entrant.is_model and self.gpu_hour is not None and not costs.any():
            rate = self.gpu_hour / 3600
            return rate * timing.seconds * self.seen / self.seen.mean(), rate * timing.load
        return None if any(each.cost is None and each.replies for each in readings) else (costs, 0)

    def _way(self, entrant: Entrant) -> Way:
        """Simpler is no prior, then cheaper, then no model, then nothing changed."""
        base, prior = self.column[entrant.base], entrant.definition.prior
        price = self.candidates[base].cost
        complexity = (np.inf if price is None else price, entrant.is_model, entrant.label != entrant.base)
        return Way((bool(prior), *complexity), (self.column[prior], base) if prior else ())

    def _recoveries(self) -> Iterator[Recovery]:
        for at, way in enumerate(self.ways):
            for group in groups(self.kinds) if way.rivals else ():
                yield self._recovery(at, group)

    def _recovery(self, at: int, group: Group) -> Recovery:
        (prior, alone), rows = self.ways[at].rivals, group.rows
        sample = Sample(self.edits[rows], self.lengths[rows])
        gains = (self.edits[rows, prior] - self.edits[rows, at]) / self.lengths[rows]

        def moved(column: int) -> float:
            pairs = ((self.readings[row][prior].text, self.readings[row][column].text, row) for row in rows)
            counts = [count_errors(before, after, self.profiles[row]) for before, after, row in pairs]
            characters = sum(each.characters for each in counts)
            return sum(each.character_edits for each in counts) / max(1, characters)

        return Recovery(
            corrector=self.entrants[at].label,
            kind=str(group),
            pages=len(rows),
            prior_cer=sample.cer[prior],
            alone_cer=sample.cer[alone],
            cer=sample.cer[at],
            verdict=sample.recovery(at, (prior, alone)),
            improved=float(np.mean(gains > _CHANGED)),
            worsened=float(np.mean(gains < -_CHANGED)),
            moved=moved(at),
            moved_alone=moved(alone),
        )

    def _assignment(self, kind: Kind, way: int) -> Assignment:
        rows = [row for row, each in enumerate(self.kinds) if each == kind]
        rates = self.edits[rows].sum(axis=0) / self.lengths[rows].sum()
        why = (
            f"CER {rates[way]:.1%} on {len(rows)} such page{'s' * (len(rows) > 1)}, against "
            f"{rates[self.choice.usual]:.1%} for {self.entrants[self.choice.usual].label}."
        )
        why += " The prior is recoverable here." * bool(self.ways[way].rivals)
        return Assignment(kind=str(kind), candidate=self.entrants[way].label, why=why)

    def _verdict(self) -> str:
        choice, count = self.choice, len(self.names)
        if not self.gold:
            return "The probe cannot tell without gold. Meanwhile the plan follows the ink."
        if count < FEWEST:
            return f"The probe cannot tell: with under {FEWEST} pages, the sample is too small."
        if choice.is_sure:
            verdict = (
                f"The plan read {choice.cer:.1%} of the characters wrongly. "
                "That rate, its CER, is within a tenth of the best candidate's."
            )
        else:
            verdict = (
                f"The probe cannot tell whether the plan is within a tenth of the best: the sample of "
                f"{count} pages is too small for differences of this size."
            )
        if self.all.cer[choice.best] < choice.cer:
            best = f"{self.entrants[choice.best].label} had fewer errors ({self.all.cer[choice.best]:.1%})"
            is_corrector = self.ways[choice.best].rivals
            cause = (
                "its prior was not shown to be recoverable" if is_corrector else "that is within the noise"
            )
            verdict += f" {best}, but {cause}, so the simpler plan is preferred."
        return verdict


def _profile(gold: str) -> Profile:
    is_arabic = 2 * sum("\u0600" <= letter <= "\u06ff" for letter in gold) > len(gold)
    return PROFILES["arabic" if is_arabic else "semantic"]


def _looped(reading: Reading) -> bool:
    endings = [reading.finish, *(reply.finish for reply in reading.replies)]
    return "loop" in (*endings, *(flag.kind for flag in reading.flags))
