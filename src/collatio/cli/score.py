"""`collatio score`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

import collatio
from collatio.errors import UsageError
from collatio.text.wording import printable

if TYPE_CHECKING:
    from collatio.scoring import Scores
    from collatio.scoring.translations import TranslationScores

_ERRORS, _MEASURES, _GOLD, _OUTPUT = "What counts as an error", "Further measures", "About the gold", "Output"


def _option(panel: str, text: str, *names: str, metavar: str | None = None) -> object:
    return typer.Option(*names, help=text, rich_help_panel=panel, metavar=metavar, show_default=False)


CsvFile = Annotated[Path | None, _option(_OUTPUT, "Write every page's figures.", metavar="FILE.csv")]
ReportFile = Annotated[
    Path | None, _option(_OUTPUT, "Write a report with plots and texts.", metavar="FILE.html")
]


def score(
    gold: Annotated[Path, typer.Argument(help="The ground truth: a file, a folder or a workspace.")],
    texts: Annotated[list[Path], typer.Argument(help="A file, folder or workspace for each system.")],
    translation: Annotated[
        bool, typer.Option("--translation", help="Score translations against references, by chrF and BLEU.")
    ] = False,
    to: Annotated[str | None, typer.Option(help="Their language, if not English.", metavar="CODE")] = None,
    profile: Annotated[
        list[str] | None,
        _option(
            _ERRORS,
            "exact, strict, semantic, arabic, medieval or inkbench. Repeat for several; the first ranks. "
            "Default: strict and semantic.",
            metavar="NAME",
        ),
    ] = None,
    equate: Annotated[
        list[str] | None, _option(_ERRORS, "Read FROM as TO on both sides.", metavar="FROM=TO")
    ] = None,
    equivalences: Annotated[
        Path | None, _option(_ERRORS, "A table of such pairs, headed from and to.")
    ] = None,
    graphemes: Annotated[
        bool, _option(_ERRORS, "Count a letter with its marks as one.", "--graphemes")
    ] = False,
    measure: Annotated[
        list[str] | None,
        _option(
            _MEASURES,
            "errors, words, chunks or tables; for translations, semantic, bertscore, comet or all. "
            "Repeat for several.",
            metavar="NAME",
        ),
    ] = None,
    stop_words: Annotated[
        Path | None, _option(_MEASURES, "A list of the words that are not significant.")
    ] = None,
    dictionary: Annotated[
        Path | None, _option(_MEASURES, "A list of real words; others are misread, not fabricated.")
    ] = None,
    skip_column: Annotated[
        list[str] | None,
        _option(_MEASURES, "A column of the gold that is not on the page.", metavar="HEADING"),
    ] = None,
    located: Annotated[
        bool, _option(_GOLD, "The gold covers only a part of each page.", "--located")
    ] = False,
    corrected: Annotated[
        Path | None, _option(_GOLD, "The gold with its slips corrected, to expose silent correction.")
    ] = None,
    metadata: Annotated[Path | None, _option(_GOLD, "A table with a row for each page.")] = None,
    by: Annotated[
        str | None, _option(_GOLD, "Group by this column of it, not by folder.", metavar="COLUMN")
    ] = None,
    private: Annotated[
        bool, _option(_GOLD, "Keep the gold's text and images out of all output.", "--private")
    ] = False,
    as_json: Annotated[bool, _option(_OUTPUT, "Print JSON alone.", "--json")] = False,
    csv: CsvFile = None,
    report: ReportFile = None,
    report_pages: Annotated[
        int, typer.Option(min=0, help="How many pages it shows.", rich_help_panel=_OUTPUT)
    ] = 200,
    images: Annotated[
        Path | None, _option(_OUTPUT, "The pages' images, if they are not beside the gold.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the bootstrap.", rich_help_panel=_OUTPUT)] = 0,
) -> None:
    """Rank transcriptions, or translations, against ground truth."""
    check_outputs(csv, report, [gold, *texts, corrected, metadata, equivalences, stop_words, dictionary])
    if translation or to:
        from collatio.pipeline.evaluation.translations import score_translations

        others = [profile, equate, equivalences, graphemes, stop_words, dictionary, skip_column, located]
        if any([*others, corrected, metadata, by, images]):
            raise UsageError(
                "Translations take only --to, --measure, --private, --seed and the output's options"
            )
        judged = score_translations(
            gold, texts, to=to or "en", measure=measure or (), private=private, seed=seed
        )
        deliver(judged, as_json, csv, report, report_pages)
    scores = collatio.score(
        gold,
        texts,
        profile=profile or (),
        equate=equate or (),
        equivalences=equivalences,
        graphemes=graphemes,
        measure=[*(measure or ()), *(("errors", "words", "chunks") if report else ())],
        located=located,
        corrected=corrected,
        metadata=metadata,
        by=by,
        images=images,
        private=private,
        stop_words=stop_words,
        dictionary=dictionary,
        skip_column=skip_column or (),
        seed=seed,
    )
    deliver(scores, as_json, csv, report, report_pages)


def check_outputs(csv: Path | None, report: Path | None, inputs: list[Path | None]) -> None:
    for path, suffixes in ((csv, (".csv",)), (report, (".html", ".htm"))):
        if path and path.suffix.lower() not in suffixes:  # also keeps a slip from overwriting a transcription
            raise UsageError(f"{path}: give a file name that ends in {suffixes[0]}")
        if path and path.resolve() in {one.resolve() for one in inputs if one}:
            raise UsageError(f"{path}: is an input, and would be overwritten")


def deliver(
    scores: "Scores | TranslationScores",
    as_json: bool,
    csv: Path | None,
    report: Path | None,
    pages: int = 200,
) -> NoReturn:
    """Print the scores, write their files, and exit."""
    from collatio.reports import terminal

    try:
        if as_json:
            print(scores.model_dump_json())
        else:
            terminal.show(scores)
        for kind, messages in (("Warning", scores.warnings), ("Error", scores.errors)):
            for message in messages:
                print(f"{kind}: {printable(message)}", file=sys.stderr)
    finally:  # a closed pipe, as with `| head`, must not cost the files
        if csv:
            from collatio.reports.spreadsheet import write_csv

            write_csv(scores, csv)
        if report:
            from collatio.reports.html import write_html

            write_html(scores, report, pages)
            print(f"Wrote {printable(str(report))}", file=sys.stderr)
    raise typer.Exit(1 if scores.errors else 0)
