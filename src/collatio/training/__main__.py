"""`python -m collatio.training`: rebuild the data, train the two models, and export them."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import cv2
import torch
import typer
from torch import nn

from collatio.errors import CollatioError, UsageError
from collatio.reader.models import SHIPPED
from collatio.training import weights
from collatio.training.convention import ALPHABET
from collatio.training.data.build import build
from collatio.training.export import export as export_onnx
from collatio.training.layout_task import LayoutTask
from collatio.training.line_task import LineTask
from collatio.training.loop import fit
from collatio.training.networks import LayoutNetwork, LineNetwork

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

Data = Annotated[Path, typer.Argument(help="The folder for training data and checkpoints, about 11 GB.")]


class Model(StrEnum):
    layout = "layout"
    line = "line"

    def network(self) -> nn.Module:
        return LineNetwork(len(ALPHABET) + 1) if self is Model.line else LayoutNetwork()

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
    fresh: Annotated[bool, typer.Option(help="Begin from random weights, not the master weights.")] = False,
) -> None:
    """Go on from the folder's checkpoint or, where it has none, from the master weights."""
    if not any((folder / "lines").glob("*.json")):
        raise UsageError(f"{folder}: holds no training data; make it with the `data` command")
    torch.set_num_threads(threads)
    cv2.setNumThreads(1)
    network = model.network()
    if not fresh:
        weights.load_master(network, SHIPPED / f"{model}.safetensors")
    task = LineTask(folder) if model is Model.line else LayoutTask(folder)
    fit(network, task, model.checkpoint(folder), minutes, rate)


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
        weights.save_master(network, master)
        weights.load_master(network, master)  # so that the ONNX file follows from the master alone
        export_onnx(network, master.with_suffix(".onnx"))


if __name__ == "__main__":
    try:
        app(prog_name="python -m collatio.training")
    except CollatioError as error:
        sys.exit(f"Error: {error}")
