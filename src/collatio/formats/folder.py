"""A folder of transcriptions, by page name."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from collatio.errors import InputError
from collatio.formats.files import SUFFIXES, TABLES, read_pages, split_suffix
from collatio.formats.names import IMAGE_SUFFIX, container, page_name
from collatio.page import Reading

# What lies beside transcriptions: notes, lock files, and the side files of Chandra and GLM-OCR.
_NOT_A_PAGE = re.compile(
    r"(?:[.]|~\$|__macosx).*|(?:readme|licen[cs]e|metadata|mets)\.\w+|.*_(?:metadata|model)\.json",
    re.IGNORECASE,
)
_LISTS = (".jsonl", *TABLES)  # these may name their own pages


@dataclass(frozen=True)
class Entry:
    """One page of a file. A file that cannot be read has an entry too, which raises when it is read."""

    path: Path
    content: Reading | InputError

    def read(self) -> Reading:
        if isinstance(self.content, InputError):
            raise self.content
        return self.content.model_copy()


def entries(path: Path, stem: str | None = None) -> dict[str, Entry]:
    """The pages of one file."""
    try:
        return {name: Entry(path, reading) for name, reading in read_pages(path, stem).items()}
    except InputError as error:
        return {stem or page_name((split_suffix(path.name) or (path.stem,))[0]): Entry(path, error)}


def index(folder: Path, prefer: str = ".txt") -> Mapping[str, Entry]:
    """The pages under a folder. `prefer` is the suffix that wins where a page has several files."""
    return _Index(folder, prefer)


class _Index(Mapping[str, Entry]):
    """Opens a file only when one of its pages is asked for, so that a large folder costs little."""

    def __init__(self, folder: Path, prefer: str) -> None:
        self._folder, self._prefer = folder, prefer
        self._files: dict[str, list[Path]] = {}
        self._listed: dict[str, Entry] = {}
        self._pages = lru_cache(maxsize=8)(self._open)
        order = [prefer, *SUFFIXES]
        # Transkribus exports both PAGE and ALTO, and PAGE is its own format.
        found = sorted(_walk(folder), key=lambda f: (f[0], order.index(f[1]), f[2].parent.name == "alto"))
        for stem, suffix, path in found:
            if suffix in _LISTS and stem not in self._files:
                self._add_list(entries(path, stem))
            else:
                self._files.setdefault(stem, []).append(path)

    def _add_list(self, pages: dict[str, Entry]) -> None:
        for name, entry in pages.items():
            first = self._listed.setdefault(name, entry)
            if first.path.suffix == entry.path.suffix and first.content != entry.content:
                clash = InputError(f"{entry.path}: page {name} is also in {first.path}, with another text")
                self._listed[name] = Entry(entry.path, clash)

    def _open(self, stem: str) -> dict[str, Entry]:
        return next(filter(None, (entries(path, stem) for path in self._files.get(stem, []))), {})

    def __getitem__(self, name: str) -> Entry:
        name = unicodedata.normalize("NFC", name)
        found = self._pages(name).get(name) or self._listed.get(name)
        return found or self._pages(container(name) or name)[name]

    def __iter__(self) -> Iterator[str]:
        seen: set[str] = set()
        for stem in self._files:
            yield from (name for name in self._pages(stem) if name not in seen)
            seen.update(self._pages(stem))
        yield from (name for name in self._listed if name not in seen)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return any(True for _ in self)

    def __reduce__(self) -> tuple[object, ...]:
        return index, (self._folder, self._prefer)  # a worker process lists the folder again


def _walk(folder: Path) -> Iterator[tuple[str, str, Path]]:
    """Each candidate file's page name, suffix and path."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be listed ({error.strerror})") from error

    for top, subfolders, filenames in os.walk(folder, onerror=refuse):
        subfolders[:] = sorted(name for name in subfolders if not _NOT_A_PAGE.fullmatch(name))
        here = Path(top)
        parents = here.relative_to(folder).parts
        for filename in sorted(filenames):
            if (parts := split_suffix(filename)) and not _NOT_A_PAGE.fullmatch(filename):
                yield page_name("/".join(_name_parts(parents, *parts))), parts[1], here / filename


def _name_parts(parents: tuple[str, ...], stem: str, suffix: str) -> tuple[str, ...]:
    """Leave out the folders that tools add to a page's name."""
    parent = parents[-1] if parents else ""
    if stem == "result" and IMAGE_SUFFIX.search(parent):  # Infinity Parser
        return parents
    if stem == parent and suffix in (".json", ".html", ".md"):  # Chandra, GLM-OCR
        return parents
    if parent in ("page", "alto") and suffix == ".xml":  # Transkribus
        return (*parents[:-1], stem)
    return (*parents, stem)
