"""The pages of files on disk."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from collatio.errors import InputError
from collatio.imaging import page_frames
from collatio.page import Document, Source, numbered
from collatio.sources import files
from collatio.sources.files import ImageFile, printable
from collatio.sources.folders import Entry, contents_of
from collatio.sources.scan import Origin, Scan, Unreadable


class LocalPages:
    """Remembers the folders and TIFF files that it has seen, so it serves one listing only."""

    def __init__(self) -> None:
        self.contents = cache(contents_of)
        self._frames = cache(page_frames)
        self._folder = cache(self._read_folder)

    def scans(self, entry: Entry, input_name: str) -> Iterator[Scan]:
        path, location = entry.path, printable(entry.path)
        # In scan.001 the number is all that tells the pages apart.
        suffix = "" if entry.error or path.suffix[1:].isdigit() else path.suffix
        frames = self._frames(path) if entry.kind == "tiff" else [0]
        if entry.error or entry.kind == "pdf" or len(frames) > 1:
            document, order = Document(location=location, title=printable(path.name.removesuffix(suffix))), 1
        else:
            document, orders = self._folder(str(path).removesuffix(path.name))  # quicker than its parent
            order = orders.get(path.name, len(orders) + 1)
        whole = Scan(
            name=printable(entry.relative.removesuffix(suffix) or input_name),
            input_name=printable(input_name),
            suffix=printable(suffix[1:]),
            source=Source(location=location),
            document=document,
            order=order,
            stamp=files.stamp(path),
            origin=ImageFile(path, frames[0]),
        )
        if entry.error:
            yield replace(whole, origin=Unreadable(str(files.unreadable(path, entry.error))))
        elif entry.kind == "pdf":
            yield from _pdf_scans(path, whole)
        elif len(frames) > 1:
            for number, frame in enumerate(frames, 1):
                yield _page_of(whole, number, ImageFile(path, frame, number))
        else:
            yield whole

    def _read_folder(self, location: str) -> tuple[Document, dict[str, int]]:
        """An image's order is its place in its folder, whichever of its neighbours were asked for."""
        folder = Path(location)
        try:
            kinds = self.contents(folder)
        except OSError:
            kinds = {}
        images = [
            name
            for name, kind in kinds.items()
            if kind == "image" or (kind == "tiff" and len(self._frames(folder / name)) == 1)
        ]
        document = Document(location=printable(folder), title=printable(folder.name))
        return document, {name: order for order, name in enumerate(images, 1)}


def _pdf_scans(path: Path, whole: Scan) -> Iterator[Scan]:
    from collatio.sources import pdf

    try:
        title, labels = pdf.describe(path)
    except InputError as error:
        # As page 1, so that the failure is replaced once the file is repaired.
        yield _page_of(whole, 1, Unreadable(str(error)))
        return
    if title:
        whole = replace(whole, document=whole.document.model_copy(update={"title": title}))
    for number, label in enumerate(labels, 1):
        yield _page_of(whole, number, pdf.PdfPage(path, number), label)


def _page_of(whole: Scan, number: int, origin: Origin, label: str = "") -> Scan:
    source = Source(location=whole.source.location, frame=number)
    name = numbered(whole.name, number)
    return replace(whole, name=name, source=source, label=label, order=number, origin=origin)
