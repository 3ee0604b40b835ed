"""From what the user typed to a list of pages."""

import glob
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from collatio.errors import UsageError
from collatio.sources.files import printable
from collatio.sources.folders import Entry, head, is_folder, kind_of, natural_key, resolve, walk
from collatio.sources.local import LocalPages
from collatio.sources.ranges import parse_ranges
from collatio.sources.scan import Scan, Unreadable


@dataclass
class Listing:
    scans: list[Scan] = field(default_factory=list)
    passed_over: list[Path] = field(default_factory=list)  # stray files and hidden folders


def find(
    inputs: Sequence[str | Path], *, pages: str | None = None, cache: Path, ignore: Path | None = None
) -> Listing:
    """List the pages of `inputs`, each once, without reading any pixels.

    `pages` counts within each input. IIIF images will be kept in `cache`. The folder `ignore` is left
    out where it lies inside an input.
    """
    wanted = parse_ranges(pages)
    finder = _Finder(resolve(cache), ignore)
    expanded = [each for given in inputs for each in _expand(given)]
    found: dict[tuple[str, int | None], Scan] = {}
    longest, last = 0, wanted.last
    for given in expanded:
        for number, scan in enumerate(finder.scans(given, alone=len(expanded) == 1), 1):
            if number > last:
                break
            longest = max(longest, number)
            if pages is None or number in wanted or _hides_pages(scan):
                found.setdefault((scan.source.location, scan.source.frame), scan)
    if longest and not found:
        raise UsageError(f"--pages {pages} selects nothing: the longest input ends at page {longest}")
    return Listing(list(found.values()), list(dict.fromkeys(finder.passed_over)))


def _hides_pages(scan: Scan) -> bool:
    """A PDF or folder that does not open may hold the wanted pages. A canvas is always one page."""
    return isinstance(scan.origin, Unreadable) and scan.source.location == scan.document.location


def _expand(given: str | Path) -> Sequence[str | Path]:
    """Addresses stay strings; the rest become paths that exist. Windows shells expand no ~ or wildcard."""
    if isinstance(given, str) and given.lower().startswith(("http://", "https://")):
        return [given]
    if given == "":
        raise UsageError("An input is empty: give a file, a folder or the address of a IIIF manifest")
    for text in (str(given), os.path.expanduser(given)):  # noqa: PTH111 (Path raises for an unknown user)
        if os.path.lexists(text):
            return [Path(text)]
    # Brackets are common in folder names and are no wildcard on Windows.
    matches = [Path(match) for match in glob.glob(text.replace("[", "[[]"), recursive=True)]  # noqa: PTH207
    if not matches:
        cause = "no file matches" if "*" in text or "?" in text else "no such file or folder"
        raise UsageError(f"{printable(given)}: {cause}")
    return sorted(matches, key=lambda path: [natural_key(part) for part in path.parts])


class _Finder:
    def __init__(self, cache: Path, ignore: Path | None) -> None:
        self.cache = cache
        self.ignore = resolve(ignore) if ignore else None
        self.local = LocalPages()
        self.passed_over: list[Path] = []

    def scans(self, given: str | Path, *, alone: bool) -> Iterator[Scan]:
        if isinstance(given, str):
            yield from self._manifest(given)
        elif is_folder(given):
            yield from self._folder(resolve(given))
        else:
            # A link keeps its own name, which is the one that the user sees.
            yield from self._file(resolve(given.parent) / given.name, alone)

    def _folder(self, root: Path) -> Iterator[Scan]:
        entries = list(walk(root, {self.cache, self.ignore or self.cache}, self.local.contents))
        self.passed_over += [entry.path for entry in entries if not (entry.kind or entry.error)]
        for entry in entries:
            if entry.kind or entry.error:
                yield from self.local.scans(entry, root.name)

    def _file(self, path: Path, alone: bool) -> Iterator[Scan]:
        if kind := kind_of(path, named=True):
            yield from self.local.scans(Entry(path, path.name, kind), path.parent.name)
        elif _is_json(path):
            from collatio.sources.iiif import NotAManifest

            try:
                yield from self._manifest(path)
            except NotAManifest:
                if alone:
                    raise
                self.passed_over.append(path)  # as when the shell expands scans/*
        else:
            self.passed_over.append(path)

    def _manifest(self, address: str | Path) -> list[Scan]:
        from collatio.sources.iiif import manifest_scans

        return manifest_scans(address, self.cache)


def _is_json(path: Path) -> bool:
    if path.name.startswith("._") or not path.is_file():
        return False
    return (
        path.suffix.lower() in (".json", ".jsonld") or head(path).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"{"
    )
