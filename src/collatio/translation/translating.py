"""`collatio translate`, as a function."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast, get_args

from pydantic import Field

from collatio.errors import RecordError, StopError, UsageError
from collatio.page import Layer, Page
from collatio.text.paths import Several, Where
from collatio.translation.expansion.run import _refuse_overwriting as refuse_overwriting
from collatio.translation.expansion.run import _write as write_text
from collatio.translation.gloss import gloss_text
from collatio.translation.languages import code_of
from collatio.translation.passages import Unit
from collatio.translation.reach import Reach
from collatio.workspace import Summary

if TYPE_CHECKING:
    from collatio.llm import Ledger


GLOSS = "gloss"

_log = logging.getLogger("collatio")


class Outcome(NamedTuple):
    page: Page
    layer: Layer | None
    error: str | None = None
    reused: bool = False


class Translated(Summary):
    """What `translate` did. `text` and `layers` are filled for a file or a page, not a workspace."""

    layer: str  # its name in a page's record
    reused: int = 0  # pages that an earlier run translated
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = 0  # US dollars spent by this run; None if a price is unknown
    dry_run: bool = False  # then the tokens and the cost are those to expect
    stopped: str | None = None  # why the run ended with pages still waiting
    text: str | None = None
    layers: dict[str, Layer] = Field(default_factory=dict)

    def count_outcome(self, outcome: Outcome) -> None:
        page, layer, error, reused = outcome
        if error or not layer:
            self.count_failure(page.name, error or "")
            return
        self.count(Page(name=page.name, status="flagged" if layer.flags else "ok", flags=layer.flags))
        self.reused += reused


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
    dry_run: bool = False,
    jobs: int | None = None,
    progress: Callable[[Translated], object] = lambda _: None,
    report: Callable[[str], object] = _log.warning,
) -> Translated:
    """Translate a workspace, one of its pages or a file of text with `engine`; without one, gloss Latin.

    A workspace's pages get a layer each, and the folder `out` gets the texts. Calling it again pays only for
    passages that have changed. A page that fails is counted in the result, and the others go on. A bad key,
    a spent quota or `max_cost` ends the run early, with the cause in `stopped`.
    """
    reach, folder = Reach(source, page), None if out is None else Path(out).expanduser()
    target, language = code_of(to, "--to"), code_of(lang, "--lang") if lang else None
    if folder:
        refuse_overwriting(reach.path, folder)
    if by and by.lower() not in get_args(Unit):
        raise UsageError(f"--by {by}: choose from {', '.join(get_args(Unit))}")
    total = len(reach.chosen)
    result = Translated(layer=f"translation-{target}" if engine else GLOSS, total=total, waiting=total)

    if not engine:
        asked: dict[str, object] = {
            "pipeline": pipeline,
            "by": by,
            "corrector": corrector,
            "dry-run": dry_run,
        }
        asked |= {"dictionary": dictionary, "parallel": parallel}
        asked |= {"to": target != "en", "lang": language not in (None, "la")}
        if option := next(filter(asked.get, asked), None):
            raise UsageError(
                f"--{option} needs --engine. Without one there is only a gloss of Latin, in English"
            )
        outcomes = _glosses(_written(reach, result, 0))
        _keep(outcomes, reach, folder, result, None, progress)
        return result

    from collatio.engines.models.asking import Assistant
    from collatio.translation.pipelines import Translator, choice_of
    from collatio.translation.rendering import Renderer

    choice = choice_of(pipeline or "P1")
    sent = reach.pages(lambda *_: None, margin=1)
    model = Assistant(
        engine, reach.workspace or [reach.path], sent, settings=settings, max_cost=max_cost, jobs=jobs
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
        _keep(renderer.outcomes(_written(reach, result, 1)), reach, folder, result, model.ledger, progress)
    return result


def _written(reach: Reach, result: Translated, margin: int) -> Iterator[Page]:
    """Also counts the pages that have nothing to translate."""
    for page in reach.pages(result.count_failure, margin):
        if page.name in reach.chosen and not page.text.strip():
            result.count(Page(name=page.name, status="blank"))
        yield page


def _glosses(pages: Iterable[Page]) -> Generator[Outcome, None, None]:
    for page in (page for page in pages if page.text.strip()):
        layer = gloss_text(page.text)
        foreign = "not Latin, so it has no gloss; translate it with --engine" if layer.flags else None
        yield Outcome(page, None if foreign else layer, foreign)


def _keep(
    outcomes: Generator[Outcome, None, None],
    reach: Reach,
    folder: Path | None,
    result: Translated,
    ledger: "Ledger | None",
    progress: Callable[[Translated], object],
) -> None:
    def account() -> None:
        if ledger:
            result.tokens_in, result.tokens_out, result.cost = (
                ledger.tokens_in,
                ledger.tokens_out,
                ledger.cost,
            )
        progress(result)

    account()
    try:
        with closing(outcomes):
            for outcome in outcomes:
                result.count_outcome(_stored(outcome, reach, result.layer))
                if outcome.layer and folder:
                    write_text(folder / f"{outcome.page.name}.txt", outcome.layer.text)
                if outcome.layer and reach.is_single:
                    result.layers[outcome.page.name] = outcome.layer
                account()
    except StopError as error:
        result.stopped = str(error)
    account()
    if reach.is_single:
        result.text = "\n\n".join(layer.text for layer in result.layers.values())


def _stored(outcome: Outcome, reach: Reach, name: str) -> Outcome:
    layer = outcome.layer
    if reach.workspace and layer and outcome.page.layers.get(name) != layer:

        def change(page: Page) -> None:
            page.layers = page.layers | {name: layer}

        try:
            reach.workspace.update(outcome.page.name, change)
        except RecordError as error:
            return outcome._replace(error=str(error))
    return outcome
