"""Training lines from a user's own page and its transcription."""

import unicodedata
from collections.abc import Iterable

from collatio.imaging import Picture
from collatio.page import Reading
from collatio.reader.direction import other_order
from collatio.reader.order import arrange
from collatio.reader.pieces import usual_size
from collatio.reader.reading import Reader
from collatio.reader.scripts import Script
from collatio.reader.strip import Cutter, Track
from collatio.training.data.aligned import align
from collatio.training.data.gold import drawn_tracks
from collatio.training.data.shards import MARGIN, Sample


def is_line(picture: Picture, gold: Reading) -> bool:
    return "\n" not in gold.text.strip() and picture.size[0] > 2.5 * picture.size[1]


def lessons(picture: Picture, gold: Reading, reader: Reader, script: Script) -> list[Sample]:
    """The reader's lines with the text aligned to them, and the gold's own lines where it draws them."""

    def samples(cutter: Cutter, pairs: Iterable[tuple[Track, str]], again: bool = False) -> list[Sample]:
        about = {"kind": "own", "document": "", "folded": "", "again": again}
        return [
            Sample(cutter.cut(track, MARGIN, script.stretch).pixels, {"text": label, **about})
            for track, text in pairs
            if (label := _label(text, script))
        ]

    if is_line(picture, gold):
        view = reader.view_of_line(picture)
        return samples(view.cutter, [(track, gold.text) for track in view.tracks])
    view, drawn = reader.view_of_page(picture), list(drawn_tracks(gold))
    tracks = [track for region in arrange(view.tracks, script.right_to_left) for track in region]
    readings = [reader.read_track(view, track).text for track in tracks]
    texts = align(readings, unicodedata.normalize("NFC", gold.text))
    found = samples(view.cutter, zip(tracks, texts, strict=True), again=bool(drawn))
    if not (drawn and tracks):
        return found
    zoom = picture.pixels.shape[1] / (gold.size or picture.size)[0]
    # Editors draw outlines loosely or tightly; lines must be cut at the size that the reader will use.
    fit = usual_size(tracks) / usual_size([track for track, _ in drawn])
    pairs = [(Track(track.baseline * zoom, track.size * fit), text) for track, text in drawn]
    return samples(Cutter(picture.pixels), pairs) + found


def _label(text: str, script: Script) -> str:
    """The user's own convention, in the form and order in which the model gives characters."""
    text = " ".join(unicodedata.normalize("NFC" if script.right_to_left else "NFD", text).split())
    return "".join(text[i] for i in other_order(text)) if script.right_to_left else text
