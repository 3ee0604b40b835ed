"""What is known of a document, and on what grounds."""

from typing import Literal, get_args

from pydantic import BaseModel

from collatio.page import Document

FORMAT = 1
RULES = "rules"

Field = Literal["language", "script", "style", "subject", "author", "title", "scribe", "place", "date"]
FIELDS: tuple[Field, ...] = get_args(Field)
PageType = Literal["title page", "colophon", "text", "contents", "illustration", "binding", "blank", "other"]

# The closed list of styles, by script.
STYLES = {
    "Latn": (
        *("uncial", "half-uncial", "insular", "visigothic", "beneventan", "caroline", "protogothic"),
        *("textualis", "cursiva", "hybrida", "humanistic", "secretary", "italic hand", "modern cursive"),
        *("roman type", "italic type", "blackletter type", "typewriter"),
    ),
    "Arab": ("naskh", "maghribi", "thuluth", "muhaqqaq", "kufic", "taliq", "nastaliq", "ruqah", "diwani"),
}


class Evidence(BaseModel):
    """The words of the transcription that support a value."""

    page: str
    line: int  # from 1
    start: int
    end: int
    words: str

    def __str__(self) -> str:
        return f'{self.page}, line {self.line}: "{" ".join(self.words.split())}"'


class Claim(BaseModel):
    """A value that the rules or a model put forward."""

    field: Field
    value: str
    page: str
    by: str  # RULES, or the engine
    year: int | None = None
    hijri_year: int | None = None
    of_composition: bool = False  # it dates the work, and not this copy
    evidence: Evidence | None = None
    doubt: str = ""  # why it is held back


class Leaf(BaseModel):
    """One page of the document."""

    name: str
    type: PageType | None = None
    language: str | None = None
    script: str | None = None
    style: str | None = None
    made_from: str = ""  # hash of the page's text
    claims: list[Claim] = []
    engine: str | None = None  # the model that looked at it
    error: str | None = None


class Record(BaseModel):
    """A document's catalogue record. A field is None unless something supports it."""

    format: int = FORMAT
    document: Document
    language: str | None = None  # ISO 639-3
    script: str | None = None  # ISO 15924
    style: str | None = None
    subject: str | None = None
    author: str | None = None
    title: str | None = None
    scribe: str | None = None
    place: str | None = None
    date: str | None = None
    year: int | None = None  # CE
    hijri_year: int | None = None
    evidence: dict[Field, Evidence] = {}
    held: list[Claim] = []  # for a person to confirm
    confirmed: dict[Field, str] = {}  # by a person; no rerun overwrites these
    pages: list[Leaf] = []
    engine: str | None = None
    stale: bool = False  # the text of a page that it rests on has changed since
