"""Lines from pages that are transcribed only as a whole: the reader finds them and the text labels them."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from collatio.reader.layout import find_lines
from collatio.reader.models import SHIPPED, Models
from collatio.reader.order import arrange
from collatio.reader.recognise import LineReader
from collatio.reader.scripts import LATIN
from collatio.reader.strip import Cutter
from collatio.text.files import decode
from collatio.training.convention import label
from collatio.training.data.gold import read_grey
from collatio.training.data.repositories import Snapshot
from collatio.training.data.shards import MARGIN, ShardWriter

_MOST_ERRORS = 0.45
_MOST_LINES = 60  # of one page, so that a newspaper does not outweigh twenty letters


def transcribed_pages(snapshot: Snapshot) -> Iterator[tuple[str, str, str]]:
    """Each allowed page's document, image path and text."""
    present = set(snapshot.files())
    for page in snapshot.repository.pages:
        image, text = f"benchmark-images/{page}.jpg", f"benchmark-txt/{page}.txt"
        if {image, text} <= present:
            yield page.rpartition("-")[0], image, decode(snapshot.read(text), text)


def align_repository(snapshot: Snapshot, model: Path | None, lines: ShardWriter) -> None:
    models = Models(model or SHIPPED)
    reader = LineReader(models, LATIN)
    for document, image, text in transcribed_pages(snapshot):
        grey = read_grey(snapshot.read(image))
        cutter = Cutter(grey)
        tracks = [
            track for region in arrange(find_lines(grey, models["layout.onnx"]).tracks) for track in region
        ]
        readings = [reader.read(cutter, track).text for track in tracks]
        found = [pair for pair in zip(tracks, align(readings, text), strict=True) if pair[1]]
        for track, words in found[:: 1 + len(found) // _MOST_LINES]:
            if "[" not in words and (labelled := label(words, "print")):
                about = {"kind": "aligned", "document": f"{snapshot.repository.name}/{document}"}
                lines.add(cutter.cut(track, MARGIN).pixels, text=labelled, folded="", **about)


def align(readings: list[str], transcription: str) -> list[str]:
    """For each line as read, its words in the transcription, or "" where they cannot be told for sure."""
    gold, read = " ".join(transcription.split()), " ".join(readings)
    place = np.full(len(read) + 1, len(gold))
    for span in Levenshtein.opcodes(read, gold):
        length = span.src_end - span.src_start
        place[span.src_start : span.src_end] = np.linspace(span.dest_start, span.dest_end, length, False)
    starts = np.array([word.start() for word in re.finditer(r"\S+", gold)] + [len(gold) + 1])
    labels, offset = [], 0
    for reading in readings:
        first, last = (
            int(abs(starts - place[min(at, len(read))]).argmin())
            for at in (offset, offset + len(reading) + 1)
        )
        offset += len(reading) + 1
        # The page's alignment drifts by a word here and there, so try the neighbouring cuts too.
        cuts = [
            gold[starts[i] : starts[j] - 1]
            for i in range(max(0, first - 1), first + 2)
            for j in range(max(i + 1, last - 1), min(last + 2, len(starts)))
        ]
        best = min(cuts, key=lambda cut: Levenshtein.normalized_distance(cut, reading), default="")
        labels.append(best if _agrees(reading, best) else "")
    return labels


def _agrees(reading: str, words: str) -> bool:
    """Transcribers join a word broken across lines, so the two ends must match as well as the whole."""
    if len(words) < 6 or reading.endswith("-") != words.endswith("-"):
        return False
    errors = Levenshtein.normalized_distance(reading, words)
    steps = Levenshtein.editops(reading, words)
    unmatched = [step.src_pos for step in steps if step.tag != "replace"]
    at_ends = max(sum(at <= 2 for at in unmatched), sum(at >= len(reading) - 2 for at in unmatched))
    return errors <= _MOST_ERRORS and at_ends <= 1 and abs(len(reading) - len(words)) <= 1 + 0.6 * len(steps)
