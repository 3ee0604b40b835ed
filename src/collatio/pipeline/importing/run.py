"""Existing ALTO and PAGE transcriptions, as a workspace's checked pages."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel

from collatio.engines.scaling import rescale
from collatio.errors import InputError, RecordError, UsageError
from collatio.formats import xml
from collatio.formats.files import read_pages, split_suffix
from collatio.formats.names import page_name
from collatio.page import Correction, Page, Point, Reading, numbered
from collatio.pipeline.importing.images import Images
from collatio.pipeline.workers import cores
from collatio.sources import Scan, apply_metadata
from collatio.sources.folders import kind_of, resolve, walk
from collatio.text.files import read_bytes
from collatio.text.paths import Several, Where, path_of, paths_of
from collatio.workspace import Workspace
from collatio.workspace.record import clean, support, text_hash

IMPORTED = "import"  # in place of an engine's name
_log = logging.getLogger("collatio")
_SKEW = 0.05  # by which a file's page and its image may differ in shape


class Imported(BaseModel):
    names: list[str] = []  # the pages that now have the files' text, or had it from an earlier import
    kept: list[str] = []  # these had a correction of their own, which stays
    empty: list[str] = []  # files without text, which would pass for checked blank pages
    failures: dict[str, str] = {}  # the cause, by file


def import_pages(
    inputs: Several,
    out: Where,
    *,
    metadata: Where | None = None,
    report: Callable[[str], object] = _log.warning,
) -> Imported:
    """Load the ALTO and PAGE files among `inputs` into the workspace `out`, as checked pages.

    A file's image is sought beside it, then among the inputs, then among the workspace's own pages.
    A file that fails is listed in the result, and the others go on. `report` is told each warning.
    """
    paths = paths_of(inputs)
    workspace, result = Workspace(out), Imported()
    images = Images(paths, workspace)
    # By image, the file and which of its pages. Transkribus exports both formats, and PAGE is its own.
    sources: dict[tuple[str, int | None], tuple[Scan, Path, str]] = {}
    for file in sorted(dict.fromkeys(_files(paths, workspace)), key=lambda file: file.parent.name == "alto"):
        try:
            for part, scan in _pages(file, images, result):
                first = sources.setdefault((scan.source.location, scan.source.frame), (scan, file, part))[1]
                if first != file:
                    report(f"{file}: passed over, as {first} is of the same image")
        except (InputError, RecordError) as error:
            result.failures[str(file)] = str(error)
    if not sources:
        causes = [*result.failures.values(), *(f"{file}: holds no text" for file in result.empty)]
        raise UsageError(
            "\n".join(causes[:10]) or f"No ALTO or PAGE files found in {', '.join(map(str, paths))}"
        )

    scans = [scan for scan, _, _ in sources.values()]
    scans = apply_metadata(scans, path_of(metadata), report) if metadata else scans
    pages_of = lru_cache(maxsize=1)(read_pages)  # read again, as all the files together may not fit in memory
    names = workspace.enrol(scans)
    for name, scan, size, (_, file, part) in zip(names, scans, _sizes(scans), sources.values(), strict=True):
        try:
            reading = pages_of(file)[part]
            taken = _store(workspace, replace(scan, name=name), size.result(), reading, metadata is not None)
            (result.names if taken else result.kept).append(name)
            for note in reading.notes:
                report(f"{file}: {note}")
        except (InputError, RecordError) as error:
            result.failures[str(file)] = str(error)
    return result


def _files(paths: list[Path], workspace: Workspace) -> Iterator[Path]:
    for path in map(resolve, paths):
        if path.is_dir():
            walked = walk(path, {resolve(workspace.private)})
            found = [entry.path for entry in walked if not entry.path.name.startswith(".")]
        elif kind_of(path):  # an image stands for the file beside it
            found = [path.with_suffix(suffix) for suffix in (".xml", ".page.xml", ".alto.xml")]
        else:
            found = [path]
        yield from (file for file in found if file.suffix.lower() in (".xml", ".alto") and file.is_file())


def _pages(file: Path, images: Images, result: Imported) -> Iterator[tuple[str, Scan]]:
    """Nothing for XML of another kind, such as the METS file of an export."""
    root = xml.parse(read_bytes(file), str(file))
    if xml.local_name(root) not in ("alto", "PcGts"):
        return
    page = root.find("{*}Page")
    declared = root.findtext(".//{*}fileName", "") if page is None else page.get("imageFilename", "")
    stem = page_name((split_suffix(file.name) or (file.stem,))[0])
    stems = list(dict.fromkeys(filter(None, [stem, page_name(declared.strip()).rpartition("/")[2]])))
    readings = read_pages(file)
    for number, (part, reading) in enumerate(readings.items(), 1):
        if not reading.text.strip():
            result.empty.append(str(file) + f", page {number}" * (len(readings) > 1))
        else:
            yield part, images.of(file, [numbered(s, number) for s in stems] if len(readings) > 1 else stems)


def _sizes(scans: list[Scan]) -> Iterator[Future[Point]]:
    """Decoding is most of an import's work, so it runs a few pages ahead, on every core."""
    coming = deque[Future[Point]]()
    with ThreadPoolExecutor(cores()) as threads:
        for scan in scans:
            coming.append(threads.submit(lambda each: each.load(max_pixels=100_000).size, scan))
            if len(coming) > 2 * cores():
                yield coming.popleft()
        yield from coming


def _store(workspace: Workspace, scan: Scan, size: Point, reading: Reading, described: bool) -> bool:
    """False if the page keeps a correction of its own."""
    digest = scan.digest()
    reading.engine, reading.text = IMPORTED, clean(reading.text)
    reading.key = text_hash(reading.model_dump_json())
    for line in reading.lines:
        line.text = clean(line.text)
    # A page that the reader had to turn was exported, or transcribed elsewhere, standing upright.
    if (held := workspace.page(scan.name)) and held.rotation and held.size and held.size == reading.size:
        size, reading.rotation = held.size, held.rotation
    if reading.size and all(reading.size) and reading.size != size:
        if abs(reading.size[0] * size[1] / (reading.size[1] * size[0]) - 1) > _SKEW:
            reading.notes.append(
                f"its page is not of the shape of {scan.source.location}, so its lines may be off"
            )
        rescale(reading, reading.size, size)
    reading.size, taken = size, True

    def change(page: Page) -> None:
        nonlocal taken
        earlier = [each for each in page.readings if each.engine == IMPORTED]
        own = page.correction and page.correction.text not in [each.text for each in (*earlier, reading)]
        taken = not own
        if not own and not (page.correction and any(each.key == reading.key for each in earlier)):
            page.correction = Correction(
                text=reading.text,
                lines=reading.lines,
                regions=reading.regions,
                began_from=IMPORTED,
                checked=True,
            )
            page.size, page.rotation = size, reading.rotation
        support(page, reading)
        if described or not page.document:
            page.document, page.label, page.order = scan.document, scan.label, scan.order
        page.described, page.source = page.described or described, scan.source
        if page.digest is None:
            page.digest, page.stamp = digest, scan.stamp

    workspace.update(scan.name, change)
    return taken
