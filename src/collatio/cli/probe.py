"""`collatio probe`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import collatio
from collatio.cli.engines import SettingsFile
from collatio.cli.options import Jobs, Lang, Lines, Metadata, Pages, Restricted
from collatio.cli.status import AsJson
from collatio.text.wording import printable

if TYPE_CHECKING:
    from collatio.scoring.probed import Probe


def _tried(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="What to compare (each may be repeated)")


def probe(
    inputs: Annotated[list[str], typer.Argument(help="The whole collection, as for `transcribe`.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The plan to write.")] = Path("PLAN.toml"),
    gold: Annotated[
        Path | None, typer.Option(help="Transcriptions of a few pages, or a workspace with checked pages.")
    ] = None,
    engine: Annotated[list[str] | None, _tried("An engine; builtin unless given.")] = None,
    prior: Annotated[list[str] | None, _tried("An engine for each model to correct.")] = None,
    prompt: Annotated[list[Path] | None, _tried("A file that replaces a model's prompt.")] = None,
    preprocess: Annotated[list[str] | None, _tried("A variant; sharpen unless given, raw for none.")] = None,
    max_pixels: Annotated[list[int] | None, _tried("The largest image to send a model.")] = None,
    by: Annotated[list[str] | None, _tried("Send a model each page, region or line.")] = None,
    style: Annotated[
        list[str] | None, typer.Option(help="A style of script and its pages, such as 'maghribi=box3/*'.")
    ] = None,
    profile: Annotated[str | None, typer.Option(help="What counts as an error, as for `score`.")] = None,
    gpu_hour: Annotated[
        float | None, typer.Option(help="US dollars an hour, for models that are not paid by the token.")
    ] = None,
    max_cost: Annotated[float | None, typer.Option(help="Stop before the probe spends more dollars.")] = None,
    report: Annotated[Path | None, typer.Option(help="The HTML report; else beside the plan.")] = None,
    cache: Annotated[Path | None, typer.Option(help="The folder for readings; else beside the plan.")] = None,
    lang: Lang = None,
    lines: Lines = False,
    period: Annotated[str | None, typer.Option(help="A year, or medieval, early-modern or modern.")] = None,
    pages: Pages = None,
    metadata: Metadata = None,
    jobs: Jobs = None,
    settings: SettingsFile = None,
    restricted: Restricted = False,
    as_json: AsJson = False,
) -> None:
    """Compare engines on a few transcribed pages, and write a plan for `transcribe --plan`."""
    from collatio.cli.progress import resumable
    from collatio.reports.probe import write_html

    with resumable() as bar:
        found = collatio.probe(
            inputs,
            out,
            gold=gold,
            engine=engine or (),
            prior=prior or (),
            prompt=prompt or (),
            preprocess=preprocess or "sharpen",
            max_pixels=max_pixels or (),
            by=by or (),
            style=style or (),
            profile=profile,
            gpu_hour=gpu_hour,
            max_cost=max_cost,
            cache=cache,
            lang=lang or (),
            lines=lines,
            period=period,
            pages=pages,
            metadata=metadata,
            jobs=jobs,
            settings=settings,
            restricted=restricted,
            progress=bar.show,
            report=bar.warn,
        )
    report = report or found.plan.with_suffix(".html")
    write_html(found, report)
    if as_json:
        print(found.model_dump_json())
    else:
        _show(found, report)
    raise typer.Exit(1 if any(each.failed for each in found.candidates) else 0)


def _show(found: "Probe", report: Path) -> None:
    from rich import box, console, table

    from collatio.reports import probe as wording

    screen = console.Console(
        markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200
    )
    for each in wording.tables(found):
        first, *others = each.headings
        columns = [table.Column(first, overflow="fold"), *(table.Column(x, justify="right") for x in others)]
        grid = table.Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for row in each.rows:
            grid.add_row(*map(printable, row))
        screen.print(f"{each.title}. {each.note}", grid)
    rows = [found.verdict, *(f"  {row}" for row in wording.plan(found)), wording.outlook(found)]
    if step := wording.next_step(found):
        rows += ["", step, *(f"  {name} ({kind})" for name, kind in found.to_transcribe.items())]
    print("\n".join(map(printable, [*rows, "", f"The plan is in {found.plan}, and the report in {report}"])))
