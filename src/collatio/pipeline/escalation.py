"""Spending each tier's budget on the pages where most errors should be saved."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import numpy as np

from collatio.errors import EngineError, RecordError
from collatio.llm import Journal
from collatio.page import Page, Step
from collatio.pipeline.composing import Allowance, PageDesk
from collatio.pipeline.estimate import expected
from collatio.pipeline.job import TIER
from collatio.pipeline.routing import FIRST, RoutedJob, Standing
from collatio.pipeline.run import Run
from collatio.pipeline.sitting import Sitting
from collatio.settings.plan import PERSON, Tier, pages_within
from collatio.workspace import Summary
from collatio.workspace.locks import Held, locked

_PASSED_OVER = 10  # pages too dear for what is left of a budget, after which it counts as spent
_FAILED = "failed"  # the key of the step that sends a page to a person whatever the budget


def spend_budgets(sitting: Sitting, job: RoutedJob, run: Run) -> None:
    """Call when every page has had its first reading, and within `alone` if the plan has tiers."""
    _Escalation(sitting, job, run).carry_out()


@contextmanager
def alone(sitting: Sitting) -> Iterator[None]:
    """Two runs on one workspace must not each spend the same budget."""
    lock = partial(locked, sitting.workspace.private / "budget.lock", across_nodes=True)
    with ExitStack() as held:
        try:
            held.enter_context(lock(wait=0))
        except Held:
            sitting.report("Waiting for another run, which is spending this workspace's budget.")
            held.enter_context(lock(wait=-1))
        yield


class _Escalation:
    def __init__(self, sitting: Sitting, job: RoutedJob, run: Run) -> None:
        self.sitting, self.job, self.run = sitting, job, run
        self.plan, self.standings = job.lineup.plan, job.standings
        self.scans = {scan.name: scan for scan in sitting.scans if scan.name in self.standings}
        self.steps: dict[str, list[Step]] = {name: [] for name in self.scans}  # those that no job records
        self.charged = job.ledger.charged
        # A budget is the workspace's, so the pages of other runs count too.
        self.routed, self.sent = set(self.scans), defaultdict[str, set[str]](set)
        self.spent = defaultdict[str, float](float)
        for page in sitting.workspace.readable() if self.plan.escalate else ():
            for step in job.lineup.route_of(page):
                if step.key.startswith(TIER):
                    self.routed.add(page.name)
                    self.spent[step.to] += step.cost or 0
                    if step.sent:
                        self.sent[step.to].add(page.name)

    def carry_out(self) -> None:
        for tier in self.plan.escalate:
            if tier.engine != PERSON and not (self.run.stopped or self.job.awaited):
                self._to_engine(tier)
        if not (self.run.stopped or self.job.awaited):
            self._to_person(next((tier for tier in self.plan.escalate if tier.engine == PERSON), None))
        self._record()

    def _to_engine(self, tier: Tier) -> None:
        name, money = tier.engine, self._money_left(tier)
        sent = self.sent[name]
        wanting = {
            page: each.prospect
            for page, each in self.standings.items()
            if each.is_open and each.prospect.length and name not in each.read_by
        }
        price = self._prices(name, list(wanting)) if money is not None and wanting else {}
        worth = {page: each.saving / (price.get(page) or 1) for page, each in wanting.items()}
        # Pages that were sent before, and failed or have changed since, have their places already.
        queue = sorted(wanting, key=lambda page: (page not in sent, -worth[page], page))
        self._send(queue, tier, money, price)

        held = "the target is met" if self._excess() <= 0 else f"the budget, {tier.budget}, went to others"
        for page, each in self.standings.items():
            if name not in each.sent_to and not self.run.stopped:
                why = f"{each.prospect}; {held}" if page in wanting else _closed(each)
                self.steps[page].append(Step(to=name, sent=False, why=why, key=TIER + name))
        if wanting and not sent and self._excess() > 0 and not self.run.stopped:
            self.sitting.report(f"The budget, {tier.budget}, is too small to send any page to {name}.")
        asked = sorted((sent & wanting.keys()) - self.job.awaited)
        if unread := [page for page in asked if name not in self.standings[page].read_by]:
            self.sitting.report(
                f"{name} has not read {len(unread):,} of its pages: see route in {unread[0]}.json"
            )

    def _send(self, queue: list[str], tier: Tier, money: float | None, price: dict[str, float]) -> None:
        """In waves, each of which learns from the last what is left to spend and to gain."""
        name, max_cost = tier.engine, self.sitting.max_cost
        saving = {page: self.standings[page].prospect.saving for page in queue}
        limits = [money, None if max_cost is None else max(0, max_cost - self.charged)]
        ledger = self.job.ledger = Allowance(min((each for each in limits if each is not None), default=None))
        stage = self.sitting.tally([], f"Escalating to {name}")
        tight = 0  # times that a request might have cost more than was left
        while not ledger.stopped and (wave := self._take(queue, tier, saving)):
            if money is not None:
                # Requests race each other for the last of the money, so only half of it is offered at once.
                offered = 0 if tight else (money - ledger.charged) / 2
                affordable = np.searchsorted(np.cumsum([price[page] for page in wave]), offered, "right")
                wave = wave[: max(1, int(affordable))]
            if self.plan.target is not None:  # these may gain more than foreseen
                wave = wave[: (len(wave) + 1) // 2]
            left, queue = self._read(wave, name, stage), queue[len(wave) :]
            if ledger.is_spent and ledger.limit == money and tight < _PASSED_OVER:
                # One by one from here, passing over a page that is too dear.
                tight, ledger.stopped = tight + 1, None
                queue = left + queue if len(wave) > 1 else queue

        self.run.charge(stage)
        self.run.reused = min(self.run.reused, self.run.total - (stage.total - stage.waiting - stage.reused))
        self.charged += ledger.charged
        self.spent[name] += ledger.charged
        if not ledger.is_spent:
            self.run.stopped = ledger.stopped
        elif ledger.limit != money:
            self.run.stopped = f"the next request might take the cost past --max-cost {max_cost:g}"

    def _read(self, wave: list[str], name: str, stage: Run) -> list[str]:
        """Returns the pages that were not reached."""
        self.job.orders = {
            page: Step(to=name, why=str(self.standings[page].prospect), key=TIER + name) for page in wave
        }
        stage.total, stage.waiting = stage.total - stage.waiting + len(wave), len(wave)
        self.sitting.work(self.job, [self.job.lineup.tiers[name]], [self.scans[page] for page in wave], stage)
        self.sent[name].update(page for page in wave if name in self.standings[page].sent_to)
        return [page for page in wave if page not in self.sent[name]]

    def _to_person(self, tier: Tier | None) -> None:
        standings, sent = self.standings, self.sent[PERSON]
        engines = self.job.lineup.tiers.keys()
        failed = {
            page
            for page, each in standings.items()
            if each.prospect.fault and (engines <= set(each.sent_to) or not each.prospect.is_mended)
        }
        for page in failed:
            tried = " or ".join(dict.fromkeys(standings[page].sent_to))
            why = f"no sound reading from {tried}: {standings[page].prospect.fault}"
            self.steps[page].append(Step(to=PERSON, why=why, key=_FAILED))
        if tier is None or (tier.budget is None and self.plan.target is None):
            return
        errors = {page: each.prospect.errors for page, each in standings.items() if each.is_open}
        errors = {page: count for page, count in errors.items() if count}
        queue = sorted(errors, key=lambda page: (page not in sent, page not in failed, -errors[page], page))
        taken = set(self._take(queue, tier, errors))
        for page in standings.keys() - sent:
            why = f"about {errors.get(page, 0):,.0f} wrong characters are expected"
            self.steps[page].append(Step(to=PERSON, sent=page in taken, why=why, key=TIER + PERSON))

    def _take(self, queue: list[str], tier: Tier, saving: dict[str, float]) -> list[str]:
        """The head of the queue, as far as the share of pages allows and the target needs."""
        sent, room, excess = self.sent[tier.engine], math.inf, self._excess()
        if tier.budget and tier.budget.share is not None:
            room = pages_within(tier.budget.share, len(self.routed)) - len(sent)
        for at, page in enumerate(queue):
            if page not in sent:
                if room < 1 or excess <= 0:
                    return queue[:at]
                room -= 1
            excess -= saving[page]
        return queue

    def _totals(self) -> tuple[float, int]:
        """The errors expected in the pages that engines can still improve, and their length."""
        prospects = [each.prospect for each in self.standings.values() if each.is_open]
        return sum(each.errors for each in prospects), sum(each.length for each in prospects)

    def _excess(self) -> float:
        """How many errors must go for the target to be met."""
        errors, length = self._totals()
        return math.inf if self.plan.target is None else errors - self.plan.target * length

    def _money_left(self, tier: Tier) -> float | None:
        if tier.budget is None or tier.budget.dollars is None:
            return None
        spent = sum(self.spent[each.engine] for each in self.plan.escalate if each.budget is tier.budget)
        unfinished = (reply for path in self.job.folder.glob("*.jsonl") for reply in Journal(path).replies)
        return max(0, tier.budget.dollars - spent - sum(reply.cost or 0 for reply in unfinished))

    def _prices(self, name: str, pages: list[str]) -> dict[str, float]:
        """The cost of a page grows with its length: estimate a few pages, and interpolate."""

        def length(page: str) -> int:
            return self.standings[page].prospect.length

        known, pages = {}, sorted(pages, key=length)
        for page in dict.fromkeys((pages[0], pages[len(pages) // 2], pages[-1])):
            with suppress(EngineError, RecordError):
                desk = PageDesk(self.job, self.scans[page], 0, self.sitting.workspace.page(page))
                known[length(page)] = expected(self.job.lineup.tiers[name], self.scans[page], desk).cost or 0
        prices = np.interp(list(map(length, pages)), list(known) or [0], list(known.values()) or [0])
        return dict(zip(pages, prices.tolist(), strict=True))

    def _record(self) -> None:
        """Complete each page's route, and count the pages again as they now stand."""
        run, summary = self.run, Summary(total=self.run.total, waiting=self.run.total)
        order = [FIRST, *(TIER + tier.engine for tier in self.plan.escalate), _FAILED]

        def complete(steps: list[Step], page: Page) -> None:
            kept = {s.key: s for s in page.route if s.key == FIRST or (s.sent and s.key.startswith(TIER))}
            route = ({step.key: step for step in steps} | kept).values()
            page.route = sorted(route, key=lambda step: order.index(step.key) if step.key in order else 0.5)

        run.escalated = dict.fromkeys(self.job.lineup.tiers, 0)
        for name in run.names:
            try:
                page = self.sitting.workspace.update(name, partial(complete, self.steps.get(name, [])))
            except RecordError as error:
                summary.count_failure(name, str(error))
                continue
            summary.count(page)
            for step in page.route:
                if step.sent and step.to == PERSON and not page.correction:
                    run.for_person[name] = step.why
                elif step.sent and step.key != FIRST and step.to in run.escalated:
                    run.escalated[step.to] += 1
        for field, value in summary:
            setattr(run, field, value)
        errors, length = self._totals()
        run.expected_cer = round(errors / length, 4) if length else None
        if self.plan.target is not None and self._excess() > 0 and self.plan.escalate[-1].engine != PERSON:
            self.sitting.report(f"The target of {self.plan.target:.1%} was not reached.")


def _closed(standing: Standing) -> str:
    return "the page is blank" if standing.is_open else "it has been corrected, or its image cannot be read"
