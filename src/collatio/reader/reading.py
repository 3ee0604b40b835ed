"""From a page's pixels to its reading: layout, script, order, lines, and how far to trust them."""

from dataclasses import dataclass, field, replace
from functools import cache, partial

import cv2
import numpy as np

from collatio.imaging import Picture
from collatio.page import Flag, Line, Reading, Region, bounds, join_lines
from collatio.reader.doubt import judge
from collatio.reader.layout import find_lines, only_line
from collatio.reader.models import Models
from collatio.reader.order import arrange
from collatio.reader.recognise import LineReader
from collatio.reader.scripts import SCRIPTS, Script
from collatio.reader.strip import Array, Cutter, Track
from collatio.text.language import language_of

_PLAIN_FIT = 0.84  # lines that read this surely in one script are not tried in another
_POOR_FIT = 0.6  # a page that reads less surely may be upside down, or a negative
_SAMPLE = 5  # lines on which a script or a turn is tried
_GLANCED = 40  # lines from which the language is told


@dataclass
class View:
    """The page turned one way, with its lines and the script in which they read best."""

    turns: int
    size: tuple[int, int]
    cutter: Cutter
    tracks: list[Track]
    script: Script
    fit: float
    language: str | None = None
    has_text: bool = False  # by the layout model, whether or not it found lines

    @property
    def merit(self) -> float:
        """About how much of the page reads with assurance."""
        return self.fit**6 * sum(track.length for track in self.tracks)


