"""`collatio score`, as a function."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import cast, get_args

from collatio.errors import UsageError
from collatio.formats.files import TABLES
from collatio.formats.names import container, page_name
from collatio.pipeline.evaluation import side_files
from collatio.pipeline.evaluation.loading import Collection, load
from collatio.pipeline.evaluation.pairing import pair
from collatio.scoring import GoldPage, Options, Scores, Study, System, evaluate
from collatio.scoring.evaluation import listed
from collatio.scoring.study import Measure
from collatio.settings.values import several
from collatio.text.paths import Several, Where, path_of, paths_of
from collatio.text.profiles import choose

_GOLD_SUFFIX = ".gt.txt"


def score(
    gold: Where,
    texts: Several,
    *,
    profile: str | Sequence[str] = (),
    equate: str | Sequence[str] = (),
    equivalences: Where | None = None,
    graphemes: bool = False,
    measure: str | Sequence[str] = (),
    located: bool = False,
    corrected: Where | None = None,
    metadata: Where | None = None,
    by: str | None = None,
    images: Where | None = None,
    private: bool = False,
    stop_words: Where | None = None,
    dictionary: Where | None = None,
    skip_column: str | Sequence[str] = (),
    seed: int = 0,
) -> Scores:
    """Score each of `texts`, a file, folder or workspace, against `gold`. The options are the command's."""
    table = side_files.equivalences(several(equate), _optional(equivalences))
    options = Options(
        profiles=[one.adjusted(table, graphemes) for one in choose(several(profile))],
        measures=_measures(several(measure)),
        located=located,
        stop_words=side_files.word_list(_optional(stop_words)),
        dictionary=side_files.word_list(_optional(dictionary)),
        skip_columns=several(skip_column),
        seed=seed,
    )
    if by and metadata is None:
        raise UsageError(f"--by {by} names a column, so it needs --metadata")
    if images is not None and not path_of(images).exists():
        raise UsageError(f"{images}: no such file or folder")
    paths = paths_of(texts)
    not_pages = {path_of(one).resolve() for one in (metadata, equivalences, stop_words, dictionary) if one}

    truth, study = _gold(path_of(gold), paths, not_pages, options, private)
    if images is not None:
        study.image_folders.insert(0, path_of(images))
    if metadata is not None:
        study.warnings += side_files.describe(study.gold, path_of(metadata), by)
    if corrected is not None:
        _add_corrected(study, truth, load(path_of(corrected), _GOLD_SUFFIX))
    for name, path in zip(system_names(paths), paths, strict=True):
        _add_system(study, name, truth, load(path, uncorrected=path.resolve() == truth.path.resolve()))
    if not any(system.readings for system in study.systems):
        others = listed([name for system in study.systems for name in system.unpaired], 3) or "none"
        raise UsageError(
            f"no reading is named like a gold page. Gold: {listed(list(truth.pages), 3)}. Readings: {others}"
        )
    return evaluate(study)


def _gold(
    path: Path, texts: list[Path], not_pages: set[Path], options: Options, private: bool
) -> tuple[Collection, Study]:
    truth = load(path, _GOLD_SUFFIX)
    names = {file.name for file in not_pages}
    pages = {
        n: p for n, p in truth.pages.items() if p.path.name not in names or p.path.resolve() not in not_pages
    }
    marked = {name: page for name, page in pages.items() if page.path.name.endswith(_GOLD_SUFFIX)}
    # Where readings lie in the gold's folder, only the .gt.txt files are gold.
    truth.pages = marked if marked and any(text.resolve() == path.resolve() for text in texts) else pages
    provenance = side_files.provenance(path)
    provenance.private |= private
    study = Study([], [], options, provenance, warnings=truth.notes(), errors=truth.errors())
    study.image_folders = [path if path.is_dir() else path.parent]
    study.gold = [
        GoldPage(
            name=name,
            reading=page.reading,
            document=container(name) or name.rpartition("/")[0] or None,
            group=name.rpartition("/")[0],
            image=page.image,
            private=provenance.private,
            started_from=provenance.started_from or page.started_from,
        )
        for name, page in truth.pages.items()
        if page.reading.finish != "error"
    ]
    if not study.gold:
        raise UsageError(
            next(iter(study.errors), f"{path}: holds no transcription in a format that Collatio reads")
        )
    if failed := [name for name, page in truth.pages.items() if page.reading.finish == "error"]:
        study.warnings.append(f"These gold pages have no text, and are not scored: {listed(failed)}")
    if any(page.path.suffix.lower() in TABLES and "\t" in page.reading.text for page in truth.pages.values()):
        options.measures = {*options.measures, "tables"}
    return truth, study


def _add_corrected(study: Study, truth: Collection, corrected: Collection) -> None:
    paired, _ = pair(truth, corrected)
    study.errors += corrected.errors()
    for page in study.gold:
        if page.name in paired and not paired[page.name].unreadable:
            page.corrected = paired[page.name].reading.text
    if missing := [page.name for page in study.gold if page.corrected is None]:
        study.warnings.append(f"{corrected.path}: has no corrected gold for {listed(missing)}")


def _add_system(study: Study, name: str, truth: Collection, texts: Collection) -> None:
    if texts.path.is_file() and not texts.pages:
        raise UsageError(f"{texts.path}: not a transcription in a format that Collatio reads")
    # A gold file must not stand in for a missing reading, unless the gold is being scored against itself.
    others = {key: page for key, page in texts.pages.items() if not page.path.name.endswith(_GOLD_SUFFIX)}
    if texts.path.resolve() == truth.path.resolve():
        texts.pages = others or texts.pages
    paired, unpaired = pair(truth, texts)
    study.systems.append(System(name, {key: page.reading for key, page in paired.items()}, unpaired))
    texts.pages = paired | {key: texts.pages[key] for key in unpaired if texts.pages[key].unreadable}
    study.errors += texts.errors()
    study.warnings += texts.notes()
    if edited := [key for key, page in paired.items() if page.edited]:
        study.warnings.append(f"{name} is scored with the corrections made by hand to {listed(edited)}")
    for page in study.gold:
        if page.image is None and page.name in paired:
            page.image = paired[page.name].image


def system_names(paths: list[Path]) -> list[str]:
    """Each system is called by as little of its path as tells it from the others."""
    parts = [Path(os.path.abspath(path)).parts for path in paths]  # noqa: PTH100 (a link keeps its own name)
    if len(set(parts)) < len(parts):
        raise UsageError("the same readings are given twice")

    def shortest(own: tuple[str, ...]) -> str:
        depth = 1
        while sum(other[-depth:] == own[-depth:] for other in parts) > 1:
            depth += 1
        return page_name("/".join(own[-depth:]))

    return [shortest(own) for own in parts]


def _measures(names: Sequence[str]) -> frozenset[Measure]:
    known = get_args(Measure)
    if unknown := [name for name in names if name not in known]:
        raise UsageError(f"no measure is called {unknown[0]!r}; choose from {', '.join(known)}")
    return cast(frozenset[Measure], frozenset(names))


def _optional(where: Where | None) -> Path | None:
    return None if where is None else path_of(where)
