"""`collatio translate`, as a function."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, cast, get_args

from collatio.errors import InputError, RecordError, StopError, UsageError
from collatio.page import Page
from collatio.text.language_codes import code_of
from collatio.text.paths import Several, Where
from collatio.translation.gloss import gloss_text
from collatio.translation.passages import Unit
from collatio.translation.reach import Reach
from collatio.translation.result import GAP, Outcome, Translated
from collatio.translation.texts import Texts

if TYPE_CHECKING:
    from collatio.llm import Ledger


GLOSS = "gloss"

_log = logging.getLogger("collatio")


def translate(
    source: Where,
    out: Where | None = None,
    *,
    engine: str | None = None,
    pipeline: str | None = None,
    to: str = "en",
    lang: str | None = None,
    by: str | None = None,
    page: str | Sequence[str] = (),
    corrector: Where | None = None,
    dictionary: Several = (),
    parallel: Several = (),
    image: bool = True,
    settings: Where | None = None,
    max_cost: float | None = None,
    batch: bool = False,
    dry_run: bool = False,
    jobs: int | None = None,
    progress: Callable[[Translated], object] = lambda _: None,
    report: Callable[[str], object] = _log.warning,
) -> Translated:
    """Translate a workspace, one of its pages or a file of text with `engine`; without one, gloss Latin.

    A workspace's pages get a layer each, and the folder `out` gets the texts. Calling it again pays only for
    passages that have changed. A page that fails is counted in the result, and the others go on. A bad key,
    a spent quota or `max_cost` ends the run early, with the cause in `stopped`. With `batch` the
    requests go to the half-price batch API, and a later call collects the replies: see `deferred`.
    """
    reach = Reach(source, page)
    folder = None if out is None else Texts(out, reach.path)
    target, language = code_of(to, "--to"), code_of(lang, "--lang") if lang else None
    if by and by.lower() not in get_args(Unit):
        raise UsageError(f"--by {by}: choose from {', '.join(get_args(Unit))}")
    total = len(reach.chosen)
    result = Translated(layer=f"translation-{target}" if engine else GLOSS, total=total, waiting=total)

    if not engine:
        asked: dict[str, object] = {"pipeline": pipeline, "by": by, "batch": batch, "dry-run": dry_run}
        asked |= {"corrector": corrector, "dictionary": dictionary, "parallel": parallel}
        asked |= {"to": target != "en", "lang": language not in (None, "la")}
        if option := next(filter(asked.get, asked), None):
            raise UsageError(
                f"--{option} needs --engine. Without one there is only a gloss of Latin, in English"
            )
        outcomes = _glosses(_written(reach, result, 0), language == "la")
        _keep(outcomes, reach, folder, result, None, progress)
        return result

    from collatio.engines.models.asking import Assistant
    from collatio.translation.pipelines import Translator, choice_of
    from collatio.translation.rendering import Renderer

    choice = choice_of(pipeline or "P1")
    sent = reach.pages(lambda *_: None, margin=1)
    model = Assistant(
        engine,
        reach.workspace or [reach.path],
        sent,
        settings=settings,
        max_cost=max_cost,
        jobs=jobs,
        batch=batch or None,
    )
    translator = Translator(
        model,
        [choice],
        target,
        corrector=corrector,
        dictionary=dictionary,
        parallel=parallel,
        image=image and reach.workspace is not None,
        guarded=True,
        report=report,
    )
    renderer = Renderer(translator, choice, cast(Unit, (by or "passage").lower()), language, reach.chosen)
    if dry_run:
        requests, result.tokens_in, result.tokens_out = renderer.estimate(_written(reach, result, 1))
        result.dry_run, result.cost = True, None
        if prices := model.prices:
            result.cost = prices.of(result.tokens_in, result.tokens_out) + (requests - 1) * prices.page
    else:
        translator.load()
        model.begin()
        _keep(renderer.outcomes(_written(reach, result, 1)), reach, folder, result, model.ledger, progress)
        try:
            result.deferred = model.end()
        except StopError as error:
            result.stopped = result.stopped or str(error)
        if result.deferred and result.waiting and result.text:
            result.text = ""  # with pages missing it would pass for the whole
    return result


def _written(reach: Reach, result: Translated, margin: int) -> Iterator[Page]:
    """Also counts the pages that have nothing to translate."""
    for page in reach.pages(result.count_failure, margin):
        if page.name in reach.chosen and not page.text.strip():
            result.count(Page(name=page.name, status="blank"))
        yield page


def _glosses(pages: Iterable[Page], latin: bool) -> Generator[Outcome, None, None]:
    for page in (page for page in pages if page.text.strip()):
        layer = gloss_text(page.text, latin)
        foreign = "not Latin, so it has no gloss; translate it with --engine" if layer.flags else None
        yield Outcome(page, None if foreign else layer, foreign)


def _keep(
    outcomes: Generator[Outcome, None, None],
    reach: Reach,
    folder: Texts | None,
    result: Translated,
    ledger: "Ledger | None",
    progress: Callable[[Translated], object],
) -> None:
    def account() -> None:
        if ledger:
            result.tokens_in, result.tokens_out = ledger.tokens_in, ledger.tokens_out
            result.cost = ledger.cost
        progress(result)

    account()
    texts = []
    try:
        with closing(outcomes):
            for outcome in outcomes:
                result.count_outcome(_saved(outcome, reach, folder, result.layer))
                if reach.is_single:
                    texts.append(outcome.layer.text if outcome.layer else GAP)
                    result.layers |= {outcome.page.name: outcome.layer} if outcome.layer else {}
                account()
    except StopError as error:
        result.stopped = str(error)
    account()
    if reach.is_single:
        result.text = "\n\n".join(texts) if result.layers else ""


def _saved(outcome: Outcome, reach: Reach, folder: Texts | None, name: str) -> Outcome:
    if not (layer := outcome.layer):
        return outcome

    def change(page: Page) -> None:
        page.layers = page.layers | {name: layer}

    try:
        if reach.workspace and outcome.page.layers.get(name) != layer:
            reach.workspace.update(outcome.page.name, change)
        if folder:
            folder.write(outcome.page.name, layer.text)
    except (RecordError, InputError) as error:
        return outcome._replace(error=str(error))
    return outcome
