"""The figures, as `collatio score --json` prints them. Rates are fractions, and None where undefined."""

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, computed_field

from collatio.scoring.arena import Arena
from collatio.scoring.chunks import Chunks
from collatio.scoring.classes import ErrorClasses
from collatio.scoring.corrections import Corrections
from collatio.scoring.located import Location
from collatio.scoring.rates import Errors
from collatio.scoring.statistics import DRAWS, Interval
from collatio.scoring.study import Provenance, Study
from collatio.scoring.tables import Cells
from collatio.scoring.words import WordMeasures
from collatio.text.failures import Label, Signals


class Measures(BaseModel):
    """Those that were asked for."""

    errors: ErrorClasses | None = None
    words: WordMeasures | None = None
    chunks: Chunks | None = None
    tables: Cells | None = None
    located: Location | None = None
    corrections: Corrections | None = None


class PageScore(BaseModel):
    id: str
    profiles: dict[str, Errors]
    label: Label
    signals: Signals
    measures: Measures | None = None
    seconds: float | None = None
    cost: float | None = None

    @property
    def ranking(self) -> Errors:
        return next(iter(self.profiles.values()))

    @computed_field
    @property
    def cer(self) -> float | None:
        return self.ranking.cer

    @computed_field
    @property
    def wer(self) -> float | None:
        return self.ranking.wer


class Rates(BaseModel):
    cer: float | None
    wer: float | None


class Summary(BaseModel):
    """One system under one profile."""

    pooled: Errors
    mean: Rates
    median: Rates
    cer_interval: Interval | None
    wer_interval: Interval | None
    catastrophe_rate: float | None


class Example(BaseModel):
    gold: str
    read: str
    count: int


class SystemScore(BaseModel):
    name: str
    rank: int = 0
    pooled: Errors  # under the first profile
    profiles: dict[str, Summary]
    labels: dict[Label, int]
    measures: Measures
    confusions: list[Example]
    modernisations: list[Example]
    fabrications: list[Example]
    groups: dict[str, Errors]
    seconds_per_page: float | None
    cost_per_page: float | None
    missing: list[str]
    unpaired: list[str]
    pages: list[PageScore]


class Comparison(BaseModel):
    """The pooled CER of two systems on the same pages."""

    better: str
    worse: str
    difference: float
    relative_change: float | None  # the share of the worse one's errors that the better one saves
    interval: Interval | None
    bootstrap_p: float | None
    t: float | None
    t_test_p: float | None


class Resampling(BaseModel):
    unit: str  # "page" or "document"
    units: int
    draws: int = DRAWS
    seed: int


class Scores(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    profile: str  # the one that ranks
    profiles: dict[str, str]  # each one's description
    gold: Provenance
    resampling: Resampling
    systems: list[SystemScore]  # best first
    comparisons: list[Comparison]
    arena: Arena
    warnings: list[str]
    errors: list[str]
    study: SkipValidation[Study] = Field(exclude=True, repr=False)  # the texts, for reports
