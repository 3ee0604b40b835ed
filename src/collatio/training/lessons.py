"""Training lines from a user's own page and its transcription."""

import unicodedata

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
    """The gold's own lines where it draws them, or else the reader's lines with the text aligned to them."""
    view = reader.view_of_line(picture) if is_line(picture, gold) else reader.view_of_page(picture)
    cutter, drawn = view.cutter, list(drawn_tracks(gold))
    if is_line(picture, gold):
        pairs = [(track, gold.text) for track in view.tracks]
    elif drawn and view.tracks:
        cutter, zoom = Cutter(picture.pixels), picture.pixels.shape[1] / (gold.size or picture.size)[0]
        # Editors draw outlines loosely or tightly; lines must be cut at the size that the reader will use.
        fit = usual_size(view.tracks) / usual_size([track for track, _ in drawn])
        pairs = [(Track(track.baseline * zoom, track.size * fit), text) for track, text in drawn]
    else:
        tracks = [track for region in arrange(view.tracks, script.right_to_left) for track in region]
        readings = [reader.read_track(view, track).text for track in tracks]
        pairs = list(zip(tracks, align(readings, unicodedata.normalize("NFC", gold.text)), strict=True))
    about = {"kind": "own", "document": "", "folded": ""}
    return [
        Sample(cutter.cut(track, MARGIN, script.stretch).pixels, {"text": label, **about})
        for track, text in pairs
        if (label := _label(text, script))
    ]


def _label(text: str, script: Script) -> str:
    """The user's own convention, in the form and order in which the model gives characters."""
    text = " ".join(unicodedata.normalize("NFC" if script.right_to_left else "NFD", text).split())
    return "".join(text[i] for i in other_order(text)) if script.right_to_left else text
