"""The training loop for both models: it runs for a set time, and can be stopped and resumed."""

import math
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from collatio.reader.strip import Array
from collatio.training.optimiser import Optimiser

_WARM_UP_STEPS = 150
_SAVE_EVERY = 120  # seconds
_VALIDATE_EVERY = 5  # saves

Report = Callable[[str], object]


class Task(Protocol):
    def losses(self, network: nn.Module, random: np.random.Generator) -> Iterator[tuple[Tensor, int]]:
        """Without end, the loss of one batch and the number of samples in it."""

    def examples(self) -> Iterator[Array]:
        """Some typical inputs, the same each time."""

    def validate(self, network: nn.Module) -> dict[str, float]: ...


def mixed_precision() -> torch.autocast:
    """bfloat16 triples the speed on processors that have it, and is far slower on the others."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def fit(
    network: nn.Module,
    task: Task,
    checkpoint: Path,
    minutes: float,
    rate: float,
    report: Report,
    steps: float = math.inf,
) -> None:
    """Train until the checkpoint has had `minutes` or `steps` in all. The rate falls over the last 60%."""
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(network)
    done = {"steps": 0, "samples": 0, "seconds": 0.0}
    if checkpoint.exists():
        state = torch.load(checkpoint)
        network.load_state_dict(state["network"])
        for part, saved in zip(optimiser.parts, state["optimiser"], strict=True):
            part.load_state_dict(saved)
        done = state["done"]

    # Seeded by the weights: a run can be repeated, and one that goes on from it sees other batches.
    seed = zlib.crc32(next(network.parameters()).detach().numpy().tobytes())
    losses = task.losses(network, np.random.default_rng(seed))
    saves = 0

    def left() -> float:
        return 1 - max(done["seconds"] / (minutes * 60), done["steps"] / steps)

    while left() > 0:
        network.train()
        recent, next_save = [], done["seconds"] + _SAVE_EVERY
        while left() > 0 and done["seconds"] < next_save:
            start = time.monotonic()
            loss, samples = next(losses)
            loss.backward()
            warm = max((done["steps"] + 1) / _WARM_UP_STEPS, (1 - left()) / 0.1)
            optimiser.step(rate * min(warm, 1, 0.01 + left() / 0.6))
            recent.append(loss.item())
            done["steps"] += 1
            done["samples"] += samples
            done["seconds"] += min(time.monotonic() - start, 10)  # a suspended process is not training
        parts = [part.state_dict() for part in optimiser.parts]
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        partial = checkpoint.with_suffix(".part")
        torch.save({"network": network.state_dict(), "optimiser": parts, "done": done}, partial)
        partial.replace(checkpoint)

        figures = {"loss": float(np.mean(recent))}
        if (saves := saves + 1) % _VALIDATE_EVERY == 0 or left() <= 0:
            with torch.no_grad():
                figures |= task.validate(network.eval())
        shown = "  ".join(f"{name} {value:.3f}" for name, value in figures.items())
        report(f"{done['seconds'] / 60:.0f} min  {done['samples']} samples  {shown}")
