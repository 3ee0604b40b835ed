"""`collatio study`: the tools of the Latin translation study."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from collatio.cli.engines import SettingsFile
from collatio.cli.score import CsvFile, ReportFile, check_outputs, deliver
from collatio.cli.status import AsJson
from collatio.cli.translate import (
    RESUME,
    Corrector,
    Dictionaries,
    Jobs,
    Language,
    MaxCost,
    Pages,
    Parallels,
    Target,
    spent,
)
from collatio.errors import StopError
from collatio.text.wording import printable

study = typer.Typer(
    help="Build a translation corpus, compare pipelines on it, and train a corrector.", no_args_is_help=True
)

Model = Annotated[str, typer.Option(help="The model, as KIND:MODEL or KIND:MODEL@URL.")]


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except (StopError, KeyboardInterrupt) as error:
        _say(f"Stopped: {str(error) or 'interrupted'}. {RESUME}")
        raise typer.Exit(1 if isinstance(error, StopError) else 130) from None


@study.command()
def align(
    manuscript: Annotated[Path, typer.Argument(help="A workspace, best with corrected texts.")],
    translation: Annotated[Path, typer.Argument(help="A published translation of the same work.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="A folder for the corpus.")],
    engine: Model,
    page: Pages = None,
    start: Annotated[
        str | None,
        typer.Option(help="The words of the translation at which the pages begin.", metavar="WORDS"),
    ] = None,
    window: Annotated[int, typer.Option(help="Words of the translation to look in for each line.")] = 250,
    max_cost: MaxCost = None,
    settings: SettingsFile = None,
    as_json: AsJson = False,
) -> None:
    """Match manuscript lines with a published translation, into triples of image and both texts."""
    from collatio.translation import aligning

    with _resumable():
        corpus = aligning.align(
            manuscript,
            translation,
            out,
            engine=engine,
            page=page or (),
            start=start,
            window=window,
            settings=settings,
            max_cost=max_cost,
            report=_say,
        )
        for name, cause in corpus.failures.items():
            _say(f"Failed: {name}: {cause}")
        account = (
            f"{corpus.triples:,} of {corpus.lines:,} lines matched, in {corpus.table}. Used {spent(corpus)}."
        )
        print(corpus.model_dump_json() if as_json else f"{account}\nThe matches are model-labelled.")
        if corpus.stopped:
            raise StopError(corpus.stopped)
    raise typer.Exit(1 if corpus.failures else 0)


@study.command()
def compare(
    triples: Annotated[
        Path, typer.Argument(help="A table with the columns image, original and translation.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="A folder for the readings and replies.")],
    engine: Model,
    ocr: Annotated[
        list[str] | None,
        typer.Option(help="An engine that reads the lines, or gold. May be repeated.", metavar="ENGINE"),
    ] = None,
    pipeline: Annotated[
        list[str] | None,
        typer.Option(help="P0 to P4 or auto. May be repeated; else all that can run.", metavar="NAME"),
    ] = None,
    guards: Annotated[
        bool, typer.Option("--guards", help="Mend failures, as transcribe and translate do.")
    ] = False,
    measure: Annotated[
        list[str] | None, typer.Option(help="semantic, bertscore, comet or all.", metavar="NAME")
    ] = None,
    lang: Language = None,
    to: Target = "en",
    corrector: Corrector = None,
    dictionary: Dictionaries = None,
    parallel: Parallels = None,
    max_cost: MaxCost = None,
    jobs: Jobs = None,
    settings: SettingsFile = None,
    as_json: AsJson = False,
    csv: CsvFile = None,
    report: ReportFile = None,
) -> None:
    """Rank OCR engines and pipelines by the translations that they lead to."""
    from collatio.pipeline.evaluation import comparing

    check_outputs(csv, report, [triples, *(dictionary or ()), *(parallel or ())])
    with _resumable():
        scores = comparing.compare(
            triples,
            out,
            engine=engine,
            ocr=ocr or (),
            pipeline=pipeline or (),
            corrector=corrector,
            dictionary=dictionary or (),
            parallel=parallel or (),
            lang=lang,
            to=to,
            guards=guards,
            measure=measure or (),
            settings=settings,
            max_cost=max_cost,
            jobs=jobs,
            report=_say,
        )
    deliver(scores, as_json, csv, report)


@study.command()
def corrector(
    gold: Annotated[Path, typer.Argument(help="The ground truth, or a table with the columns ocr and gold.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="A new folder for the model.")],
    texts: Annotated[list[Path] | None, typer.Argument(help="Readings of the gold's pages.")] = None,
    base: Annotated[
        str | None, typer.Option(help="By hub name or folder.", show_default="google/byt5-small")
    ] = None,
    epochs: Annotated[int | None, typer.Option(help="At most.", show_default="7")] = None,
    learning_rate: Annotated[float | None, typer.Option(show_default="0.0003")] = None,
    batch: Annotated[int | None, typer.Option(help="Lines at once.", show_default="4")] = None,
    accumulate: Annotated[int | None, typer.Option(help="Batches in a step.", show_default="4")] = None,
    min_cer: Annotated[float | None, typer.Option(help="Leave out better lines.", show_default="0.1")] = None,
    max_cer: Annotated[float | None, typer.Option(help="Leave out worse lines.", show_default="0.4")] = None,
    as_json: AsJson = False,
) -> None:
    """Fine-tune a byte-level model to correct readings, for the pipelines P2 and P4."""
    from collatio.pipeline.evaluation.correcting import train_corrector

    tuned = train_corrector(
        gold,
        texts or (),
        out,
        report=_say,
        base=base,
        epochs=epochs,
        learning_rate=learning_rate,
        batch=batch,
        accumulate=accumulate,
        min_cer=min_cer,
        max_cer=max_cer,
    )
    best = min(tuned.cer_by_epoch)
    verdict = (
        f"Use it with --corrector {out}"
        if best < tuned.cer_before
        else f"That is no better, so {out} is not fit to use."
    )
    account = (
        f"Learnt from {tuned.learnt_from:,} of {tuned.offered:,} lines. CER on {tuned.held_back:,} others: "
        f"{tuned.cer_before:.1%} before, {best:.1%} after.\n{verdict}"
    )
    print(tuned.model_dump_json() if as_json else account)
