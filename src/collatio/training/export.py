"""Deriving the ONNX files that the reader runs from master weights."""

import io
import warnings
from pathlib import Path

import onnx
import torch
from torch import nn

from collatio.reader.models import FORMAT
from collatio.reader.strip import HEIGHT
from collatio.training.convention import ALPHABET
from collatio.training.networks import LineNetwork


def export(network: nn.Module, path: Path) -> None:
    about = {"format": FORMAT}
    if isinstance(network, LineNetwork):
        network = nn.Sequential(network, nn.Softmax(2))
        example, axes, about["alphabet"] = torch.zeros(1, 1, HEIGHT, 64), {3: "width"}, ALPHABET
    else:
        example, axes = torch.zeros(1, 1, 64, 64), {2: "height", 3: "width"}
    buffer = io.BytesIO()
    # The newer exporter fixes the length of a recurrent layer's input.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (example,),
            buffer,  # type: ignore[arg-type]
            input_names=["image"],
            dynamic_axes={"image": axes},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    onnx.helper.set_model_props(model, about)
    onnx.save(model, path)
