"""The progress bar, on standard error."""

import time
from datetime import timedelta
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from collatio.cli.status import printable

if TYPE_CHECKING:
    from collatio.pipeline.run import Run

_LOG_EVERY = 30  # seconds between plain lines, where there is no terminal to redraw


def dollars(cost: float) -> str:
    return f"${cost:,.2f}" if cost >= 1 else f"${cost:.4f}"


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
