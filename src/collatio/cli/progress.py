"""The progress bar, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from collatio.errors import WorkspaceError
from collatio.text.money import dollars
from collatio.text.wording import printable

if TYPE_CHECKING:
    from collatio.pipeline.run import Run


RESUME = "Finished pages are saved. Run the same command to go on."
_LOG_EVERY = 30  # seconds between plain lines, where there is no terminal to redraw


class Bar:
    def __init__(self) -> None:
        self.started = 0.0
        self._logged = 0.0
        self._console = Console(stderr=True, highlight=False)
        self._progress = Progress(
            BarColumn(),
            TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            disable=not self._console.is_terminal,
        )
        self._task = self._progress.add_task("Finding pages", total=None)

    def __enter__(self) -> None:
        self._progress.start()

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._progress.stop()

    def warn(self, message: str) -> None:
        self._console.print(printable(message), markup=False, emoji=False, soft_wrap=True)

    def show(self, run: "Run") -> None:
        now = time.monotonic()
        done = run.total - run.waiting
        self.started = (done and self.started) or now  # each stage has a pace of its own
        text = f"{done:,}/{run.total:,} pages"
        if run.stage:
            text = f"{printable(run.stage)}: {text}"
        # Pages that were read before take no time, and say nothing about those to come.
        if (read := done - run.reused) and now > self.started:
            rate = read / (now - self.started)
            text += f", {rate:.2f} pages/s, {timedelta(seconds=round(run.waiting / rate))} left"
        if run.failed:
            text += f", {run.failed:,} failed"
        if run.cost:
            text += f", {dollars(run.cost)}"
        self._progress.update(self._task, completed=done, total=run.total, description=text)
        if not self._console.is_terminal and now > max(self._logged, self.started) + _LOG_EVERY:
            self._logged = now
            self.warn(text)


@contextmanager
def resumable() -> Iterator[Bar]:
    """A bar for a command that goes on where it was stopped, by Ctrl-C or by a full disk."""
    bar = Bar()
    try:
        with bar:
            yield bar
    except KeyboardInterrupt:
        print(f"Stopped. {RESUME}", file=sys.stderr)
        raise typer.Exit(130) from None
    except WorkspaceError as error:
        if not bar.started:
            raise
        print(f"Error: {printable(str(error))}\n{RESUME}", file=sys.stderr)
        raise typer.Exit(1) from None
