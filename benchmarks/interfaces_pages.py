"""Collections of any size for interfaces.py, made from a few dozen real pages that are read once."""

import codecs
import os
import random
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from scale import PAGES_OF_A_VOLUME

import collatio
from collatio.engines.builtin import Builtin
from collatio.page import Page, Reading, join_lines
from collatio.pipeline.workers import Pool
from collatio.text.columns import as_csv
from collatio.workspace import Workspace

CHANGED = 0.02  # of the letters


def translated(text: str) -> str:
    """Passes the guards for a translation."""
    return codecs.encode(text, "rot13")


def samples(source: Path, cache: Path) -> list[Page]:
    """The page of median length first. They are copied, as a hard link cannot lead to another disk."""
    if not (cache / "samples").exists():
        shutil.copytree(source, cache / "samples")
    run = collatio.transcribe(cache / "samples", cache / "samples-read")
    pages = sorted((page for page in run.pages() if page.text), key=lambda page: len(page.text))
    median = pages.pop(len(pages) // 2)
    return [median, *random.Random(0).sample(pages, len(pages))]


def varied(page: Page, seed: str) -> Reading:
    """With other misreadings, so that no two pages are alike and the vocabulary grows as a real one does."""
    reading, chance = page.readings[-1].model_copy(deep=True), random.Random(seed)
    letters = [letter for letter in reading.text if letter.isalpha()]
    for line in reading.lines:
        line.text = "".join(
            chance.choice(letters) if each.isalpha() and chance.random() < CHANGED else each
            for each in line.text
        )
        for word, text in zip(line.words, line.text.split(), strict=True):
            word.text = text
    reading.text = join_lines(reading.lines)
    return reading


def collection(cache: Path, pages: list[Page], count: int) -> Path:
    """A folder with scans/, gold/, alto/, the workspace read/, published.txt and triples.csv."""
    folder = cache / str(count)
    if not (folder / "triples.csv").exists():  # which is written last
        shutil.rmtree(folder, ignore_errors=True)
        build(folder, pages, count)
    return folder


def build(folder: Path, pages: list[Page], count: int) -> None:
    chosen = {f"volume{at // PAGES_OF_A_VOLUME}/{at:05}": pages[at % len(pages)] for at in range(count)}
    for name, page in chosen.items():
        scan = Path(page.source.location)
        for kind, file, suffix in ("scans", scan, scan.suffix), ("gold", scan.with_suffix(".gt.txt"), ".txt"):
            (folder / kind / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / kind / f"{name}{suffix}").hardlink_to(file)
    with (
        patch.object(Builtin, "read", lambda _, scan: varied(chosen[scan.name], scan.name)),
        patch.object(Pool, "call", lambda _, rank, function, *arguments: function(*arguments)),
        patch.object(os, "fsync", lambda _: None),
    ):
        run = collatio.transcribe(folder / "scans", folder / "read", jobs=1)
        assert not run.failures, run.failures
        collatio.export(folder / "read", "alto", folder / "alto")
    collatio.search(folder / "read", "index")
    lines = [
        line for name in chosen for line in (folder / "read" / f"{name}.txt").read_text("utf-8").split("\n")
    ]
    rows = [[line, translated(line)] for line in lines if line]
    (folder / "published.txt").write_text(translated("\n".join(lines)), "utf-8")
    collatio.expand(folder / "read" / f"{next(iter(chosen))}.txt")  # compiles the dictionary, once for a user
    (folder / "triples.csv").write_text(as_csv([["original", "translation"], *rows]), "utf-8")


def reset(folder: Path, name: str, indexed: bool = True) -> None:
    """Makes `name` a copy of read/. A page's files are only ever replaced whole, so links to them will do."""
    source, copy = Workspace(folder / "read"), Workspace(folder / name)
    for path in (copy.path, folder / "new"):
        shutil.rmtree(path, ignore_errors=True)
    shutil.copytree(source.path, copy.path, ignore=shutil.ignore_patterns(".*"), copy_function=os.link)
    shutil.copytree(
        source.private, copy.private, ignore=None if indexed else shutil.ignore_patterns("search*")
    )


@contextmanager
def moved(folder: Path) -> Iterator[None]:
    """Meanwhile the scans are in moved/."""
    (folder / "scans").rename(folder / "moved")
    try:
        yield
    finally:
        (folder / "moved").rename(folder / "scans")
