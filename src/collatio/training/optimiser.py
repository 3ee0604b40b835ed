"""Muon for the hidden layers, which learns more from each line than Adam does, and AdamW for the rest."""

import torch
from torch import Tensor, nn


class Optimiser:
    """PyTorch's Muon takes only matrices, so it is given flat views that share the kernels' memory."""

    def __init__(self, network: nn.Module) -> None:
        self._network = network
        self._flat: list[tuple[Tensor, Tensor]] = []
        rest = []
        for name, weight in network.named_parameters():
            if weight.ndim >= 2 and weight.shape[1] > 1 and not name.startswith("head"):
                self._flat.append((weight, _matrix(weight.detach())))
            else:
                rest.append(weight)
        matrices = [matrix for _, matrix in self._flat]
        self.parts = [
            torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        ]

    def step(self, rate: float) -> None:
        if nn.utils.clip_grad_norm_(self._network.parameters(), 2.0).isfinite():
            for weight, matrix in self._flat:
                matrix.grad = None if weight.grad is None else _matrix(weight.grad)
            for part in self.parts:
                part.param_groups[0]["lr"] = rate
                part.step()
        self._network.zero_grad()


def _matrix(weight: Tensor) -> Tensor:
    return (weight.permute(0, 2, 3, 1) if weight.ndim == 4 else weight).view(len(weight), -1)
