"""The measures of a translation that take a model: embedding similarity, BERTScore and COMET."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from collatio.errors import UsageError
from collatio.llm import hub
from collatio.scoring.translations import Meter
from collatio.translation import encoders

NAMES = ("semantic", "bertscore", "comet")

_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# BERTScore's authors publish, for each language and model, the layer to use and the F of unrelated sentences.
_ENGLISH = "FacebookAI/roberta-large", 17, 0.83122575
_OTHERS = "google-bert/bert-base-multilingual-cased", 9
_BASELINES = {
    **{"cs": 0.604006, "de": 0.6147353, "es": 0.6342529, "et": 0.6106605, "fi": 0.6107369},
    **{"fr": 0.6252499, "it": 0.62006223, "lv": 0.614489, "pt": 0.63099706, "zh": 0.62803453},
}
# COMET needs older libraries than Collatio does, so it is installed apart and run as a program.
_COMET, _COMET_MODEL = "comet-score", "Unbabel/wmt22-comet-da"


def meters(asked: str | Sequence[str], language: str, has_originals: bool) -> dict[str, Meter]:
    """Those of NAMES that are asked for. "all" asks for each that can be had."""
    names = [asked] if isinstance(asked, str) else asked
    if unknown := [name for name in names if name not in (*NAMES, "all")]:
        raise UsageError(
            f"translations have no measure {unknown[0]!r}; choose from {', '.join(NAMES)} or all"
        )
    language = language.partition("-")[0]
    recipe = _ENGLISH if language == "en" else (*_OTHERS, _BASELINES.get(language, 0))
    lacks = {
        "semantic": not hub.is_installed() and hub.LACK,
        "bertscore": (not hub.is_installed() and hub.LACK)
        or (not recipe[2] and f"has a baseline only for en, {', '.join(_BASELINES)}"),
        "comet": (not shutil.which(_COMET) and f"needs the program {_COMET}: run pipx install unbabel-comet")
        or (not has_originals and "needs the originals: give the gold as a table with a column for them"),
    }
    if missing := next((name for name in names if lacks.get(name)), None):
        raise UsageError(f"--measure {missing} {lacks[missing]}")
    embedder = encoders.EMBEDDER if language == "en" else _MULTILINGUAL
    known = {
        "semantic": Meter(f"cosine|{embedder}", lambda _, golds, texts: similarity(golds, texts, embedder)),
        "bertscore": Meter("F|{}|layer:{}|idf:no|baseline:{}".format(*recipe), BertScore(*recipe)),
        "comet": Meter(_COMET_MODEL, comet),
    }
    return {name: known[name] for name in NAMES if not lacks[name] and {name, "all"} & set(names)}


def similarity(references: Sequence[str], texts: Sequence[str], model: str) -> list[float]:
    return (encoders.embed(references, model) * encoders.embed(texts, model)).sum(axis=1).tolist()


class BertScore:
    """Each token is matched with its nearest on the other side, and F is rescaled so that chance gives 0."""

    def __init__(self, model: str, layer: int, baseline: float) -> None:
        self._name, self._layer, self._baseline = model, layer, baseline
        self._vectors = lru_cache(maxsize=2048)(self._encode)  # every system has the same references

    def __call__(self, _: Sequence[str], references: Sequence[str], texts: Sequence[str]) -> list[float]:
        return [self._score(reference, text) for reference, text in zip(references, texts, strict=True)]

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        with hub.loading(self._name) as (transformers, place):
            tokeniser = transformers.AutoTokenizer.from_pretrained(place, trust_remote_code=False)
            return tokeniser, hub.model(transformers.AutoModel, place, num_hidden_layers=self._layer)

    def _encode(self, text: str) -> Any:
        import torch

        tokeniser, model = self._loaded
        # RoBERTa spells a word after a space otherwise than one after nothing.
        inputs = tokeniser(f" {text}", return_tensors="pt", truncation=True).to(model.device)
        with torch.inference_mode():
            return torch.nn.functional.normalize(model(**inputs).last_hidden_state[0].float(), dim=1).cpu()

    def _score(self, reference: str, text: str) -> float:
        near = self._vectors(text) @ self._vectors(reference).T
        # The marks at either end may be matched, but are not scored.
        precision, recall = near[1:-1].amax(1).mean(), near[:, 1:-1].amax(0).mean()
        f = float((2 * precision * recall / (precision + recall)).nan_to_num())
        return (f - self._baseline) / (1 - self._baseline)


def comet(originals: Sequence[str], references: Sequence[str], texts: Sequence[str]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [
            shutil.which(_COMET) or _COMET,
            "--model",
            _COMET_MODEL,
            "--quiet",
            "--to_json",
            "out.json",
        ]
        for option, side in (("sources", originals), ("references", references), ("translations", texts)):
            Path(folder, option).write_text("".join(" ".join(each.split()) + "\n" for each in side), "utf-8")
            command += [f"--{option}", option]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
        try:
            (rows,) = json.loads(Path(folder, "out.json").read_bytes()).values()
            return [float(row["COMET"]) for row, _ in zip(rows, texts, strict=True)]
        except (OSError, ValueError, LookupError) as error:
            raise UsageError(f"{_COMET} failed ({' '.join(done.stderr.split())[-300:] or error})") from error
