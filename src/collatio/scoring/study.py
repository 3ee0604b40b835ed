"""What is to be scored, and how."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from collatio.page import Reading, Source
from collatio.text.profiles import Profile, choose

Measure = Literal["errors", "words", "chunks", "tables"]


class Provenance(BaseModel):
    """Who made the gold, and from what."""

    model_config = ConfigDict(extra="forbid")  # a misspelt "private" must not pass

    made_by: str = ""
    source: str = ""
    started_from: str = ""  # the engine whose output was corrected
    private: bool = False


@dataclass
class GoldPage:
    name: str
    reading: Reading
    corrected: str | None = None
    document: str | None = None  # shared by pages that are not independent
    group: str = ""
    image: Source | None = None
    private: bool = False
    started_from: str = ""


@dataclass
class System:
    name: str
    readings: Mapping[str, Reading]  # by the gold page's name
    unpaired: list[str] = field(default_factory=list)  # its pages that have no gold


@dataclass
class Options:
    profiles: Sequence[Profile] = field(default_factory=choose)  # the first one ranks
    measures: Set[Measure] = frozenset()
    located: bool = False
    stop_words: Set[str] | None = None
    dictionary: Set[str] | None = None
    skip_columns: Sequence[str] = ()
    seed: int = 0


@dataclass
class Study:
    gold: list[GoldPage]
    systems: list[System]
    options: Options = field(default_factory=Options)
    provenance: Provenance = field(default_factory=Provenance)
    image_folders: list[Path] = field(default_factory=list)  # where reports look for the pages' images
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # files that could not be read
