"""The dictionaries and parallel texts that retrieval draws on."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from collatio.errors import InputError
from collatio.text.columns import by_heading, read_rows
from collatio.text.files import decode, read_bytes

Kind = Literal["dictionary", "parallel"]

MAX_ENTRIES = 500_000
ORIGINAL = (
    "latin",
    "arabic",
    "original",
    "transcription",
    "source_text",
    "src",
    "la",
    "ar",
    "text",
    "source",
)
TRANSLATION = ("translation", "english", "reference", "target", "target_text", "tgt", "en")

_COLUMNS = {
    "source": ("headword", "lemma", "word", "term", "abbreviated", "abbreviation", *ORIGINAL),
    "target": ("meaning", "definition", "gloss", "expanded", "expansion", *TRANSLATION),
}
_DEFINED = re.compile(r"(.+?)(?:\t|\s*[:=]\s*|\s+[-–—]\s+)(.+)")
_LONGEST_SHOWN = 400  # characters of each side


class Reference(NamedTuple):
    kind: Kind
    source: str  # a headword, or a passage in the original
    target: str

    @property
    def shown(self) -> str:
        return " = ".join(
            side if len(side) <= _LONGEST_SHOWN else side[:_LONGEST_SHOWN].rsplit(maxsplit=1)[0] + " …"
            for side in (self.source, self.target)
        )


def read_references(path: Path, kind: Kind) -> list[Reference]:
    """From a table, or from lines of text such as "headword: meaning"."""
    if kind == "dictionary" and path.suffix.lower() == ".txt":
        lines = decode(read_bytes(path), str(path)).split("\n")
        rows = [list(entry.groups()) for line in lines if (entry := _DEFINED.fullmatch(line.strip()))]
    else:
        rows = read_rows(path)
    if (headed := by_heading(rows, path, _COLUMNS, list(_COLUMNS))) is not None:
        pairs = [[row["source"], row["target"]] for row in headed]
    else:
        pairs = [list(filter(None, row)) for row in rows]
    if any(len(pair) > 2 for pair in pairs):
        raise InputError(f"{path}: has over two columns; head the two that count original and translation")
    whole = (pair for pair in pairs if len(pair) == 2 and all(pair))
    found = list(dict.fromkeys(Reference(kind, *(" ".join(side.split()) for side in pair)) for pair in whole))
    if not found:
        raise InputError(f"{path}: holds no rows of an original and its translation")
    if len(found) > MAX_ENTRIES:
        raise InputError(f"{path}: more than the limit of {MAX_ENTRIES:,} entries")
    return found
