"""What a probe found. Rates are fractions, costs are US dollars, and None is unknown."""

from pathlib import Path

from pydantic import BaseModel

from collatio.scoring.choosing import Verdict
from collatio.scoring.statistics import Interval


class Candidate(BaseModel):
    """One way of reading."""

    name: str
    cer: float | None = None
    interval: Interval | None = None
    expected_cer: float | None = None  # by the ink
    length_ratio: float | None = None  # to the gold, or else to the witness
    loops: int = 0  # pages on which it looped, even if a second attempt mended that
    failed: int = 0  # pages, which count as read empty
    tokens_in: float = 0  # a page
    tokens_out: float = 0
    seconds: float = 0  # a page, with as many read at once as the engine allows
    load_seconds: float = 0
    cost: float | None = None  # a page
    projected_hours: float = 0  # for the whole collection, with the loading
    projected_cost: float | None = None


class Recovery(BaseModel):
    """What its prior did to a corrector on some of the pages."""

    corrector: str
    kind: str
    pages: int
    prior_cer: float
    alone_cer: float
    cer: float
    verdict: Verdict
    improved: float  # share of the pages whose CER is more than a point below the prior's
    worsened: float
    moved: float  # edits from the prior, for each of its characters
    moved_alone: float  # the same for the model when it is shown no prior


class Assignment(BaseModel):
    kind: str
    candidate: str
    why: str


class ProbedPage(BaseModel):
    name: str
    kind: str
    rates: list[float | None]  # by candidate: the CER, or without gold the expected CER


class Probe(BaseModel):
    format: int = 1
    plan: Path
    cache: Path
    total: int  # pages in the collection
    has_gold: bool
    profiles: list[str] = []
    pages: list[ProbedPage]
    candidates: list[Candidate]
    recoveries: list[Recovery] = []
    chosen: str  # for every page that no rule fits
    rules: list[Assignment] = []
    sure: bool = False  # that the plan's CER is within a tenth of the best candidate's
    verdict: str = ""
    cer: float | None = None
    interval: Interval | None = None
    projected_errors: int | None = None  # wrong characters in the whole collection
    projected_hours: float = 0
    projected_cost: float | None = None
    kinds: dict[str, float] = {}  # the share of the collection that is of each kind
    to_transcribe: dict[str, str] = {}  # the pages whose gold would tell most, and their kinds
    warnings: list[str] = []
