"""`collatio verify`."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import collatio
from collatio.cli.options import Jobs, Lang, Lines, Out, Pages
from collatio.cli.status import AsJson
from collatio.text.wording import printable

if TYPE_CHECKING:
    from collatio.page import Page
    from collatio.pipeline.run import Run

_LISTED = 20  # pages
_QUOTED = 4  # doubts of each sort, for a page
_OF_WORDS = ("unsupported", "modernised")


def verify(
    inputs: Annotated[list[str], typer.Argument(help="The scans: images, PDFs, folders or IIIF manifests.")],
    text: Annotated[Path, typer.Option(help="The transcriptions, named like the pages: a folder or a file.")],
    out: Out,
    lang: Lang = None,
    lines: Lines = False,
    pages: Pages = None,
    witness: Annotated[str | None, typer.Option(help="builtin:FOLDER, for a reader you trained.")] = None,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Check text from anywhere against the ink. Nothing in the text is changed."""
    from collatio.cli.progress import resumable

    with resumable() as bar:
        given = {"lang": lang or (), "lines": lines, "pages": pages, "witness": witness, "jobs": jobs}
        run = collatio.verify(inputs, out, text=text, progress=bar.show, report=bar.warn, **given)
    print(run.model_dump_json() if as_json else _account(run, out))
    for name, cause in [] if as_json else list(run.failures.items())[:_LISTED]:
        print(printable(f"Failed: {name}: {cause}"), file=sys.stderr)
    raise typer.Exit(1 if run.failed else 0)


def _account(run: "Run", out: Path) -> str:
    words, omitted, doubted = Counter[str | None](), 0, []
    for page in run.pages():
        if not page.error:
            words.update(word.check for line in page.lines for word in line.words)
            omitted += sum(flag.kind == "unmatched" for flag in page.flags)
            doubted += [(page.expected_cer or 0, _doubts(page))] if page.flags else []
    rows = [row for _, row in sorted(doubted, reverse=True)[:_LISTED]]
    rows += [f"and {len(doubted) - _LISTED:,} more pages"] * (len(doubted) > _LISTED)
    rows += [
        f"Pages: {run.total - run.failed:,} checked, {run.flagged:,} flagged, {run.failed:,} failed.",
        f"Words: {words['supported']:,} supported, {words['unsupported']:,} unsupported, "
        f"{words['modernised']:,} modernised, {words['unchecked']:,} not checked.",
        f"Passages that the text leaves out: {omitted:,}.",
        f"To see them on the page: collatio review {out}",
    ]
    return "\n".join(rows)


def _doubts(page: "Page") -> str:
    """A word with what the witness reads in its place, or a flag's note."""
    doubts = [
        f'{word.check} "{word.text}"' + "".join(f' (ink: "{seen}")' for seen in word.variants.values())
        for line in page.lines
        for word in line.words
        if word.check in _OF_WORDS
    ]
    notes = list(dict.fromkeys(flag.note for flag in page.flags if flag.kind not in _OF_WORDS))
    for listed in (doubts, notes):
        listed[_QUOTED:] = [f"and {len(listed) - _QUOTED:,} more"] * (len(listed) > _QUOTED)
    error = "" if page.expected_cer is None else f", about {page.expected_cer:.1%} wrong"
    return "\n  ".join(map(printable, [page.name + error, *doubts, *notes]))
