"""`collatio score --translation`: finding references and translations, and pairing them."""

from collections.abc import Sequence
from pathlib import Path

from collatio.errors import InputError, UsageError
from collatio.formats.files import TABLES, split_suffix
from collatio.page import Reading, Source
from collatio.pipeline.evaluation import side_files
from collatio.pipeline.evaluation.loading import Collection, Transcript, load
from collatio.pipeline.evaluation.pairing import pair
from collatio.pipeline.evaluation.run import system_names
from collatio.pipeline.evaluation.triples import Triple, read_triples
from collatio.scoring import GoldPage
from collatio.scoring.evaluation import listed
from collatio.scoring.translations import Answer, Segment, TranslationScores, Trial, evaluate_translations
from collatio.text.files import decode, read_bytes
from collatio.text.language_codes import code_of
from collatio.text.paths import Several, Where, path_of, paths_of
from collatio.text.profiles import nfc
from collatio.translation.guards import declines
from collatio.translation.meters import meters
from collatio.workspace import Workspace


def score_translations(
    gold: Where,
    texts: Several,
    *,
    to: str = "en",
    measure: str | Sequence[str] = (),
    private: bool = False,
    seed: int = 0,
) -> TranslationScores:
    """Score each of `texts`, a file, folder or workspace, against the reference translations in `gold`."""
    paths, language = paths_of(texts), code_of(to, "--to")
    trial = _gather(path_of(gold), dict(zip(system_names(paths), paths, strict=True)), language, private)
    trial.meters, trial.seed = meters(measure, language, all(each.original for each in trial.segments)), seed
    return evaluate_translations(trial)


def trial_of(gold: Path, triples: Sequence[Triple], language: str, private: bool) -> Trial:
    """With the triples that have a translation, and no systems yet."""
    provenance = side_files.provenance(gold)
    provenance.private |= private
    segments = [
        Segment(
            GoldPage(
                triple.name,
                Reading(text=triple.translation),
                image=Source(location=str(triple.image)) if triple.image else None,
                private=provenance.private,
            ),
            triple.original,
        )
        for triple in triples
        if triple.translation.strip()
    ]
    if not segments:
        raise UsageError(f"{gold}: holds no reference translation")
    trial = Trial(segments, {}, language, provenance=provenance)
    if empty := [triple.name for triple in triples if not triple.translation.strip()]:
        trial.warnings.append(f"These have no reference translation, and are not scored: {listed(empty)}")
    return trial


def _gather(gold: Path, systems: dict[str, Path], language: str, private: bool) -> Trial:
    if missing := next((path for path in (gold, *systems.values()) if not path.exists()), None):
        raise UsageError(f"{missing}: no such file or folder")
    is_rows = _is_table(gold) or all(map(_is_plain, (gold, *systems.values())))
    if is_rows:
        triples, errors = _rows(gold)[0], []
        truth = Collection(gold, {each.name: _transcript(each.translation, gold) for each in triples})
    else:
        truth = load(gold, ".gt.txt")
        triples = [Triple(name, None, "", page.reading.text) for name, page in truth.pages.items()]
        errors = truth.errors()
    trial = trial_of(gold, triples, language, private)
    trial.errors += errors
    for name, path in systems.items():
        found, unpaired = _paired(truth, path, is_rows, trial)
        if not found:
            raise UsageError(
                f"{path}: no translation is named like a reference: {listed(list(truth.pages), 3)}"
            )
        pages = [found.get(segment.gold.name) for segment in trial.segments]
        trial.systems[name] = [_answer(page.reading) if page else Answer() for page in pages]
        absent = [segment.gold.name for segment in trial.segments if segment.gold.name not in found]
        if absent:
            trial.warnings.append(f"Missing from {name}, and counted as unanswered: {listed(absent)}")
        if unpaired:
            trial.warnings.append(f"In {name} but not in the gold, and not scored: {listed(unpaired)}")
    return trial


def _paired(
    truth: Collection, path: Path, is_rows: bool, trial: Trial
) -> tuple[dict[str, Transcript], list[str]]:
    if _is_table(path) or (is_rows and _is_plain(path)):
        rows, named = _rows(path)
        if not named:
            count = len(truth.pages)
            # Empty lines at the end may be answers left out, or only the end of the file.
            if len(rows) > count or len(rows) + _trailing(path) < count:
                raise InputError(
                    f"{path}: has {len(rows):,} lines or rows for the {count:,} of {truth.path}. "
                    "Give one for each, or give folders, whose files are scored whole"
                )
            rows = [row._replace(name=name) for row, name in zip(rows, truth.pages, strict=False)]
        texts = Collection(path, {row.name: _transcript(row.translation, path) for row in rows})
    elif path.is_dir() and (workspace := Workspace(path)).exists():
        texts = _layers(workspace, trial)
    else:
        texts = load(path)
        trial.errors += texts.errors()
    return pair(truth, texts)


def _layers(workspace: Workspace, trial: Trial) -> Collection:
    texts, stale = Collection(workspace.path), []
    for page in workspace.readable():
        if layer := page.layers.get(f"translation-{trial.language}"):
            cost = sum(reply.cost or 0 for reply in layer.replies)
            known = all(reply.cost is not None for reply in layer.replies)
            reading = Reading(text=layer.text, cost=cost if known else None)
            texts.pages[page.name] = Transcript(reading, workspace.path)
            stale += [page.name] * layer.stale
    if not texts.pages:
        raise UsageError(
            f"{workspace.path}: holds no translation into {trial.language}; run collatio translate"
        )
    if stale:
        trial.warnings.append(f"{workspace.path}: these translations are stale: {listed(stale)}")
    return texts


def _rows(path: Path) -> tuple[list[Triple], bool]:
    if _is_table(path):
        return read_triples(path)
    lines = nfc(decode(read_bytes(path), str(path))).rstrip().split("\n")
    return [Triple(str(number), None, "", line) for number, line in enumerate(lines, 1)], False


def _trailing(path: Path) -> int:
    text = "" if _is_table(path) else decode(read_bytes(path), str(path))
    return text.count("\n", len(text.rstrip()))


def _answer(reading: Reading) -> Answer:
    refused = reading.finish in ("refused", "error") or declines(reading.text)
    return Answer(reading.text, refused, cost=reading.cost)


def _transcript(text: str, path: Path) -> Transcript:
    return Transcript(Reading(text=text), path)


def _is_table(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in TABLES


def _is_plain(path: Path) -> bool:
    """Corpora are named like test.en, so any file that is in no other format."""
    return path.is_file() and (split_suffix(path.name) or ("", ".txt"))[1].endswith(".txt")
