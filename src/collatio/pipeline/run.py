"""The result of a run."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from collatio.page import Page
from collatio.workspace import Summary, Workspace


class Run(Summary):
    """What a run did with the pages that it was given. Iterate over `pages()` for their records."""

    out: Path
    names: list[str]
    reused: int = 0  # read by an earlier run
    passed_over: list[Path]
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = 0  # US dollars spent by this run; None if a price is unknown
    dry_run: bool = False  # then the tokens and the cost are those to expect
    stopped: str | None = None  # why the run ended with pages still waiting
    deferred: str | None = None  # what is awaited from a batch, in a sentence
    submitted: list[str] = Field(default_factory=list)  # the ids of the jobs handed to SLURM
    stage: str = ""  # in a report of progress, what is being done other than the first reading
    escalated: dict[str, int] = Field(default_factory=dict)  # pages by engine, sent now or earlier
    for_person: dict[str, str] = Field(default_factory=dict)  # why each page waits for a person
    expected_cer: float | None = None  # of all the pages together, if they were routed

    def charge(self, other: "Run") -> None:
        """Take on the spending of one stage."""
        self.tokens_in += other.tokens_in
        self.tokens_out += other.tokens_out
        self.cost = None if self.cost is None or other.cost is None else self.cost + other.cost

    def pages(self) -> Iterator[Page]:
        """Without those whose records are damaged, which are among the `failures`."""
        return Workspace(self.out).readable(self.names)
