"""Scoring that ignores reading order: each chunk of the gold is looked for anywhere in the reading."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from pydantic import computed_field

from collatio.page import Reading, join_lines
from collatio.scoring.tally import Tally, ratio
from collatio.text.alignment import locate

# Sure matches claim their spans first, so that a lost chunk cannot take the place of one that resembles it.
_THRESHOLDS = (0.85, 0.55)
_LONGEST = 1000  # characters; a longer paragraph may well run over into another column
_MARKER = re.compile(r"\[[^\]]+\]")


class Chunks(Tally):
    chunks: int = 0
    chunks_located: int = 0
    characters: int = 0
    characters_located: int = 0
    edits: int = 0
    characters_read: int = 0

    @computed_field
    @property
    def coverage(self) -> float | None:
        return ratio(self.characters_located, self.characters)

    @computed_field
    @property
    def recovered_cer(self) -> float | None:
        return ratio(self.edits, self.characters_located)

    @computed_field
    @property
    def precision(self) -> float | None:
        return ratio(self.characters_located - self.edits, self.characters_read)

    @computed_field
    @property
    def recall(self) -> float | None:
        return ratio(self.characters_located - self.edits, self.characters)

    @computed_field
    @property
    def f1(self) -> float | None:
        both = self.characters + self.characters_read
        return ratio(2 * (self.characters_located - self.edits), both) if self.characters else None


def split_chunks(gold: Reading) -> list[str]:
    """The gold's regions, else its paragraphs, else its articles."""
    if gold.regions:
        blocks = [join_lines(list(lines)) for _, lines in groupby(gold.lines, key=lambda line: line.region)]
    else:
        blocks = re.split(r"\n\s*\n", gold.text)
    return [chunk for block in blocks for chunk in _cut(block, at_headlines=len(blocks) == 1)]


def _cut(block: str, at_headlines: bool) -> Iterator[str]:
    chunk = ""
    for line in block.splitlines(keepends=True):
        if chunk and (len(chunk) > _LONGEST or (at_headlines and _is_headline(line.strip()))):
            yield chunk
            chunk = ""
        chunk += line
    yield chunk


def _is_headline(line: str) -> bool:
    words = line.split()
    capitalised = sum(word[0].isupper() for word in words)
    short = 0 < len(words) <= 8 and len(line) <= 64
    return bool(_MARKER.fullmatch(line)) or (short and capitalised >= 0.8 * len(words))


def measure_chunks(chunks: Sequence[str], reading: str) -> Chunks:
    """No span is claimed twice. Spaces do not count, as those between chunks belong to none."""
    text = "".join(reading.split())
    waiting = sorted(filter(None, ("".join(chunk.split()) for chunk in chunks)), key=len, reverse=True)
    found = Chunks(chunks=len(waiting), characters=sum(map(len, waiting)), characters_read=len(text))
    free = [(0, len(text))]
    for threshold in _THRESHOLDS:
        candidates, waiting = waiting, []
        for chunk in candidates:
            roomy = [(low, high) for low, high in free if high - low >= threshold * len(chunk)]
            edits, start, end = locate(chunk, text, roomy)
            if 1 - edits / len(chunk) < threshold:
                waiting.append(chunk)
                continue
            found.chunks_located += 1
            found.characters_located += len(chunk)
            found.edits += edits
            at = next(at for at, (low, high) in enumerate(free) if low <= start and end <= high)
            free[at : at + 1] = [(free[at][0], start), (end, free[at][1])]
    return found
