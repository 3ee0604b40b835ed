"""The cache that training reads: grey images end to end in one mapped file, with an index beside it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from collatio.reader.strip import Array
from collatio.text.language import language_of
from collatio.training.data.repositories import repositories

MARGIN = 6  # spare rows above and below each cached line
PAGE_LINE_SIZE = 20  # cached pages are scaled so that their usual line has this size
# With no real Arabic to validate on, two fonts stand for unseen type and unseen hands.
_HELD_FONTS = {
    f"arabic-{style}/{font}"
    for style in ("print", "hand")
    for font in ("KacstPen.ttf", "PakType Tehreer.ttf")
}


@dataclass
class Sample:
    pixels: Array
    about: dict[str, Any]


class ShardWriter:
    """The index is written last, so a shard that has one is whole."""

    def __init__(self, stem: Path) -> None:
        stem.parent.mkdir(parents=True, exist_ok=True)
        self._index = stem.with_name(stem.name + ".json")
        self._pixels = stem.with_name(stem.name + ".bin").open("wb")
        self._entries: list[dict[str, Any]] = []

    def add(self, pixels: Array, **about: Any) -> None:
        self._entries.append({"offset": self._pixels.tell(), "shape": pixels.shape, **about})
        self._pixels.write(pixels.tobytes())

    def finish(self) -> int:
        self._pixels.close()
        partial = self._index.with_suffix(".part")
        partial.write_text(json.dumps(self._entries), "utf-8")
        partial.replace(self._index)
        return len(self._entries)


def read_shards(folder: Path) -> Iterator[Sample]:
    for index in sorted(folder.glob("*.json")):
        entries = json.loads(index.read_text("utf-8"))
        if not entries:
            continue
        pixels = np.asarray(np.memmap(index.with_suffix(".bin"), np.uint8, "r"))
        for entry in entries:
            start, (height, width) = entry["offset"], entry["shape"]
            yield Sample(pixels[start : start + height * width].reshape(height, width), entry)


def languages(lines: list[Sample]) -> list[str | None]:
    """Of each line, by the text of its whole document."""
    texts = defaultdict(list)
    for line in lines:
        texts[line.about["document"]].append(line.about["text"])
    found = {document: language_of(" ".join(own)) for document, own in texts.items()}
    return [found[line.about["document"]] for line in lines]


def split(folder: Path) -> tuple[list[Sample], list[Sample]]:
    """Training and validation samples, parted by document."""
    held = {f"{each.name}/{document}" for each in repositories() for document in each.validation}
    held |= _HELD_FONTS
    parts: tuple[list[Sample], list[Sample]] = ([], [])
    for sample in read_shards(folder):
        parts[sample.about["document"] in held].append(sample)
    return parts
