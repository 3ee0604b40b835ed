"""Cached lines and pages from repositories of ALTO or PAGE files, or of line images beside their texts."""

import io
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

import cv2
import numpy as np
from PIL import Image, ImageOps

from collatio.formats import alto, pagexml, xml
from collatio.imaging.outlines import box_if_crossed
from collatio.page import Reading
from collatio.reader.strip import Array, Cutter, Track, track_of_line_image
from collatio.training.convention import folded_letters, label
from collatio.training.data.repositories import Snapshot
from collatio.training.data.shards import MARGIN, PAGE_LINE_SIZE, ShardWriter

_IMAGES = {".jpg", ".jpeg", ".png", ".tif"}
# Folders that part a document's files by type or use, and so do not name the document.
_PLAIN_FOLDERS = {"alto", "page", "GT", "GT-pairs", "ground_truth", "train", "test", "xml_alto"}
_ROLES = {
    "InterlinearLine": "gloss",
    "MarginTextZone": "margin",
    "RunningTitleZone": "furniture",
    "NumberingZone": "furniture",
    "QuireMarksZone": "furniture",
    "MainZone": "text",
    "TitlePageZone": "text",
}


def cut_repository(snapshot: Snapshot, lines: ShardWriter, pages: ShardWriter) -> None:
    kind = snapshot.repository.kind
    for document, image, gold in gold_files(snapshot):
        about = {"document": f"{snapshot.repository.name}/{document}", "kind": kind}
        if gold.endswith(".txt"):
            if text := label(snapshot.read(gold).decode("utf-8"), kind):
                grey = read_grey(snapshot.read(image))
                grey = np.pad(grey, 2, constant_values=int(np.percentile(grey, 70)))
                strip = Cutter(grey).cut(track_of_line_image(grey), MARGIN)
                lines.add(strip.pixels, text=text, folded="", **about)
        elif (reading := read_gold(snapshot, gold)).size:
            _cut_page(snapshot.read(image), reading, reading.size, about, lines, pages)


def read_gold(snapshot: Snapshot, path: str) -> Reading:
    root = xml.parse(snapshot.read(path), path)
    return (alto if root.tag.endswith("alto") else pagexml).read(root)


def read_grey(data: bytes, reduction: int = 1) -> Array:
    with Image.open(io.BytesIO(data)) as image:
        image.draft("L", (image.width // reduction, image.height // reduction))
        return np.asarray(ImageOps.exif_transpose(image).convert("L"))


def add_page(pages: ShardWriter, grey: Array, tracks: list[Track], **about: object) -> None:
    usual = float(np.median([track.size for track in tracks])) if tracks else PAGE_LINE_SIZE
    factor = min(1, PAGE_LINE_SIZE / usual, 2400 / max(grey.shape))
    scaled = [track.scaled(factor) for track in tracks]
    pages.add(
        cv2.resize(grey, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA),
        tracks=[[track.baseline.round(1).tolist(), track.size, track.role] for track in scaled],
        **about,
    )


def gold_files(snapshot: Snapshot) -> Iterator[tuple[str, str, str]]:
    """Each image's document, path and gold file, preferring the normalised copy that some sets keep."""
    paths = [PurePosixPath(name) for name in snapshot.files()]
    suffix = ".xml" if any(path.suffix == ".xml" for path in paths) else ".txt"
    gold = defaultdict(list)
    for path in paths:
        if path.suffix == suffix:
            stem = path.stem.removesuffix(".chocomufin").removesuffix(".mufichecker").removesuffix(".gt")
            gold[stem].append(path)
    for image in paths:
        if image.suffix.lower() in _IMAGES:
            namesakes = gold[image.stem.removesuffix(".tif")]
            near = [path for path in namesakes if path.is_relative_to(image.parent)]
            if near:
                best = max(near, key=lambda path: len(path.name))
                document = "/".join(part for part in best.parent.parts if part not in _PLAIN_FOLDERS)
                yield document, str(image), str(best)


def _cut_page(
    data: bytes,
    reading: Reading,
    size: tuple[int, int],
    about: dict[str, str],
    lines: ShardWriter,
    pages: ShardWriter,
) -> None:
    found = list(drawn_tracks(reading))
    if not found:
        return
    usual = float(np.median([track.size for track, _ in found]))
    grey = read_grey(data, reduction=2 if usual > 76 else 1)
    factor = grey.shape[1] / size[0]
    if factor not in (0.5, 1) and abs(grey.shape[0] / size[1] / factor - 1) > 0.02:
        return  # the gold was drawn on another crop or rotation of this image
    cutter = Cutter(grey)
    folded = folded_letters(reading.text, about["kind"])
    for track, text in found:
        # Outlines are noisy, so a line of about the page's usual size is drawn towards it.
        if 0.65 < track.size / usual < 1.5:
            track.size = (track.size * usual**2) ** (1 / 3)
        if text and (labelled := label(text, about["kind"])):
            lines.add(cutter.cut(track.scaled(factor), MARGIN).pixels, text=labelled, folded=folded, **about)
    add_page(pages, grey, [track.scaled(factor) for track, _ in found], **about)


def drawn_tracks(reading: Reading) -> Iterator[tuple[Track, str]]:
    for line in reading.lines:
        if len(line.baseline) < 2 or len(line.polygon) < 3:
            continue
        outline = np.array(box_if_crossed(line.polygon) or line.polygon, np.float32)
        zone = "" if line.region is None else reading.regions[line.region].kind
        role = _ROLES.get(line.kind or "") or next((r for k, r in _ROLES.items() if zone.startswith(k)), "")
        track = Track(np.array(line.baseline, np.float32), 0, role)
        if track.length > 4:
            track.size = cv2.contourArea(outline) / track.length
            if track.size > 6:
                yield track, line.text
