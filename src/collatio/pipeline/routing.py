"""One page's way through a plan: its first engine by its kind, and then the tiers that it is sent to."""

from contextlib import suppress
from typing import NamedTuple

from collatio.engines import Named
from collatio.errors import Deferred, EngineError, StopError, WorkspaceError
from collatio.page import Reading, Step
from collatio.pipeline.composing import ComposingJob, PageDesk
from collatio.pipeline.job import TIER, Outcome
from collatio.pipeline.kinds import kind_of, styles_of
from collatio.pipeline.lineup import Lineup
from collatio.pipeline.prospects import Prospect, fault_of, is_better, prospect
from collatio.pipeline.sitting import Sitting
from collatio.pipeline.task import cause_of, failure
from collatio.sources import Scan

FIRST = "first"  # the key of the step that says which engine read the page first
_AWAITED = "its reply is awaited from a batch"


class Standing(NamedTuple):
    """Where a page stands on its way."""

    prospect: Prospect
    read_by: tuple[str, ...]  # the engines that have a reading of it
    sent_to: tuple[str, ...]  # the engines that have been given it
    is_open: bool  # its image can be loaded, and no person has corrected it


class RoutedJob(ComposingJob):
    """Replays each page's recorded route at no cost, and sends on only the pages in `orders`."""

    def __init__(self, sitting: Sitting, lineup: Lineup) -> None:
        super().__init__(sitting, lineup.first)
        self.lineup = lineup
        self.take_on(sitting)
        self.orders: dict[str, Step] = {}
        self.standings: dict[str, Standing] = {}
        self.awaited: set[str] = set()  # pages whose escalation waits for a batch

    def take_on(self, sitting: Sitting) -> None:
        self.styles = styles_of(sitting.scans, self.lineup.plan.styles, sitting.workspace, sitting.report)

    def engine_for(self, scan: Scan, desk: PageDesk) -> Named:
        return self._first(scan, self._witnessed(scan, desk))[0]

    def read(self, scan: Scan, desk: PageDesk) -> Outcome:
        witness, order = self._witnessed(scan, desk), self.orders.get(scan.name)
        named, why = self._first(scan, witness)
        steps = {step.key: step for step in self.lineup.route_of(desk.page)}
        steps[FIRST] = Step(to=named.name, why=why, key=FIRST)
        before = self.standings.get(scan.name)
        if before and named.name not in before.read_by:  # it has had its turn in this run
            best = Outcome(None, failure(before.prospect.fault or f"{named.name} failed"))
        else:
            best = _tried(named, scan, desk)
        read_by, reused = [named.name] * (not best.reading.error), best.reused
        for name, tier in self.lineup.tiers.items():
            step = steps.get(TIER + name)
            if order and order.to == name:
                later, cost = self._paid(tier, scan, desk)
                reused = later.reused
                steps[order.key] = order.model_copy(update={"cost": cost + ((step and step.cost) or 0)})
                steps[order.key].why += _result(later.reading, best.reading)
            elif _was_sent(step) and _is_known(tier, scan, desk):
                later = _tried(tier, scan, desk)
            else:
                continue
            read_by += [name] * (not later.reading.error)
            best, other = (later, best) if is_better(later.reading, best.reading) else (best, later)
            if not other.reading.error:
                desk.supporting.append(other.reading)
        sent_to = (named.name, *(name for name in self.lineup.tiers if _was_sent(steps.get(TIER + name))))
        is_open = bool(witness or not best.reading.error) and not (desk.page and desk.page.correction)
        self.standings[scan.name] = Standing(
            prospect(best.reading, witness), tuple(read_by), sent_to, is_open
        )
        is_new = witness is not None and any(each.key == witness.key for each in desk.made)
        return best._replace(reused=reused and not is_new, route=list(steps.values()))

    def _first(self, scan: Scan, witness: Reading | None) -> tuple[Named, str]:
        return self.lineup.for_kind(kind_of(witness, self.styles[scan.name]))

    def _witnessed(self, scan: Scan, desk: PageDesk) -> Reading | None:
        with suppress(EngineError):  # the engine will say what is wrong with the image
            return self.lineup.witness.read(scan, desk)
        return None

    def _paid(self, tier: Named, scan: Scan, desk: PageDesk) -> tuple[Outcome, float]:
        """The cost leaves out a failed reading, whose replies stay in its journal and are counted there."""
        readings, journals = len(desk.made), len(desk.journals)
        try:
            outcome = _tried(tier, scan, desk)
        except Deferred:  # the page keeps its reading, and its place in the budget
            self.awaited.add(scan.name)
            outcome = Outcome(None, failure(_AWAITED))
        if outcome.reading.error:
            del desk.journals[journals:]
            return outcome, 0
        made = desk.made[readings:] + [outcome.reading] * (not outcome.reused)
        return outcome, sum(each.cost or 0 for each in made)


def _was_sent(step: Step | None) -> bool:
    return step is not None and step.sent


def _tried(named: Named, scan: Scan, desk: PageDesk) -> Outcome:
    """Whatever one engine does wrong, the page can still go to the next."""
    try:
        return desk.outcome(named, scan)
    except (Deferred, StopError, WorkspaceError):
        raise
    except Exception as error:
        return Outcome(None, failure(cause_of(error, scan)))


def _is_known(named: Named, scan: Scan, desk: PageDesk) -> bool:
    with suppress(EngineError):
        return desk.known(named.engine, scan) is not None
    return False


def _result(later: Reading, earlier: Reading) -> str:
    if later.error:
        return f"; {_AWAITED}" if later.error == _AWAITED else f"; it failed: {later.error}"
    if not is_better(later, earlier):
        return f"; the earlier reading was kept: {fault_of(later) or 'it fits the ink better'}"
    return ""