@dataclass
class Reader:
    models: Models = field(default_factory=Models)
    scripts: tuple[Script, ...] = SCRIPTS
    language: str | None = None  # to assume where a page's own cannot be told

    def __post_init__(self) -> None:
        self._readers = cache(partial(LineReader, self.models))  # a script's model loads on first use

    def page(self, picture: Picture) -> Reading:
        return self._read(self.view_of_page(picture))

    def line(self, picture: Picture) -> Reading:
        """For an image that holds one line."""
        return self._read(self.view_of_line(picture))

    def view_of_page(self, picture: Picture) -> View:
        view = self._upright(picture)
        if view.fit < _POOR_FIT and _is_light_on_dark(picture.pixels):  # as negative microfilm is
            negative = self._upright(Picture(255 - picture.pixels, picture.size))
            view = negative if negative.merit > view.merit else view
        return view

    def _upright(self, picture: Picture) -> View:
        layout = find_lines(picture.pixels, self.models["layout.onnx"])
        best = self._view(picture, 0, layout.tracks)
        # The layout model only proposes a turn. The line models decide, by which way they read better.
        if layout.turns:
            proposals = [turns for turns in (layout.turns, (layout.turns + 2) % 4) if turns]
        else:
            proposals = [2] if layout.tracks and best.fit < _POOR_FIT else []
        for turns in proposals:
            turned = _turned(picture, turns)
            view = self._view(turned, turns, find_lines(turned.pixels, self.models["layout.onnx"]).tracks)
            # Upside down, the same lines are found, so only reading them clearly better counts.
            if view.merit > 1.2 * best.merit and (abs(turns - best.turns) != 2 or view.fit > best.fit + 0.05):
                best = view
            if best is view and view.fit > _PLAIN_FIT:
                break
        best.has_text = layout.has_text
        return best

    def view_of_line(self, picture: Picture) -> View:
        return self._view(picture, 0, only_line(picture.pixels, self.models["layout.onnx"]))

    def _view(self, picture: Picture, turns: int, tracks: list[Track]) -> View:
        view = View(turns, picture.size, Cutter(picture.pixels, picture.size), tracks, self.scripts[0], 0)
        if not tracks:
            return view

        def improves(script: Script, zoom: float) -> bool:
            resized = [replace(track, size=track.size * zoom) for track in tracks]
            fit = self._readers(script).fit(view.cutter, _sample(resized, _SAMPLE))
            if better := fit > view.fit:
                view.script, view.fit, view.tracks = script, fit, resized
            return better

        for script in self.scripts:
            if view.fit < _PLAIN_FIT:
                improves(script, 1)
        # Hands differ in how tall they are for their line spacing, so find the size that reads best.
        if view.fit < _PLAIN_FIT and len(tracks) > 1:
            for step in (1.2, 1 / 1.2):
                if improves(view.script, step):
                    improves(view.script, step**2)
                    break
        return view

    def _read(self, view: View) -> Reading:
        reading = Reading(size=view.size, rotation=90 * view.turns)
        if view.tracks:
            self._describe(view, reading)
        # What is no writing must go before the ordering, or a stain across a gutter would join two columns.
        read = {track: self.read_track(view, track) for track in view.tracks}
        self._recover(view, read)
        kept = [track for track, line in read.items() if _belongs(line, view.size[0])]
        for tracks in arrange(kept, view.script.right_to_left):
            lines = [read[track] for track in tracks]
            for line, track in zip(lines, tracks, strict=True):
                line.region, line.cell = len(reading.regions), track.cell
            hull = cv2.convexHull(np.array([point for line in lines for point in line.polygon], np.int32))
            reading.regions.append(Region(kind=tracks[0].role, polygon=hull.reshape(-1, 2).tolist()))
            reading.lines += lines
        if reading.lines:
            reading.text, reading.script = join_lines(reading.lines), view.script.code
            judge(reading)
            return reading
        flag = Flag(kind="unreadable", note="there seems to be writing, but none was read")
        return Reading(size=view.size, rotation=reading.rotation, flags=[flag] * view.has_text)

    def _describe(self, view: View, reading: Reading) -> None:
        """Settle the language, which the spelling depends on, and whether the page is print or hand."""
        reader = self._readers(view.script)
        sample = view.tracks if len(view.tracks) <= _GLANCED else _sample(view.tracks, _GLANCED)
        text = " ".join(reader.glance(view.cutter, track) for track in sample)
        view.language = reading.language = language_of(text) or self.language
        hands = [reader.look(view.cutter, track).hand for track in sample]
        if None not in hands:
            share = np.average(np.array(hands), weights=[track.length for track in sample])
            reading.writing = "hand" if share > 0.5 else "print"

    def _recover(self, view: View, read: dict[Track, Line]) -> None:
        """A long line that does not read is show-through if it is faint. If not, it must not vanish."""
        lost = [
            track for track, line in read.items() if _sureness(line) < 0.45 and track.length > 5 * track.size
        ]
        legible = [track for track, line in read.items() if _sureness(line) > _POOR_FIT]
        if not lost or not legible:
            return
        reader = self._readers(view.script)
        usual = np.median([view.cutter.cut(track).contrast for track in _sample(legible, _SAMPLE)])
        for track in lost:
            strip, inked, *_ = reader.look(view.cutter, track)
            if strip.contrast < 0.55 * usual or len(inked) < 0.3 * strip.pixels.shape[1]:
                continue
            # The layout model may have found either edge of the small letters.
            tries = (
                reader.read(view.cutter, track.upside_down(rise), view.language) for rise in (0, 0.2, 0.4)
            )
            turned = max(tries, key=lambda line: _sureness(line) * len(line.text))
            room = track.length / track.size
            if _sureness(turned) > _PLAIN_FIT and len(turned.text) > room:
                read[track] = turned
            elif len(read[track].text) < 0.7 * room:
                read[track] = reader.unread(view.cutter, track)

    def read_track(self, view: View, track: Track) -> Line:
        line = self._readers(view.script).read(view.cutter, track, view.language)
        # On a page that reads well, a line that does not may be in the other script.
        if view.fit > _PLAIN_FIT and _sureness(line) < 0.75 and track.length > 5 * track.size:
            for script in self.scripts:
                if (
                    script != view.script
                    and (other := self._readers(script)).fit(view.cutter, [track]) > _PLAIN_FIT
                ):
                    return other.read(view.cutter, track)
        return line


def _sureness(line: Line) -> float:
    return line.confidence or 0


def _sample(tracks: list[Track], count: int) -> list[Track]:
    """Of the longer lines, some from all over the page."""
    usual = np.median([track.length for track in tracks])
    longer = [track for track in tracks if track.length >= usual]
    return longer[:: -(-len(longer) // count)]


def _is_light_on_dark(grey: Array) -> bool:
    """Strokes are the few pixels that stand far out from their surroundings."""
    step = 1 + max(grey.shape) // 1000
    small = np.ascontiguousarray(grey[::step, ::step])
    relief = small - cv2.medianBlur(small, 21).astype(np.float32)
    return bool((relief * relief * relief).mean() > 0)


def _turned(picture: Picture, turns: int) -> Picture:
    width, height = picture.size
    pixels = np.ascontiguousarray(np.rot90(picture.pixels, -turns))
    return Picture(pixels, (height, width) if turns % 2 else (width, height))


def _belongs(line: Line, width: int) -> bool:
    """Stains and ornaments read as a few unsure characters, as do the cut ends of the facing page."""
    if not line.text:
        return False
    left, _, right, _ = bounds(line.polygon)
    is_cut = (right < 0.1 * width and left < 0.005 * width) or (left > 0.9 * width and right > 0.995 * width)
    if is_cut:
        return _sureness(line) > 0.95
    return len(line.text) > 8 or _sureness(line) > 0.6
