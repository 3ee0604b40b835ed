"""The typed records. Coordinates are pixels of the upright source image; offsets count code points."""

from typing import Literal

from pydantic import BaseModel, Field

FORMAT = 1

Point = tuple[int, int]
Box = tuple[int, int, int, int]  # left, top, right, bottom
Status = Literal["ok", "flagged", "blank", "failed"]
Finish = Literal["stop", "length", "loop", "refused", "error"]
Check = Literal["supported", "unsupported", "modernised", "unchecked"]


def numbered(stem: str, number: int) -> str:
    """The name of a page within a PDF, multi-page TIFF or manifest."""
    return f"{stem}-p{number:04d}"


def corners(box: Box) -> list[Point]:
    left, top, right, bottom = box
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def bounds(points: list[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


class Word(BaseModel):
    text: str
    box: Box | None = None
    confidence: float | None = None
    check: Check | None = None  # the ink check's verdict
    source: str | None = None  # in a collated reading, the engine that this word was taken from
    variants: dict[str, str] = Field(default_factory=dict)  # and what other engines read here, if it differs


class Line(BaseModel):
    text: str
    polygon: list[Point] = []
    baseline: list[Point] = []
    confidence: float | None = None
    words: list[Word] = []
    direction: Literal["ltr", "rtl"] | None = None  # the text is in logical order either way
    kind: str | None = None  # as the source labels it, such as "InterlinearLine"
    region: int | None = None  # index into the regions beside these lines
    cell: tuple[int, int] | None = None  # row and column, from 0, in a region that is a table


class Region(BaseModel):
    kind: str = "text"
    polygon: list[Point] = []


class Flag(BaseModel):
    """A doubt about a span of the text."""

    kind: str
    start: int = 0
    end: int = 0
    note: str = ""
    box: Box | None = None  # of ink that the text lacks


class Reply(BaseModel):
    """A model's answer to one request, exactly as it came."""

    key: str = ""  # stands for the request
    asked: str = ""  # which part of the page, and which attempt
    text: str = ""
    finish: Finish = "error"
    reason: str = ""  # the server's own word for why the reply ended, or the fault
    tokens_in: int = 0
    tokens_out: int = 0
    estimated: bool = False  # the server gave no count of tokens, as when a stream is cut off
    cost: float | None = None  # US dollars


class Reading(BaseModel):
    """What one engine, or one file of transcription, says that a page holds. Lines are in reading order."""

    engine: str = ""
    key: str = ""  # stands for the image's content and the engine's settings
    text: str = ""
    finish: Finish = "stop"
    error: str | None = None
    lines: list[Line] = []
    regions: list[Region] = []
    flags: list[Flag] = []
    size: tuple[int, int] | None = None  # width and height of the frame that the coordinates are in
    script: str | None = None  # ISO 15924, such as "Arab"
    language: str | None = None  # ISO 639-3, such as "lat"
    writing: Literal["print", "hand"] | None = None
    rotation: int = 0  # degrees clockwise by which the image was turned to stand upright
    expected_cer: float | None = None
    seconds: float | None = None
    cost: float | None = None  # US dollars
    notes: list[str] = []  # what was irregular in the file or reply that it came from
    tokens_in: int = 0
    tokens_out: int = 0
    prompt: str | None = None  # whose prompt a model was given
    made_with: str = ""  # versions and options, in words; never an address or a key
    replies: list[Reply] = []
    checked_by: str | None = None  # stands for the witness and the version of the ink check
    ink: str | None = None  # the built-in reader's frames, packed, for checking other readings
    supporting: bool = False  # made as another reading's witness, prior or source, and never shown itself


def join_lines(lines: list[Line]) -> str:
    return "\n".join(line.text for line in lines if line.text)


class Document(BaseModel):
    """The folder, PDF, TIFF or manifest that a page belongs to."""

    location: str  # absolute path or URL
    title: str = ""
    shelfmark: str = ""
    rights: str = ""


class Source(BaseModel):
    """Where a page's image comes from."""

    location: str  # absolute path of the file, or the id of a IIIF canvas
    frame: int | None = None  # the page, from 1, within a PDF, multi-page TIFF or manifest
    image_url: str | None = None
    canvas_size: tuple[int, int] | None = None  # IIIF coordinates, which may differ from the image's


class Correction(BaseModel):
    """A person's text for a page. No rerun overwrites it."""

    text: str
    began_from: str | None = None  # the engine whose text was edited
    lines: list[Line] = []  # the same text with its places on the page, where those are known
    regions: list[Region] = []
    checked: bool = False  # a person vouches for the whole page


class Span(BaseModel):
    """What a layer puts for a span of the page's text."""

    start: int
    end: int
    text: str
    supplied: list[tuple[int, int]] = []  # the letters of `text` that are not on the page
    alternatives: list[str] = []
    note: str = ""


class Layer(BaseModel):
    """A text made from the page's text, such as its expansion or a translation."""

    text: str
    made_from: str  # hash of the page's text
    stale: bool = False  # the page's text has changed since
    engine: str = ""
    key: str = ""  # stands for the settings
    spans: list[Span] = []
    flags: list[Flag] = []  # their offsets are into the page's text
    replies: list[Reply] = []


class Step(BaseModel):
    """Why a page was, or was not, sent to an engine or a person."""

    to: str
    sent: bool = True
    why: str = ""
    key: str = ""  # stands for the tier that decided
    cost: float | None = None  # US dollars


class Page(BaseModel):
    """The record of one page. Its lines, regions and flags are those of the chosen reading."""

    format: int = FORMAT
    name: str
    status: Status
    text: str = ""
    error: str | None = None
    chosen: str | None = None
    expected_cer: float | None = None
    label: str = ""
    order: int = 0  # place in the document, from 1
    document: Document | None = None
    source: Source | None = None
    size: tuple[int, int] | None = None
    rotation: int = 0
    lines: list[Line] = []
    regions: list[Region] = []
    flags: list[Flag] = []
    readings: list[Reading] = []  # the chosen one is last
    correction: Correction | None = None
    layers: dict[str, Layer] = {}  # "expanded", "gloss", and "translation-" with a language's code
    route: list[Step] = []
    described: bool = False  # by a metadata table, which then outranks the source
    digest: str | None = None  # of the image's content
    stamp: str | None = None  # while the source shows this stamp, the digest holds
    text_hashes: list[str] = []  # of what Collatio wrote to the .txt; any other text there is a correction
