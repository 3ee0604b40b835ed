"""Rebuilding the whole training cache. Shards that are already whole are kept."""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

import cv2

from collatio.training.data import arabic, foreign, newsprint, render
from collatio.training.data.aligned import align_repository
from collatio.training.data.fonts import fonts
from collatio.training.data.gold import cut_repository
from collatio.training.data.prose import write_prose
from collatio.training.data.repositories import Repository, Snapshot, repositories
from collatio.training.data.shards import ShardWriter
from collatio.training.data.validation import write_validation_pages

_RENDERED_LINES = {"print": 36_000, "newsprint": 42_000, "hand": 36_000, "arabic": 56_000, "foreign": 8000}
_RENDERED_PAGES = 320


def build(data: Path, git: Path, model: Path | None = None) -> None:
    """`model` aligns the pages that have no line geometry; by default the shipped one does."""
    jobs = [*_RENDERED_LINES, *(each for each in repositories() if each.kind != "arabic-text")]
    with ProcessPoolExecutor() as pool:
        for each in repositories():
            Snapshot(each, git)  # fetched here, since several jobs read the same texts
        for report in pool.map(partial(build_shard, data=data, git=git, model=model), jobs):
            print(report, file=sys.stderr)


def build_shard(job: Repository | str, data: Path, git: Path, model: Path | None) -> str:
    name = f"rendered-{job}" if isinstance(job, str) else job.slug
    script = "arabic" if job == "arabic" else "latin"
    if (data / script / f"{name}.json").exists():
        return f"{name}: kept"
    if isinstance(job, Repository) and job.language:
        return f"{name}: {write_prose(Snapshot(job, git), data / 'prose')} characters"
    cv2.setNumThreads(1)
    lines, pages = (ShardWriter(data / part / name) for part in (script, "pages"))
    if isinstance(job, str):
        _render(job, data, git, lines, pages)
    else:
        snapshot = Snapshot(job, git)
        write_validation_pages(snapshot, data / "validation")
        if job.kind == "aligned":
            align_repository(snapshot, model, lines)
        else:
            cut_repository(snapshot, lines, pages)
    return f"{name}: {pages.finish()} pages, {lines.finish()} lines"


def _render(style: str, data: Path, git: Path, lines: ShardWriter, pages: ShardWriter) -> None:
    def snapshots(kind: str) -> list[Snapshot]:
        return [Snapshot(each, git) for each in repositories() if each.kind == kind]

    novels = [render.words_of_novels(snapshot) for snapshot in snapshots("text")]
    faces, count = fonts(style.removeprefix("news"), data / "fonts"), _RENDERED_LINES[style]
    if style == "arabic":
        sources = [arabic.words_of(snapshot) for snapshot in snapshots("arabic-text")]
        latin = sorted({word for word in novels[0] if word.isascii() and word.isalpha()})
        arabic.Scribe(sources, latin, faces, Random(style)).write(count, lines, pages)
    elif style == "foreign":
        foreign.render_foreign(foreign.Stranger(novels, {style: faces}, Random(style)), count, lines)
    elif style == "newsprint":
        newsprint.render_newsprint(render.Compositor(novels, {"print": faces}, Random(style)), count, lines)
    else:
        compositor = render.Compositor(novels, {style: faces}, Random(style))
        render.render_lines(compositor, style, count, lines)
        render.render_pages(compositor, _RENDERED_PAGES if style == "print" else 0, pages)
