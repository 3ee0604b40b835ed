"""From the names in a plan to the engines of a run."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from importlib.metadata import entry_points
from typing import TYPE_CHECKING

from collatio.engines import Composite, Engine, Named, Options, is_remote, make_engine
from collatio.engines.registry import GROUP
from collatio.errors import UsageError
from collatio.page import Page, Step
from collatio.pipeline.job import TIER
from collatio.settings import NAME, Tuning
from collatio.settings.plan import PERSON, Kind, Plan

if TYPE_CHECKING:
    from collatio.engines.witness import Witness

_FOR_ANY = {"preprocess", "guards", "witness"}


class Lineup:
    def __init__(self, plan: Plan, options: Options) -> None:
        self.plan, self.options = plan, options
        self._made: dict[str, Named] = {}
        tiers = [tier.engine for tier in plan.escalate if tier.engine != PERSON]
        names = [*plan.engine, *(name for rule in plan.rules for name in rule.engine), *tiers]
        self._has_model = any(is_model(name, options) for name in names)
        self.first = self._together(plan.engine)
        self._ruled = [self._together(rule.engine) for rule in plan.rules]
        self.tiers = {name: self._one(name) for name in tiers}
        models = (name for name in tiers if is_model(name, options))
        self._at_any_address = {name.rpartition("@")[0] or name: name for name in models}
        self.is_batched = options.tuning.batch or any(
            _is_batched(name, options) for name in [*names, options.tuning.prior]
        )
        self.is_routed = bool(plan.rules or plan.escalate)
        for tier in plan.escalate:
            is_money = tier.budget and tier.budget.dollars is not None
            if is_money and not is_priced(self.tiers[tier.engine].engine):
                raise UsageError(
                    f"A --budget of money needs the prices of {tier.engine}, which are not known. Define the "
                    f"engine in {NAME}, with price_input and price_output in US dollars for a million tokens"
                )
        engines = [self.first, *self._ruled, *self.tiers.values()]
        engines += [self.witness.named] if self.is_routed else []
        self.engines = list({id(each): each for each in engines}.values())

    @cached_property
    def witness(self) -> "Witness":
        """That of the first engine, which may have been defined with one of its own."""
        from collatio.engines.witness import Witness

        definition, tuning = self.options.definitions.get(self.plan.engine[0]), self.options.tuning
        return Witness(replace(self.options, tuning=definition.overlaid(tuning) if definition else tuning))

    def for_kind(self, kind: Kind) -> tuple[Named, str]:
        """The engine that reads such a page first, and why."""
        for number, (rule, named) in enumerate(zip(self.plan.rules, self._ruled, strict=True), 1):
            if rule.fits(kind):
                return named, f"rule {number} of the plan fits this page ({kind})"
        return self.first, f"no rule fits this page ({kind})" if self._ruled else "it reads every page"

    def route_of(self, page: Page | None) -> list[Step]:
        """The recorded steps, under this run's names. A model at a new address has no new budget."""
        steps = list(page.route) if page else []
        for at, step in enumerate(steps):
            name = self._at_any_address.get(step.to.rpartition("@")[0] or step.to)
            if name and step.key.startswith(TIER) and step.to not in self.tiers:
                steps[at] = step.model_copy(update={"to": name, "key": TIER + name})
        return steps

    def _together(self, names: Sequence[str]) -> Named:
        members = [self._one(name) for name in dict.fromkeys(names)]
        if len(members) == 1:
            return members[0]
        from collatio.engines.collated import Collated

        return Named(" + ".join(member.name for member in members), Collated(members, self.options))

    def _one(self, name: str) -> Named:
        if name not in self._made:
            # A setting for models, such as a prior, is no fault while some engine of the run can use it.
            is_idle = self._has_model and not is_model(name, self.options)
            options = replace(self.options, tuning=for_any(self.options.tuning)) if is_idle else self.options
            self._made[name] = Named(name, make_engine(name, options))
        return self._made[name]


def kind_of_engine(name: str, options: Options) -> str:
    definition = options.definitions.get(name)
    return (definition.engine if definition else name).partition(":")[0].lower()


def is_model(name: str, options: Options) -> bool:
    points = entry_points(group=GROUP, name=kind_of_engine(name, options))
    return any(point.module.startswith("collatio.engines.models.") for point in points)


def _is_batched(name: str | None, options: Options) -> bool:
    """By its definition, or by that of its prior."""
    definition = options.definitions.get(name or "")
    return definition is not None and (definition.batch or _is_batched(definition.prior, options))


def for_any(tuning: Tuning) -> Tuning:
    """Without the settings that only a model takes."""
    return Tuning(**tuning.model_dump(include=_FOR_ANY, exclude_unset=True))


def is_priced(engine: Engine) -> bool:
    return engine.priced if isinstance(engine, Composite) else not is_remote(engine)
