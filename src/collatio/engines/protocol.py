"""What an engine is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from collatio.errors import StopError
from collatio.page import Reading
from collatio.settings import Definition, Tuning
from collatio.sources import Scan

if TYPE_CHECKING:
    from collatio.llm import Journal, Ledger

Result = TypeVar("Result")


@dataclass(frozen=True)
class Options:
    languages: tuple[str, ...] = ()  # as the user gave them
    lines: bool = False  # each image is one line
    tuning: Tuning = field(default_factory=Tuning)
    definitions: Mapping[str, Definition] = field(default_factory=dict)  # the engines of collatio.toml
    jobs: int | None = None
    check: bool = True  # against the ink; not so for an engine that only serves another


class Engine(Protocol):
    """A page goes in and a reading comes out.

    An engine is made once, from the text after its kind's colon and the Options, and raises UsageError
    then if it cannot work. It is pickled to each worker, so it loads its models on first use.
    docs/engines.md lists what else it may declare.
    """

    def settings(self, scan: Scan) -> str:
        """All but the image that the reading depends on. When this changes, the page is read again."""

    def read(self, scan: Scan) -> Reading:
        """Raises CollatioError if this page cannot be read."""


class Named(NamedTuple):
    name: str
    engine: Engine


class Desk(Protocol):
    """What a run lends to a composite engine for one page."""

    @property
    def ledger(self) -> "Ledger": ...

    def reading(self, helper: Named, scan: Scan) -> Reading:
        """Another engine's reading, made only once. Raises EngineError if that fails."""

    def known(self, engine: Engine, scan: Scan) -> Reading | None:
        """The engine's reading, if it has been made already."""

    def compute(self, function: Callable[..., Result], *arguments: object, may_wait: bool = False) -> Result:
        """Do heavy work where there is a core for it. All must pickle. `may_wait` lets others go first."""

    def journal(self, engine: Engine, scan: Scan) -> "Journal": ...

    def another(self, scan: Scan) -> Scan:
        """A page of the run other than this one."""


class Composite(ABC):
    """An engine made of others. It mostly waits for them, so it runs in a thread and is never pickled."""

    remote = False
    at_once = 0  # pages that can usefully wait on something other than a core
    priced = True  # whether its cost is known

    @abstractmethod
    def settings(self, scan: Scan) -> str: ...

    @abstractmethod
    def compose(self, scan: Scan, desk: Desk) -> Reading: ...

    def read(self, scan: Scan) -> Reading:
        from collatio.engines.alone import Alone

        return self.compose(scan, Alone())

    def renewed(self, known: Reading, scan: Scan, desk: Desk) -> Reading:
        """An earlier run's reading, or a better one where that is to be had without paying twice."""
        return known

    def check(self) -> None:  # noqa: B027 (most have nothing to check)
        """Called before the first page. Raises UsageError."""

    def begin(self, private_folder: Path) -> None:  # noqa: B027
        """Called before the first page of a run, with the workspace's own folder."""

    def end(self) -> str | None:
        """Called after the last page. Gives a sentence for the user, if there is anything to say."""
        return None

    def estimate(self, scan: Scan, desk: Desk) -> Reading:
        """A reading with no text, but the tokens and cost to expect. Nothing is sent."""
        return Reading(cost=0)


def ended(ends: Iterable[Callable[[], str | None]]) -> str | None:
    """Call each engine's `end`, though an earlier one says to stop."""
    said, fault = [], None
    for end in ends:
        try:
            said.append(end())
        except StopError as error:
            fault = fault or error
    if fault:
        raise fault
    return " ".join(filter(None, said)) or None


def is_remote(engine: Engine) -> bool:
    """Another package's engine is taken to send pages away unless it says otherwise."""
    return bool(getattr(engine, "remote", not type(engine).__module__.startswith("collatio.")))
