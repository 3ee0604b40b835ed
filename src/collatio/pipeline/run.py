"""The result of a run."""

from collections.abc import Iterator
from pathlib import Path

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

    def pages(self) -> Iterator[Page]:
        workspace = Workspace(self.out)
        return (page for name in self.names if (page := workspace.page(name)))
