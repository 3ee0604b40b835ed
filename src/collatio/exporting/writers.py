"""The formats, and how each makes its files from the pages."""

import io
import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Literal, NamedTuple
from urllib.parse import quote

from PIL import Image, ImageDraw, ImageStat

from collatio.cataloguing.store import stored
from collatio.errors import RecordError
from collatio.exporting.methods import methods
from collatio.exporting.task import Task
from collatio.formats import alto, docx, hocr, iiif, markdown, pagexml, pdf, table, tei_writing
from collatio.formats.leaf import Leaf
from collatio.page import FORMAT, Point, bounds
from collatio.text.profiles import GAP

Unit = Literal["page", "document"]


class Format(NamedTuple):
    about: str
    write: Callable[[Task], None]
    by: tuple[Unit, ...]  # the first is the default
    takes_layer: bool = False


def _file(suffix: str, make: Callable[[Task], bytes]) -> Callable[[Task], None]:
    return lambda task: task.setting.to.write(task.stem + suffix, make(task))


def _txt(task: Task) -> bytes:
    texts = (f"[{leaf.gap}]" if leaf.gap else leaf.page.text for leaf in task.leaves())
    return "\f".join(text and text + "\n" for text in texts).encode()


def _csv(task: Task) -> None:
    def leaves() -> Iterator[Leaf]:
        for leaf in task.leaves():
            for number, block in enumerate((block for block in leaf.blocks if block.cells), 1):
                task.setting.to.write(f"{leaf.page.name}-table{number}.csv", table.write(block.table))
            yield leaf

    task.setting.to.write(f"{task.stem}.csv", table.write(table.line_rows(leaves())))


def _jsonl(task: Task) -> None:
    facts = {
        "status",
        "error",
        "label",
        "order",
        "document",
        "source",
        "chosen",
        "expected_cer",
        "size",
        "rotation",
        "flags",
    }
    with task.setting.to.open(f"{task.stem}.jsonl") as file:
        for leaf in task.with_layers(task.leaves()):
            page = leaf.page
            row = {"format": FORMAT, "page": page.name, "text": None if leaf.gap else page.text}
            row |= {"corrected": page.correction is not None, "checked": leaf.checked}
            row |= page.model_dump(include=facts)
            row["lines"] = [line.model_dump(exclude_defaults=True) for line in page.lines]
            row["tables"] = [block.table for block in leaf.blocks if block.cells]
            row["layers"] = {name: layer.text for name, layer in page.layers.items() if not layer.stale}
            file.write(json.dumps(row, ensure_ascii=False).encode() + b"\n")


def _tei(task: Task) -> bytes:
    facts: dict[str, str] = {}
    with suppress(RecordError):  # the transcription does not depend on it
        page = task.setting.workspace.page(task.names[0]) if task.whole else None
        if page and page.document and (record := stored(task.setting.workspace, page.document)):
            if not record.stale:
                facts = record.model_dump(include={"author", "title", "place", "date"}, exclude_none=True)
            facts |= {str(field): value for field, value in record.confirmed.items() if value}
    return tei_writing.write(task.with_layers(task.illustrated(linked=True)), facts)


def _pdf(task: Task) -> None:
    def pages() -> Iterator[tuple[Leaf, pdf.Scan]]:
        for leaf, image in task.placed():
            if image:
                yield leaf, image.for_pdf()
            else:  # an empty sheet would pass for a blank page
                notice = Image.new("1", (1240, 1754), 1)
                ImageDraw.Draw(notice).text((150, 200), leaf.gap or "", font_size=48)
                leaf.size = notice.size
                yield leaf, pdf.Scan(notice, dpi=150)

    with task.setting.to.open(f"{task.stem}.pdf", task.location) as file:
        pdf.write(pages(), file)


