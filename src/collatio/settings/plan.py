"""A plan: which engine reads which kind of page, and where the doubtful pages go next."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Final, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

from collatio.errors import UsageError
from collatio.settings.file import Settings, read
from collatio.settings.values import several
from collatio.text.paths import path_of

PERSON = "person"
UNKNOWN: Final = "unknown"  # a type or script that the witness cannot tell
OTHER = "other"  # the style of a page that has been given none

PageType = Literal["print", "columns", "table", "hand", "unknown"]
Quantity = float | str

_NUMBER = r"\s*(\d+(?:\.\d*)?|\.\d+|\d+,\d\d?|0,\d+)\s*"  # a comma that might part thousands is refused
_MONEY = re.compile(rf"(?:\$|usd){_NUMBER}|{_NUMBER}(?:\$|usd)", re.IGNORECASE)
_SHARE = re.compile(rf"{_NUMBER}(%?)")
_SCRIPTS = {"latin": "Latn", "arabic": "Arab", UNKNOWN: UNKNOWN}


@dataclass(frozen=True)
class Budget:
    share: float | None = None  # of the pages
    dollars: float | None = None

    def __str__(self) -> str:
        return f"${self.dollars:g}" if self.share is None else f"{100 * self.share:g}% of the pages"


def pages_within(share: float, total: int) -> int:
    return int(share * total + 1e-9)  # in floating point, 0.29 of 100 is under 29


def _share(given: object, hint: str = "a share from 0 to 1, such as 0.03 or 3%") -> float:
    found = _SHARE.fullmatch(f"{given:f}" if isinstance(given, float) else str(given).strip())
    if found and (share := float(found[1].replace(",", ".")) / (100 if found[2] else 1)) <= 1:
        return share
    raise ValueError(f"{given!r} is not {hint}")


def _budget(given: object) -> Budget:
    if found := _MONEY.fullmatch(str(given).strip()):
        return Budget(dollars=float((found[1] or found[2]).replace(",", ".")))
    return Budget(_share(given, "a share of the pages, such as 0.2 or 20%, or US dollars, such as 5usd"))


def _lower(given: object) -> list[str]:
    return [str(each).strip().casefold() for each in several(given)]


def _scripts(given: object) -> list[str]:
    codes = [_SCRIPTS.get(name, name.title()) for name in _lower(given)]
    if not set(codes) <= set(_SCRIPTS.values()):
        raise ValueError("the witness tells apart only Latn and Arab")
    return codes


Names = Annotated[list[str], BeforeValidator(several)]


class Kind(NamedTuple):
    """What a page is, as far as is known."""

    type: str = UNKNOWN
    script: str = UNKNOWN
    style: str = OTHER

    def __str__(self) -> str:
        return ", ".join(each for each in self if each not in (UNKNOWN, OTHER)) or UNKNOWN


class Rule(BaseModel):
    """A page must meet every condition that is given, each by any of its values."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    type: Annotated[list[PageType], BeforeValidator(_lower)] = []
    script: Annotated[list[str], BeforeValidator(_scripts)] = []
    style: Annotated[list[str], BeforeValidator(_lower)] = []
    engine: Names = Field(min_length=1)

    def fits(self, kind: Kind) -> bool:
        asked: list[Sequence[str]] = [self.type, self.script, self.style]
        return all(not wanted or found in wanted for wanted, found in zip(asked, kind, strict=True))


class Tier(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    engine: str
    budget: Annotated[Budget, PlainValidator(_budget)] | None = None


class Plan(Settings):
    format: Literal[1] = 1
    lang: Names = Field([])
    lines: bool = False
    corrections: Path | None = None  # a workspace, such as the probe's, whose corrected pages are taken over
    engine: Names = Field(["builtin"], min_length=1)
    styles: dict[str, Names] = Field({})  # patterns for its pages' names, titles or shelfmarks
    rules: list[Rule] = Field([], max_length=100)
    escalate: list[Tier] = Field([], max_length=10)
    target: Annotated[float, PlainValidator(_share)] | None = None


def plan_of(
    file: str | os.PathLike[str] | None,
    engine: str | Sequence[str] = (),
    escalate: str | Sequence[str] = (),
    budget: Quantity | Sequence[Quantity] = (),
    target: Quantity | None = None,
) -> Plan:
    """The plan in `file`, if any, with the options laid over it."""
    plan = read(path_of(file), Plan) if file else Plan()
    if file and not plan.model_fields_set & {"engine", "rules", "escalate"}:
        raise UsageError(f"{file}: not a plan: it has no engine, rules or escalate")
    if file and plan.corrections:
        plan.corrections = path_of(file).parent / plan.corrections
    plan.engine = list(map(str, several(engine))) or plan.engine
    plan.escalate = [Tier(engine=str(name)) for name in several(escalate)] or plan.escalate
    try:
        budgets = list(map(_budget, several(budget)))
    except ValueError as error:
        raise UsageError(f"--budget: {error}") from None
    try:
        plan.target = plan.target if target is None else _share(target)
    except ValueError as error:
        raise UsageError(f"--target: {error}") from None
    if (budgets or plan.target is not None) and not plan.escalate:
        raise UsageError("--budget and --target need --escalate, to say where the pages go")
    _allot(plan.escalate, budgets)
    _check_tiers(plan)
    return plan


def _allot(tiers: list[Tier], budgets: list[Budget]) -> None:
    engines = [tier for tier in tiers if tier.engine != PERSON]
    if len(budgets) == 1 and engines:
        budgets = budgets * len(engines)  # one object: the engines share a sum of money
    if budgets and len(budgets) not in (len(engines), len(tiers)):
        raise UsageError("Give --budget once, or once for each --escalate")
    for tier, each in zip(tiers, budgets, strict=False):
        tier.budget = each


def _check_tiers(plan: Plan) -> None:
    names = [tier.engine for tier in plan.escalate]
    if PERSON in names[:-1]:
        raise UsageError(f"--escalate {PERSON} must come last")
    for tier in plan.escalate:
        if names.count(tier.engine) > 1 or ([tier.engine] == plan.engine and not plan.rules):
            raise UsageError(f"--escalate {tier.engine}: that engine would read the same pages twice")
        if tier.engine != PERSON and not tier.budget and plan.target is None:
            raise UsageError(
                f"--escalate {tier.engine} needs a limit: --budget 0.2, --budget 5usd or --target 3%"
            )
        if tier.engine == PERSON and tier.budget and tier.budget.share is None:
            raise UsageError("A person's budget is a share of the pages, such as 0.05")
