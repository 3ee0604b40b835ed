"""What became of each page in a run of `translate`."""

from typing import NamedTuple

from pydantic import Field

from collatio.page import Layer, Page
from collatio.workspace import Summary

GAP = "[not translated]"


class Outcome(NamedTuple):
    page: Page
    layer: Layer | None
    error: str | None = None
    reused: bool = False


class Translated(Summary):
    """What `translate` did. `text` and `layers` are filled for a file or a page, not a workspace."""

    layer: str  # its name in a page's record
    reused: int = 0  # pages that an earlier run translated
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = 0  # US dollars spent by this run; None if a price is unknown
    dry_run: bool = False  # then the tokens and the cost are those to expect
    stopped: str | None = None  # why the run ended with pages still waiting
    deferred: str | None = None  # what is awaited from batches
    text: str | None = None
    layers: dict[str, Layer] = Field(default_factory=dict)

    def count_outcome(self, outcome: Outcome) -> None:
        page, layer, error, reused = outcome
        if error or not layer:
            self.count_failure(page.name, error or "")
            return
        self.count(Page(name=page.name, status="flagged" if layer.flags else "ok", flags=layer.flags))
        self.reused += reused
