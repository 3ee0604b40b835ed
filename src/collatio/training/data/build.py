"""Rebuilding the whole training cache. Shards that are already whole are kept."""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

import cv2

from collatio.training.data import render
from collatio.training.data.aligned import align_repository
from collatio.training.data.fonts import fonts
from collatio.training.data.gold import cut_repository
from collatio.training.data.repositories import Repository, Snapshot, repositories
from collatio.training.data.shards import ShardWriter
from collatio.training.data.validation import write_validation_pages

_RENDERED_LINES = {"print": 36_000, "hand": 36_000}
_RENDERED_PAGES = 120


def build(data: Path, git: Path, model: Path | None = None) -> None:
    """`model` aligns the pages that have no line geometry; by default the shipped one does."""
    for style in _RENDERED_LINES:
        fonts(style, data / "fonts")
    jobs = [*(each for each in repositories() if each.kind != "text"), *_RENDERED_LINES]
    with ProcessPoolExecutor() as pool:
        for report in pool.map(partial(_build_shard, data=data, git=git, model=model), jobs):
            print(report, file=sys.stderr)


def _build_shard(job: Repository | str, data: Path, git: Path, model: Path | None) -> str:
    name = f"rendered-{job}" if isinstance(job, str) else job.slug
    if (data / "lines" / f"{name}.json").exists():
        return f"{name}: kept"
    cv2.setNumThreads(1)
    lines, pages = (ShardWriter(data / part / name) for part in ("lines", "pages"))
    if isinstance(job, str):
        texts = [
            render.words_of_novels(Snapshot(each, git)) for each in repositories() if each.kind == "text"
        ]
        compositor = render.Compositor(texts, {job: fonts(job, data / "fonts")}, Random(job))
        render.render_lines(compositor, job, _RENDERED_LINES[job], lines)
        render.render_pages(compositor, _RENDERED_PAGES if job == "print" else 0, pages)
    else:
        snapshot = Snapshot(job, git)
        write_validation_pages(snapshot, data / "validation")
        if job.kind == "aligned":
            align_repository(snapshot, model, lines)
        else:
            cut_repository(snapshot, lines, pages)
    return f"{name}: {pages.finish()} pages, {lines.finish()} lines"
