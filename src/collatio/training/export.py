"""Deriving the ONNX files that the reader runs from master weights."""

import io
import warnings
from collections.abc import Iterable
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import CalibrationDataReader, QuantType, quant_pre_process, quantize_static
from torch import Tensor, nn

from collatio.reader.models import FORMAT
from collatio.reader.strip import HEIGHT, Array
from collatio.training.networks import LineNetwork, texture


class _Readout(nn.Module):
    """For each frame the chance of each class, and for the line the chance that it is handwritten."""

    def __init__(self, network: LineNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor]:
        strokes = self.network.strokes(strips)
        return self.network.letters(strokes).softmax(2), (texture(strokes) @ self.network.hand).sigmoid()


def export(network: nn.Module, path: Path, alphabet: str | None) -> None:
    """The layout model has no alphabet."""
    about = {"format": FORMAT}
    if alphabet and isinstance(network, LineNetwork):
        network = _Readout(network)
        example, axes, about["alphabet"] = torch.zeros(1, 1, HEIGHT, 64), {3: "width"}, alphabet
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


class _Examples(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, images: Iterable[Array]) -> None:
        self._images = iter(images)

    def get_next(self) -> dict[str, Array] | None:
        image = next(self._images, None)
        return None if image is None else {"image": image[None, None]}


def quantise(path: Path, examples: Iterable[Array]) -> None:
    """Rewrite a model with 8-bit convolutions, whose ranges are measured on `examples`."""
    about = {entry.key: entry.value for entry in onnx.load(path).metadata_props}
    quant_pre_process(path, path, skip_symbolic_shape=True)
    # Seven-bit weights, since full ones overflow on processors that lack the VNNI instructions.
    quantize_static(
        path,
        path,
        _Examples(examples),
        op_types_to_quantize=["Conv", "Relu", "Add", "Resize"],
        nodes_to_exclude=[node.name for node in onnx.load(path).graph.node if "head" in node.name],
        per_channel=True,
        reduce_range=True,
        activation_type=QuantType.QUInt8,
        extra_options={"CalibMovingAverage": True},
    )
    model = onnx.load(path)
    onnx.helper.set_model_props(model, about)
    onnx.save(model, path)
