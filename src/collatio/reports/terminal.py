"""Scores in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from collatio.reports import wording
from collatio.scoring import Scores
from collatio.scoring.translations import TranslationScores
from collatio.text.wording import printable

_PIPED_WIDTH = 200  # a file has no edge to wrap names at


def show(scores: Scores | TranslationScores, console: Console | None = None) -> None:
    console = console or Console()
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    summary, leaderboards, details = wording.of(scores)
    console.print(Text(printable(summary)))
    for table in (*leaderboards, *details):
        console.print()
        console.print(Text.assemble((printable(table.title), "bold"), "  ", (table.note, "dim")))
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for at, heading in enumerate(table.headings):
            figures = at > 0 and not table.prose
            grid.add_column(Text(printable(heading)), justify="right" if figures else "left", overflow="fold")
        for name, *cells in table.rows:
            grid.add_row(
                *(Text(printable(cell)) for cell in (name, *(["  ".join(cells)] if table.prose else cells)))
            )
        console.print(grid)
