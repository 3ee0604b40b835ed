"""A reading against its gold, word by word: whole words keep Arabic letters joined."""

from dataclasses import dataclass
from typing import Literal

from collatio.text.alignment import align

_LONGEST = 800  # characters of one insertion that are shown; a loop may have a hundred times more

Kind = Literal["same", "gold", "read", "cut"]


@dataclass
class Piece:
    kind: Kind
    text: str


def diff(gold: str, reading: str) -> list[Piece]:
    """The gold's lines are kept."""
    lines = [words for line in gold.split("\n") if (words := line.split())]
    written, read = [word for words in lines for word in words], reading.split()
    shown = [word + (" " if at < len(words) else "\n") for words in lines for at, word in enumerate(words, 1)]
    pieces = []
    for block in align(written, read):
        there, here = "".join(shown[block.gold]), " ".join(read[block.reading])
        if block.same:
            pieces.append(Piece("same", there))
            continue
        pieces += [Piece("gold", there.rstrip()), Piece("same", " " * bool(there and here))]
        pieces.append(Piece("read", here[:_LONGEST]))
        if len(here) > _LONGEST:
            pieces.append(Piece("cut", f"{len(here) - _LONGEST:,} more characters"))
        pieces.append(Piece("same", there[-1:] or " "))
    return [piece for piece in pieces if piece.text]
