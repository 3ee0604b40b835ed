"""`collatio transcribe`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import collatio
from collatio.cli.engines import SettingsFile
from collatio.cli.options import Jobs, Lang, Lines, Metadata, Out, Pages, Restricted
from collatio.cli.status import AsJson, describe, listed, spent_on
from collatio.text.wording import plural, printable

if TYPE_CHECKING:
    from collatio.pipeline.run import Run


def _model(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Models", **more)


def _routing(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Routing")


def _cluster(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Clusters", **more)


def transcribe(
    inputs: Annotated[
        list[str], typer.Argument(help="Images, PDFs, folders, or IIIF manifests by file or URL.")
    ],
    out: Out,
    engine: Annotated[
        list[str] | None,
        typer.Option(
            help="builtin (the default), tesseract, files:FOLDER, KIND:MODEL[@URL] and more: see "
            "`collatio engines`. Given more than once, the readings are collated."
        ),
    ] = None,
    lang: Lang = None,
    lines: Lines = False,
    pages: Pages = None,
    metadata: Metadata = None,
    jobs: Jobs = None,
    preprocess: Annotated[
        str | None,
        typer.Option(
            help="raw, binarise, contrast, denoise, sharpen, contrast+sharpen, denoise+contrast or all."
        ),
    ] = None,
    settings: SettingsFile = None,
    restricted: Restricted = False,
    escalate: Annotated[
        list[str] | None, _routing("An engine, or person, for the pages that need it most. Repeat to chain.")
    ] = None,
    budget: Annotated[
        list[str] | None, _routing("A share of pages (0.2) or money (5usd): one for all, or one for each.")
    ] = None,
    target: Annotated[
        str | None, _routing("Escalate until the expected CER is this low, such as 3%.")
    ] = None,
    plan: Annotated[Path | None, _routing("A file that chooses engines, as `collatio probe` writes.")] = None,
    prior: Annotated[str | None, _model("An engine whose reading the model corrects.")] = None,
    ablation: Annotated[str | None, _model("With --prior: no-image, no-prior or shuffled-prior.")] = None,
    by: Annotated[str | None, _model("Send each page, region or line.")] = None,
    period: Annotated[str | None, _model("A year, or medieval, early-modern or modern.")] = None,
    prompt: Annotated[Path | None, _model("A file that replaces the prompt.")] = None,
    family: Annotated[str | None, _model("The model's family, if its name does not tell.")] = None,
    guards: Annotated[
        bool | None, _model("Check replies against the witness; on unless turned off.", show_default=False)
    ] = None,
    batch: Annotated[
        bool, _model("Use the half-price batch API: submit now, and collect by running again.", "--batch")
    ] = False,
    max_cost: Annotated[float | None, _model("Stop before this run spends more, in US dollars.")] = None,
    dry_run: Annotated[bool, _model("Estimate tokens and cost, and send nothing.", "--dry-run")] = False,
    shard: Annotated[str | None, _cluster("Read only part K of N, such as 2/8.", metavar="K/N")] = None,
    slurm: Annotated[
        bool, _cluster("Submit the run as an array of jobs, as collatio.toml describes them.", "--slurm")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Read scans into text. Running the same command again finishes what is left."""
    from collatio.cli.progress import RESUME, resumable

    with resumable() as bar:
        run = collatio.transcribe(
            inputs,
            out,
            engine=engine or (),
            escalate=escalate or (),
            budget=budget or (),
            target=target,
            plan=plan,
            lang=lang or (),
            lines=lines,
            pages=pages,
            metadata=metadata,
            jobs=jobs,
            preprocess=preprocess,
            settings=settings,
            restricted=restricted,
            shard=shard,
            slurm=slurm,
            prior=prior,
            ablation=ablation,
            by=by,
            period=period,
            prompt=prompt,
            family=family,
            guards=guards,
            batch=batch or None,
            max_cost=max_cost,
            dry_run=dry_run,
            progress=bar.show,
            report=bar.warn,
        )

    print(run.model_dump_json() if as_json else _account(run, out))
    if run.stopped:
        print(f"Stopped: {printable(run.stopped)}\n{RESUME}", file=sys.stderr)
        raise typer.Exit(1 if run.waiting + run.failed < run.total else 2)
    raise typer.Exit(1 if run.failed or (run.waiting and not (dry_run or run.submitted)) else 0)


def _account(run: "Run", out: Path) -> str:
    rows = [describe(run)]
    if run.reused:
        rows.append(f"{run.reused:,} had been read before.")
    rows += [printable(f"{count:,} escalated to {name}.") for name, count in run.escalated.items()]
    if run.deferred:
        rows.append(printable(run.deferred))
    if run.expected_cer is not None:
        rows.append(f"About {run.expected_cer:.1%} of the characters are expected to be wrong.")
    rows += listed("For a person", run.for_person)
    if run.submitted:
        array = run.submitted[0].partition("_")[0]
        rows.append(f"Submitted {plural(len(run.submitted), 'job')} to SLURM as {array}.")
        return "\n".join([*rows, f"Follow them with: collatio status {out}"])
    if strays := len(run.passed_over):
        rows.append(f"Passed over {plural(strays, 'other file')}; --json lists them.")
    spent = f"{run.tokens_in:,} tokens in and {run.tokens_out:,} out, for {spent_on(run.cost)}"
    if run.dry_run:
        return "\n".join([*rows, f"Expect about {spent}. Nothing was sent."])
    if run.tokens_in or run.cost:
        rows.append(f"Used {spent}.")
    return "\n".join([*rows, f"The text is in {out}"])