def _iiif(task: Task) -> bytes:
    address = f"{task.setting.base_url.rstrip('/')}/{quote(task.stem)}.json"
    if task.whole:
        return iiif.write_manifest(task.illustrated(linked=True, always=True), address)
    return iiif.write_page(next(task.placed())[0], address)


def _lines(task: Task) -> None:
    from collatio.imaging.outlines import box_if_crossed

    leaf, image = next(task.placed())
    if not (image and leaf.lines):
        return
    if not leaf.checked:
        note = "had not been checked, so their texts hold errors; --checked leaves those out"
        task.setting.notes[note] += 1
    scan = image.upright()
    zoom, outlines = scan.width / leaf.size[0], {}
    for number, (line, start, _, _) in enumerate(leaf.lines, 1):
        polygon = [
            (round(x * zoom), round(y * zoom)) for x, y in box_if_crossed(line.polygon) or line.polygon
        ]
        left, top, right, bottom = bounds(polygon)
        if not (start in leaf.guessed or GAP in line.text or left == right or top == bottom):
            outlines[number] = polygon
    with ThreadPoolExecutor() as threads:  # Pillow encodes on any number of cores
        for number, data in zip(outlines, threads.map(partial(_cut, scan), outlines.values()), strict=True):
            stem, text = f"{task.stem}-l{number:03}", leaf.lines[number - 1].line.text
            task.setting.to.write(f"{stem}.png", data)
            task.setting.to.write(f"{stem}.gt.txt", f"{text}\n".encode())


def _cut(scan: Image.Image, polygon: list[Point]) -> bytes:
    left, top, _, _ = box = bounds(polygon)
    crop, data = scan.crop(box), io.BytesIO()
    # Outside its outline a line's box holds its neighbours' ink, which becomes the paper's colour.
    outside = Image.new("1", crop.size, 1)
    ImageDraw.Draw(outside).polygon([(x - left, y - top) for x, y in polygon], fill=0)
    crop.paste(Image.new(crop.mode, crop.size, tuple(ImageStat.Stat(crop).median)), mask=outside)
    crop.save(data, "PNG", compress_level=1)
    return data.getvalue()


_PAGE: tuple[Unit, ...] = ("page",)
_EITHER: tuple[Unit, ...] = ("page", "document")
_WHOLE = _EITHER[::-1]
FORMATS = {
    "txt": Format("Plain text", _file(".txt", _txt), _EITHER, takes_layer=True),
    "md": Format(
        "Markdown", _file(".md", lambda task: markdown.write(task.leaves(), task.whole)), _EITHER, True
    ),
    "docx": Format("Word", _file(".docx", lambda task: docx.write(task.leaves(), task.whole)), _WHOLE, True),
    "csv": Format("A spreadsheet with a row for each line", _csv, _WHOLE),
    "jsonl": Format("JSON, a line for each page", _jsonl, _WHOLE),
    "alto": Format(
        "ALTO 4.4, for eScriptorium and libraries",
        _file(".xml", lambda task: alto.write(next(task.illustrated()))),
        _PAGE,
    ),
    "page": Format("PAGE 2019", _file(".xml", lambda task: pagexml.write(next(task.illustrated()))), _PAGE),
    "page-2013": Format(
        "PAGE 2013, for Transkribus",
        _file(".xml", lambda task: pagexml.write(next(task.illustrated()), 2013)),
        _PAGE,
    ),
    "hocr": Format("hOCR", _file(".hocr", lambda task: hocr.write(task.illustrated())), _EITHER),
    "tei": Format("TEI, for editions", _file(".xml", _tei), _WHOLE),
    "pdf": Format("The scans as a searchable PDF", _pdf, _WHOLE),
    "iiif": Format("IIIF annotations", _file(".json", _iiif), _WHOLE),
    "lines": Format("Images of lines with their texts, for training", _lines, _PAGE),
    "methods": Format(
        "A paragraph on the method, for a paper",
        _file(".txt", lambda task: methods(task.pages(with_readings=True)).encode()),
        ("document",),
    ),
}
