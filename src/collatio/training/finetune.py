"""Teaching a shipped line model one more hand."""

from pathlib import Path

import torch

from collatio.errors import UsageError
from collatio.reader.models import SHIPPED
from collatio.reader.scripts import Script
from collatio.training import weights
from collatio.training.convention import ALPHABETS
from collatio.training.data.shards import Sample
from collatio.training.export import export, quantise
from collatio.training.line_task import LineTask, fits
from collatio.training.loop import Report, fit
from collatio.training.networks import LineNetwork

_RATE = 0.0005
_BATCH_COLUMNS = 4000
_LEAST_LINES = 10
_MOST_NEW_CHARACTERS = 500


def finetune(
    lines: list[Sample], script: Script, folder: Path, minutes: float, report: Report
) -> tuple[int, str]:
    """Write the model into `folder`. Returns the number of lines learnt from, and the characters added."""
    lines = [line for line in lines if fits(line)]
    count = sum(not line.about["again"] for line in lines)  # a line may be cut in two ways
    if count < _LEAST_LINES:
        raise UsageError(
            f"Only {count} lines could be matched to their text; at least {_LEAST_LINES} are needed"
        )
    known = ALPHABETS[script.name]
    added = "".join(sorted({character for line in lines for character in line.about["text"]} - set(known)))
    if len(added) > _MOST_NEW_CHARACTERS:
        raise UsageError(
            f"The gold has {len(added)} unknown characters, over the limit of {_MOST_NEW_CHARACTERS}"
        )

    torch.manual_seed(0)
    network = LineNetwork(len(known) + 1)
    weights.load_master(network, SHIPPED / f"{script.name}.safetensors")
    old, network.head = network.head, torch.nn.Linear(network.head.in_features, len(known + added) + 1)
    with torch.no_grad():
        network.head.weight[: old.out_features], network.head.bias[: old.out_features] = old.weight, old.bias

    shipped = {name: value.clone() for name, value in network.state_dict().items()}
    task, checkpoint = LineTask(lines, [], known + added, _BATCH_COLUMNS), folder / "checkpoint.pt"
    fit(network, task, checkpoint, minutes, _RATE, report, steps=max(300, 4 * len(lines)))
    checkpoint.unlink()
    # Going part of the way back keeps what a few pages cannot teach, such as the letters that they lack.
    for name, value in network.state_dict().items():
        if value.is_floating_point() and not name.startswith("head"):
            value.lerp_(shipped[name], 0.25)
    export(network, folder / f"{script.name}.onnx", known + added)
    quantise(folder / f"{script.name}.onnx", task.examples())
    return count, added
