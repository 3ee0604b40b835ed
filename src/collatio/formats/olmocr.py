"""olmOCR's results: a line of JSON for each document."""

from pathlib import PurePosixPath

from pydantic import BaseModel, Field, ValidationError

from collatio.errors import InputError
from collatio.formats import markdown
from collatio.formats.names import page_name
from collatio.page import Reading, numbered


class _Metadata(BaseModel):
    source: str = Field(alias="Source-File")
    fallbacks: int = Field(0, alias="total-fallback-pages")


class _Attributes(BaseModel):
    pdf_page_numbers: list[tuple[int, int, int]]


class _Document(BaseModel):
    text: str
    metadata: _Metadata
    attributes: _Attributes


def read(text: str, name: str) -> dict[str, Reading]:
    """Pages by name. Documents keep as much of their paths as tells them apart."""
    if '"Source-File"' not in text:
        return {}
    documents = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            documents += [_Document.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            cause = error.errors()[0]["msg"]
            raise InputError(f"{name}: line {number} is not an olmOCR record ({cause})") from error

    paths = [PurePosixPath(page_name(document.metadata.source)) for document in documents]
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(set(paths)):
        depth += 1
    pages = {}
    for path, document in zip(paths, documents, strict=True):
        stem, spans = "/".join(path.parts[-depth:]), document.attributes.pdf_page_numbers
        if spans and spans[-1][1] != len(document.text):
            raise InputError(f"{name}: the text of {stem} was edited, and no longer fits its page offsets")
        paged = len(spans) > 1 or document.metadata.source.lower().endswith(".pdf")
        fallbacks = document.metadata.fallbacks
        notes = [f"olmOCR took {fallbacks} page(s) from the PDF's own text layer"] if fallbacks else []
        for start, end, page in spans:
            reading = Reading(text=markdown.plain(document.text[start:end]), notes=notes)
            pages[numbered(stem, page) if paged else stem] = reading
    return pages
