"""`collatio study compare`: every OCR engine with every pipeline, on a table of triples."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from collatio.engines.models.asking import Assistant
from collatio.errors import EngineError, StopError, UsageError
from collatio.page import Page, Source
from collatio.pipeline.evaluation.translations import trial_of
from collatio.pipeline.evaluation.triples import Triple, read_triples
from collatio.pipeline.transcription import transcribe
from collatio.scoring import count_errors
from collatio.scoring.evaluation import listed
from collatio.scoring.translations import Answer, TranslationScores, evaluate_translations
from collatio.settings.values import several
from collatio.text.language_codes import code_of
from collatio.text.money import dollars
from collatio.text.paths import Several, Where, path_of
from collatio.text.profiles import PROFILES
from collatio.translation import guards as guard
from collatio.translation import latin
from collatio.translation.meters import meters
from collatio.translation.passages import Passage, Piece
from collatio.translation.pipelines import RETRIEVING, Choice, Rendering, Translator, choice_of
from collatio.translation.rendering import in_order
from collatio.workspace import Workspace
from collatio.workspace.record import text_hash

GOLD = "gold"  # in place of an OCR engine, the triples' own originals

_UNANSWERED = ("refusal", "empty", "malformed")
_log = logging.getLogger("collatio")


def compare(
    triples: Where,
    out: Where,
    *,
    engine: str,
    ocr: str | Sequence[str] = (),
    pipeline: str | Sequence[str] = (),
    corrector: Where | None = None,
    dictionary: Several = (),
    parallel: Several = (),
    lang: str | None = None,
    to: str = "en",
    guards: bool = False,
    measure: Sequence[str] = (),
    settings: Where | None = None,
    max_cost: float | None = None,
    jobs: int | None = None,
    report: Callable[[str], object] = _log.warning,
) -> TranslationScores:
    """Translate each line in `triples` in every way, and score the ways. The options are the command's.

    Readings and replies are kept in the folder `out`, so calling it again pays only for what is new.
    Raises StopError if the cost limit or the server ends it early.
    """
    table, folder = path_of(triples), path_of(out)
    language, target = lang and code_of(lang, "--lang"), code_of(to, "--to")
    rows = read_triples(table)[0]
    trial = trial_of(table, rows, target, private=False)
    rows = [row for row in rows if row.translation.strip()]
    images = [row.image for row in rows if row.image]
    if images and (absent := [row.name for row in rows if not (row.image and row.image.is_file())]):
        raise UsageError(f"{table}: the images of these are not found: {listed(absent)}")
    readers = list(dict.fromkeys(several(ocr))) or ["builtin" if images else GOLD]
    has_originals = all(row.original for row in rows)
    if (GOLD in readers and not has_originals) or (readers != [GOLD] and not images):
        wanted = "originals, headed original or latin" if images else "images, or of originals for --ocr gold"
        raise UsageError(f"{table}: needs a full column of {wanted}")
    trial.meters = meters(measure, target, has_originals)

    usual = ["P0"] * bool(images) + (["P1", "P2", "P3", "P4"] if corrector else ["P1", "P3"])
    choices = list(dict.fromkeys(map(choice_of, several(pipeline) or usual)))
    model = Assistant(engine, Workspace(folder), settings=settings, max_cost=max_cost, jobs=jobs)
    model.admit([table, *images])
    translator = Translator(
        model,
        choices,
        target,
        corrector=corrector,
        dictionary=dictionary,
        parallel=parallel,
        image=bool(images),
        guarded=guards,
        report=report,
    )
    translator.load()
    trial.warnings += _leaks(rows, translator)

    read = {GOLD: [_page(row, row.original) for row in rows]}
    for name in (name for name in readers if name != GOLD and choices != ["P0"]):
        report(f"Reading {len(rows):,} lines with {name}")
        options = {"lang": language or (), "settings": settings, "jobs": jobs, "guards": guards}
        read[name] = _read(rows, name, folder, model, **options)
    told = language or _language(row.original for row in rows)
    for reader, choice in [(r, c) for r in readers for c in choices if c != "P0" or r == readers[0]]:
        name = "P0" if choice == "P0" else f"{reader} {choice}"
        report(f"Translating with {name}")
        pages = [_page(row, "") for row in rows] if choice == "P0" else read[reader]
        answers, errors = _translate(translator, choice, pages, told)
        for row, page, answer in zip(rows, pages, answers, strict=True):
            if choice != "P0" and row.original:
                answer.reading = count_errors(row.original, page.text)
        trial.systems[name] = answers
        trial.errors += [f"{name}: {error}" for error in errors]
    cost = "an unknown cost" if model.ledger.cost is None else dollars(model.ledger.cost)
    report(f"Used {model.ledger.tokens_in:,} tokens in and {model.ledger.tokens_out:,} out, for {cost}.")
    return evaluate_translations(trial)


def _page(row: Triple, text: str) -> Page:
    source = row.image and Source(location=str(row.image.parent.resolve() / row.image.name))
    return Page(name=row.name, status="ok", text=text, source=source)


def _read(rows: list[Triple], engine: str, folder: Path, model: Assistant, **options: Any) -> list[Page]:
    """The cost limit covers the reading too."""
    name = engine.partition("@http")[0]  # a new port must cost nothing
    out = folder / f"{re.sub('[^A-Za-z0-9]+', '-', name)[:40]}-{text_hash(name)[:6]}"
    ledger = model.ledger
    images = [row.image for row in rows if row.image]
    run = transcribe(images, out, engine=engine, lines=True, max_cost=ledger.limit, **options)
    if run.stopped:
        raise StopError(run.stopped)
    if ledger.limit is not None:
        ledger.limit -= run.cost or 0
    ledger.cost = None if run.cost is None or ledger.cost is None else ledger.cost + run.cost
    found = {page.source.location: page for page in run.pages() if page.source}
    blanks = [_page(row, "") for row in rows]
    return [found.get(blank.source.location if blank.source else "", blank) for blank in blanks]


def _translate(
    translator: Translator, choice: Choice, pages: list[Page], language: str | None
) -> tuple[list[Answer], list[str]]:
    """Each line stands alone, without context, as in the study."""
    language = language or _language(page.text for page in pages)
    errors = []

    def answer(page: Page) -> Answer:
        passage = Passage([Piece(page, 0, len(page.text))], language=language)
        try:
            if page.error:
                raise EngineError(page.error)
            return _answer(translator.translate(passage, choice))
        except EngineError as error:
            errors.append(f"{page.name}: {error}")
            return Answer(refused=True, faults=["error"])

    for page in pages:
        latin.prepare(page, language)
    return list(in_order(answer, pages, translator.model.at_once, translator.model.ledger)), sorted(errors)


def _language(lines: Iterable[str]) -> str | None:
    """One line is too short to tell by."""
    text = "\n".join(lines).strip()
    return latin.prepare(Page(name="", status="ok", text=text), None) if text else None


def _answer(rendering: Rendering) -> Answer:
    costs = [reply.cost for reply in rendering.replies]
    retrieved = [reference.shown for reference in rendering.references]
    return Answer(
        text=rendering.text,
        refused=rendering.fault in _UNANSWERED,
        faults=list(dict.fromkeys(filter(None, [rendering.fault, *(kind for kind, _ in rendering.flags)]))),
        overlap=guard.overlap(rendering.text, retrieved) if rendering.pipeline in RETRIEVING else None,
        correction_looped=any(line.slip == "loop" for line in rendering.mended) if rendering.mended else None,
        cost=None if None in costs else sum(filter(None, costs)),
    )


def _leaks(rows: list[Triple], translator: Translator) -> list[str]:
    fold = PROFILES["semantic"].normalise
    sources = translator.retriever.sources if translator.retriever else []
    known = {fold(each.target) for source in sources for each in source.references if each.kind == "parallel"}
    leaked = [row.name for row in rows if fold(row.translation) in known]
    warning = f"The parallel texts hold the references of these, which flatters retrieval: {listed(leaked)}"
    return [warning] if leaked else []
