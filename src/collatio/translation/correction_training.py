"""Fine-tuning a corrector on lines as they were read and as they should be."""

import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from collatio.errors import UsageError
from collatio.scoring import Errors, count_errors
from collatio.translation.correction import LONGEST_LINE, generate, load

_HELD_BACK, _MOST_HELD_BACK = 0.1, 500  # share and number of pairs
_PATIENCE = 2  # epochs without a better validation CER


class Pair(NamedTuple):
    read: str
    gold: str
    page: str  # lines of one page are held back together


class Recipe(BaseModel):
    """The defaults are the Latin study's."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    base: str = "google/byt5-small"
    epochs: int = Field(7, ge=1)
    learning_rate: float = Field(3e-4, gt=0)
    batch: int = Field(4, ge=1)
    accumulate: int = Field(4, ge=1)
    min_cer: float = Field(0.1, ge=0)
    max_cer: float = Field(0.4, ge=0)
    seed: int = 0


class Tuned(BaseModel):
    format: int = 1
    recipe: Recipe
    offered: int  # pairs of lines
    learnt_from: int
    held_back: int
    cer_before: float  # of the held-back lines, uncorrected
    cer_by_epoch: list[float] = []  # corrected; the weights of the best epoch are kept


def finetune(pairs: Sequence[Pair], out: Path, recipe: Recipe, report: Callable[[str], object]) -> Tuned:
    generator = random.Random(recipe.seed)
    training, held = _split(pairs, recipe, generator)
    tokeniser, model = load(recipe.base, dtype="float32")
    import torch

    torch.manual_seed(recipe.seed)
    result = Tuned(
        recipe=recipe,
        offered=len(pairs),
        learnt_from=len(training),
        held_back=len(held),
        cer_before=_cer(held, [pair.read for pair in held]),
    )
    size = recipe.batch * recipe.accumulate
    steps = recipe.epochs * math.ceil(len(training) / size)
    optimiser = torch.optim.AdamW(model.parameters(), recipe.learning_rate, weight_decay=0)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    rates = result.cer_by_epoch
    while len(rates) < recipe.epochs and (not rates or rates.index(min(rates)) >= len(rates) - _PATIENCE):
        generator.shuffle(training)
        model.train()
        for at in range(0, len(training), size):
            step = training[at : at + size]
            for batch in (step[low : low + recipe.batch] for low in range(0, len(step), recipe.batch)):
                (_loss(tokeniser, model, batch) * len(batch) / len(step)).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        mended = generate(tokeniser, model.eval(), [pair.read for pair in held])
        rates.append(_cer(held, [text for text, _ in mended]))
        report(f"Epoch {len(rates)} of {recipe.epochs}: CER {rates[-1]:.1%}, from {result.cer_before:.1%}")
        if rates.index(min(rates)) == len(rates) - 1:
            model.save_pretrained(out)
            tokeniser.save_pretrained(out)
        (out / "training.json").write_text(result.model_dump_json(indent=2), "utf-8")
    return result


def _split(pairs: Sequence[Pair], recipe: Recipe, generator: random.Random) -> tuple[list[Pair], list[Pair]]:
    pages: dict[str, list[Pair]] = {}
    first_seen: dict[str, str] = {}  # two readings of one line must not fall on different sides
    for pair in dict.fromkeys(pairs):
        cer = count_errors(pair.gold, pair.read).cer
        if cer is not None and recipe.min_cer <= cer <= recipe.max_cer and len(pair.gold) <= LONGEST_LINE:
            pages.setdefault(first_seen.setdefault(pair.gold, pair.page), []).append(pair)
    count = sum(map(len, pages.values()))
    if len(pages) < 2:
        raise UsageError(
            f"{count:,} of {len(pairs):,} lines have a CER from {recipe.min_cer:g} to {recipe.max_cer:g}. "
            "Such lines are needed from at least 2 pages, one to learn from and one to test on"
        )
    groups = generator.sample(list(pages.values()), len(pages))
    held = list(groups.pop())
    while len(groups) > 1 and len(held) < min(_HELD_BACK * count, _MOST_HELD_BACK):
        held += groups.pop()
    return [pair for group in groups for pair in group], held


def _loss(tokeniser: Any, model: Any, batch: list[Pair]) -> Any:
    read, gold, _ = map(list, zip(*batch, strict=True))
    inputs = tokeniser(read, text_target=gold, return_tensors="pt", padding=True).to(model.device)
    inputs["labels"][inputs["labels"] == tokeniser.pad_token_id] = -100  # left out of the loss
    return model(**inputs).loss


def _cer(pairs: list[Pair], texts: list[str]) -> float:
    return (
        Errors.total(count_errors(pair.gold, text) for pair, text in zip(pairs, texts, strict=True)).cer or 0
    )
