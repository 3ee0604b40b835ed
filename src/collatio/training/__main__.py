"""`python -m collatio.training`: rebuild the data, train the models, and export them."""

import sys
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import cv2
import torch
import typer
from torch import nn

from collatio.errors import CollatioError, UsageError
from collatio.reader.models import SHIPPED
from collatio.reader.scripts import SCRIPTS
from collatio.training import weights
from collatio.training.convention import ALPHABETS
from collatio.training.data.build import build
from collatio.training.data.foreign import arabic_as_foreign
from collatio.training.data.shards import split
from collatio.training.export import export as export_onnx
from collatio.training.export import quantise
from collatio.training.layout_task import LayoutTask
from collatio.training.line_task import LineTask
from collatio.training.loop import Task, fit
from collatio.training.networks import LayoutNetwork, LineNetwork
from collatio.training.ngrams import write_spelling

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

Data = Annotated[Path, typer.Argument(help="The folder for training data and checkpoints, about 15 GB.")]


class Model(StrEnum):
    layout = "layout"
    latin = "latin"
    arabic = "arabic"

    def network(self) -> nn.Module:
        return LayoutNetwork() if self is Model.layout else LineNetwork(len(ALPHABETS[self]) + 1)

    def task(self, data: Path) -> Task:
        if self is Model.layout:
            return LayoutTask(data)
        lines, held = split(data / self)
        if self is Model.latin:
            lines += arabic_as_foreign(split(data / Model.arabic)[0])
        return LineTask(lines, held, ALPHABETS[self])

    def has_data(self, data: Path) -> bool:
        return any((data / ("pages" if self is Model.layout else self)).glob("*.json"))

    def checkpoint(self, data: Path) -> Path:
        return data / "checkpoints" / f"{self}.pt"


@app.command()
def data(
    folder: Data,
    git: Annotated[
        Path | None, typer.Option(help="Git directories, named OWNER+NAME; others are fetched.")
    ] = None,
    model: Annotated[Path | None, typer.Option(help="Align page transcriptions with these weights.")] = None,
) -> None:
    """Cut and render all the training data. What is already there is kept."""
    build(folder, git or folder / "git", model)


@app.command()
def train(
    model: Model,
    folder: Data,
    minutes: Annotated[float, typer.Option(help="The whole run's length, counting what is done already.")],
    rate: Annotated[float, typer.Option(help="The highest learning rate.")] = 0.002,
    threads: int = 1,
    start: Annotated[Model | None, typer.Option(help="Begin from another script's master weights.")] = None,
    fresh: Annotated[bool, typer.Option(help="Begin from random weights.")] = False,
) -> None:
    """Go on from the folder's checkpoint or, where it has none, from the master weights."""
    if not model.has_data(folder):
        raise UsageError(f"{folder}: holds no training data; make it with the `data` command")
    torch.set_num_threads(threads)
    cv2.setNumThreads(1)
    network = model.network()
    if not fresh:
        weights.load_master(network, SHIPPED / f"{start or model}.safetensors")
    fit(network, model.task(folder), model.checkpoint(folder), minutes, rate, partial(print, file=sys.stderr))


@app.command()
def export(folder: Data, out: Annotated[Path, typer.Option("--out", "-o")]) -> None:
    """Write master weights and ONNX files from the checkpoints; `--engine builtin:OUT` runs them."""
    out.mkdir(parents=True, exist_ok=True)
    for model in Model:
        network, master = model.network(), out / f"{model}.safetensors"
        if model.checkpoint(folder).exists():
            weights.load_checkpoint(network, model.checkpoint(folder))
        else:
            weights.load_master(network, SHIPPED / master.name)
        task = model.task(folder) if model.has_data(folder) else None
        if isinstance(task, LineTask) and isinstance(network, LineNetwork):
            task.fit_hand(network)
            write_spelling(folder, next(script for script in SCRIPTS if script.name == model), out)
        weights.save_master(network, master)
        weights.load_master(network, master)  # so that the ONNX file follows from the master alone
        export_onnx(network, master.with_suffix(".onnx"), ALPHABETS.get(model))
        if task:
            quantise(master.with_suffix(".onnx"), task.examples())


if __name__ == "__main__":
    try:
        app(prog_name="python -m collatio.training")
    except CollatioError as error:
        sys.exit(f"Error: {error}")
