"""`collatio translate`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import collatio
from collatio.cli.engines import SettingsFile
from collatio.cli.status import AsJson, describe, spent_on
from collatio.text.wording import printable

if TYPE_CHECKING:
    from collatio.translation.result import Translated

RESUME = "What was paid for is saved. Run the same command to go on."


def _model(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="With an engine", show_default=False, **more)


Target = Annotated[str, _model("The language to translate into; English unless given.", metavar="CODE")]
Language = Annotated[
    str | None, typer.Option(help="The original's language, in place of the one detected.", metavar="CODE")
]
Pages = Annotated[list[str] | None, typer.Option(help="Only this page. May be repeated.", metavar="NAME")]
Corrector = Annotated[
    str | None, _model("For P2 and P4: a ByT5 model, by hub name or folder.", metavar="MODEL")
]
Dictionaries = Annotated[
    list[Path] | None, _model("For P3 and P4: a table of words and meanings.", metavar="FILE")
]
Parallels = Annotated[
    list[Path] | None, _model("For P3 and P4: a table of passages and their translations.", metavar="FILE")
]
MaxCost = Annotated[float | None, _model("Stop before this run spends more, in US dollars.")]
Jobs = Annotated[int | None, _model("Requests at once; else as many as the server takes.")]


def translate(
    source: Annotated[Path, typer.Argument(help="A workspace, one of its pages, or a file of text.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", help="A folder for the texts.")] = None,
    engine: Annotated[
        str | None,
        typer.Option(help="A model, as KIND:MODEL or KIND:MODEL@URL. Without one, Latin gets a gloss."),
    ] = None,
    page: Pages = None,
    lang: Language = None,
    to: Target = "en",
    pipeline: Annotated[
        str | None,
        _model(
            "P0: the image. P1, the default: image and text. P2: P1 and a corrected text. P3: P1 and "
            "retrieval. P4: all. auto: by how well each passage was read.",
            metavar="NAME",
        ),
    ] = None,
    by: Annotated[str | None, _model("passage (the default), sentence or line.", metavar="UNIT")] = None,
    corrector: Corrector = None,
    dictionary: Dictionaries = None,
    parallel: Parallels = None,
    no_image: Annotated[bool, _model("Send the text alone.", "--no-image")] = False,
    max_cost: MaxCost = None,
    batch: Annotated[
        bool, _model("Use the half-price batch API: submit now, and collect by running again.", "--batch")
    ] = False,
    dry_run: Annotated[bool, _model("Estimate tokens and cost, and send nothing.", "--dry-run")] = False,
    jobs: Jobs = None,
    settings: SettingsFile = None,
    as_json: AsJson = False,
) -> None:
    """Translate with a model, or gloss Latin word by word without one."""
    from collatio.cli.progress import Bar
    from collatio.pipeline.run import Run

    bar = Bar()

    def show(done: "Translated") -> None:
        counts = {name: getattr(done, name) for name in ("total", "waiting", "failed", "reused", "cost")}
        bar.show(Run(out=source, names=[], passed_over=[], **counts))

    try:
        with bar:
            result = collatio.translate(
                source,
                out,
                engine=engine,
                pipeline=pipeline,
                to=to,
                lang=lang,
                by=by,
                page=page or (),
                corrector=corrector,
                dictionary=dictionary or (),
                parallel=parallel or (),
                image=not no_image,
                settings=settings,
                max_cost=max_cost,
                batch=batch,
                dry_run=dry_run,
                jobs=jobs,
                progress=show,
                report=bar.warn,
            )
    except KeyboardInterrupt:
        print(f"Stopped. {RESUME}", file=sys.stderr)
        raise typer.Exit(130) from None

    if as_json:
        print(result.model_dump_json())
    elif result.dry_run:
        print(f"Expect about {spent(result)}. Nothing was sent.")
    elif result.text is None or out:
        print(_account(result, out))
    else:
        _print_text(result)
    if result.deferred and not as_json:
        print(printable(result.deferred), file=sys.stderr)
    if result.stopped:
        print(f"Stopped: {printable(result.stopped)}\n{RESUME}", file=sys.stderr)
        raise typer.Exit(1 if result.ok or result.flagged or result.tokens_in else 2)
    raise typer.Exit(1 if result.failed or (result.deferred and result.waiting) else 0)


def spent(run: Any) -> str:
    cost = spent_on(run.cost)
    return f"{run.tokens_in:,} tokens in and {run.tokens_out:,} out, for {cost}"


def _account(result: "Translated", out: Path | None) -> str:
    what = "word-by-word gloss" if result.layer == "gloss" else "translation"
    rows = [describe(result)]
    rows += [f"{result.reused:,} had been translated before."] * bool(result.reused)
    rows += [f"Used {spent(result)}."] * bool(result.tokens_in)
    if result.ok or result.flagged:
        where = f"in {out}" if out else f"the layer {result.layer} of each page's record; -o DIR writes texts"
        rows.append(f"The {what} is {where}")
    return "\n".join(rows)


def _print_text(result: "Translated") -> None:
    """The text alone goes to standard output."""
    if result.text:
        if result.layer == "gloss":
            print("Gloss, word by word (not a translation): word, lemma, form, meaning\n")
        print(result.text)
    spans = [span for layer in result.layers.values() for span in layer.spans if result.layer != "gloss"]
    rows = [f"Note on {span.text[:30]!r}: {span.note}" for span in spans if span.note]
    rows += [f"Flagged: {name}: {cause}" for name, cause in result.flags.items()]
    rows += [f"Failed: {name}: {cause}" for name, cause in result.failures.items()]
    for row in rows + [f"Used {spent(result)}."] * bool(result.tokens_in):
        print(printable(row), file=sys.stderr)
