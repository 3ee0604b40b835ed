"""The master weights, in half precision, from which training resumes and the ONNX files are derived."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import nn


def save_master(network: nn.Module, path: Path) -> None:
    state = network.state_dict()
    # Running variances can pass the largest half-precision number.
    small = {k: (v.half() if v.ndim > 1 else v).contiguous() for k, v in state.items()}
    save_file(small, path, {"format": "1"})


def load_master(network: nn.Module, path: Path) -> None:
    """The last layer is left as it is where the weights are for another alphabet."""
    state, own = load_file(path), network.state_dict()
    if state["head.bias"].shape != own["head.bias"].shape:
        state |= {name: own[name] for name in ("head.weight", "head.bias")}
    network.load_state_dict(state)


def load_checkpoint(network: nn.Module, path: Path) -> None:
    network.load_state_dict(torch.load(path)["network"])
