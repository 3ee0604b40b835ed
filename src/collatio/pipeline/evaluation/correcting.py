"""`collatio study corrector`: from readings and their gold to a model that corrects."""

from collections.abc import Callable, Iterator
from pathlib import Path

from pydantic import ValidationError

from collatio.errors import UsageError
from collatio.pipeline.evaluation.loading import load
from collatio.pipeline.evaluation.pairing import pair
from collatio.text.alignment import split_like
from collatio.text.columns import by_heading, read_rows
from collatio.text.paths import Several, Where, path_of, paths_of
from collatio.translation.correction_training import Pair, Recipe, Tuned, finetune

_COLUMNS = {
    "read": ("ocr", "read", "reading", "prediction", "ocr_text"),
    "gold": ("gold", "gt", "ground_truth", "correct", "corrected", "transcription"),
    "page": ("page", "document"),
}


def train_corrector(
    gold: Where,
    texts: Several,
    out: Where,
    *,
    report: Callable[[str], object] = lambda _: None,
    **recipe: object,
) -> Tuned:
    """Fine-tune a corrector into the new folder `out`. `recipe` is any of the fields of `Recipe`.

    `gold` and `texts` are as for `score`. With no `texts`, `gold` is a table with the columns ocr and gold.
    """
    folder, truth = path_of(out), path_of(gold)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder}: exists already; give a new folder for the model")
    try:
        chosen = Recipe.model_validate({name: value for name, value in recipe.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"--{str(fault['loc'][0]).replace('_', '-')}: {fault['msg']}") from None
    paths = paths_of(texts)
    pairs = list(_aligned(truth, paths, report) if paths else _listed(truth))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return finetune(pairs, folder, chosen, report)
    except OSError as error:
        raise UsageError(f"{folder}: cannot be written ({error.strerror})") from error


def _aligned(gold: Path, texts: list[Path], report: Callable[[str], object]) -> Iterator[Pair]:
    truth = load(gold, ".gt.txt")
    for readings in map(load, texts):
        for error in (*truth.errors(), *readings.errors()):
            report(f"Left out {error}")
        for name, page in pair(truth, readings)[0].items():
            lines = [
                " ".join(line.split()) for line in truth.pages[name].reading.text.split("\n") if line.strip()
            ]
            for line, read in zip(lines, split_like(lines, page.reading.text), strict=False):
                yield Pair(" ".join(read.split()), line, name)


def _listed(path: Path) -> Iterator[Pair]:
    rows = by_heading(read_rows(path), path, _COLUMNS, ["read", "gold"]) if not path.is_dir() else None
    if rows is None:
        raise UsageError(f"{path}: give the readings too, or a table with the headings ocr and gold")
    return (Pair(row["read"], row["gold"], row.get("page") or str(at)) for at, row in enumerate(rows))
