"""From a user's gold to a model that is shown to read their pages better."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from collatio.errors import InputError, UsageError
from collatio.page import Reading
from collatio.pipeline.evaluation.loading import UNCHECKED, Transcript, load
from collatio.pipeline.importing import IMPORTED
from collatio.reader.models import Models
from collatio.reader.reading import Reader
from collatio.reader.scripts import ARABIC, LATIN
from collatio.scoring import count_errors
from collatio.sources import Scan, find
from collatio.text.paths import path_of
from collatio.text.profiles import PROFILES

if TYPE_CHECKING:
    from collatio.training.data.shards import Sample

_HELD_BACK = 5  # one page in this many
_MOST_HELD_BACK = 200
_FEW = 10  # pages, of which none can be spared from the model that is kept
_MOST_LINES = 100_000  # they are kept in memory, about 4 GB of them


class Training(BaseModel):
    """`model` is None, and nothing was written, unless the new model made fewer errors."""

    model: Path | None
    cer_before: float
    cer_after: float
    held_back: list[str]  # the pages that the two rates are measured on
    lines: int
    added_characters: str
    left_out: dict[str, str]  # the cause, by page


@dataclass
class _GoldPage:
    name: str
    scan: Scan
    gold: Reading


def train(
    gold: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    minutes: float = 10,
    report: Callable[[str], object] = lambda _: None,
) -> Training:
    """Fine-tune the built-in reader on transcribed pages or lines, or on a workspace's checked pages.

    The model goes into the new folder `out`, and runs as the engine `builtin:OUT`. Training ends after
    `minutes` at the latest. `report` is told of progress.
    """
    target = path_of(out)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UsageError(f"{target}: exists already; give a new folder for the model")
    if not minutes > 0:
        raise UsageError("--minutes must be more than 0")
    if not all(map(find_spec, ("torch", "onnx", "safetensors"))):
        raise UsageError('Training needs PyTorch. In Collatio\'s folder, run: pip install ".[train]"')
    # PyTorch's threads otherwise spin while they wait, and run ten times slower beside any other work.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from collatio.training.finetune import finetune
    from collatio.training.lessons import is_line, lessons

    pages, left_out = _gather(path_of(gold))
    if len(pages) < 2:
        causes = "".join(f"\n  {name}: {cause}" for name, cause in list(left_out.items())[:10])
        raise UsageError(
            f"{gold}: {len(pages)} pages have both an image and a transcription. "
            "At least 2 are needed, one to learn from and one to test on. "
            f"In a workspace, correct them with `collatio review` and mark them as checked.{causes}"
        )
    text = "".join(page.gold.text for page in pages)
    script = ARABIC if sum("\u0600" <= c <= "\u06ff" for c in text) > 0.4 * len(text) else LATIN
    held = pages[min(_HELD_BACK, len(pages)) // 2 :: max(_HELD_BACK, len(pages) // _MOST_HELD_BACK)]

    def cer(models: Models) -> float:
        reader, edits, length = Reader(models, (script,)), 0, 0
        for page in held:
            picture = page.scan.load()
            reading = reader.line(picture) if is_line(picture, page.gold) else reader.page(picture)
            errors = count_errors(page.gold.text, reading.text, PROFILES["strict"])
            edits, length = edits + errors.character_edits, length + errors.characters
        return edits / max(length, 1)

    def lines_of(some: list[_GoldPage]) -> list["Sample"]:
        lines = []
        for page in some:
            found = lessons(page.scan.load(), page.gold, Reader(scripts=(script,)), script)
            lines += found
            if not found:
                left_out[page.name] = "no line of the image matches the transcription"
            if len(lines) > _MOST_LINES:
                raise UsageError(f"{gold}: more than the limit of {_MOST_LINES:,} lines")
        return lines

    report(f"Cutting lines from {len(pages) - len(held)} pages, and holding back {len(held)}")
    before, held_names = cer(Models()), [page.name for page in held]
    lines, passes = (
        lines_of([page for page in pages if page.name not in held_names]),
        1 + (len(pages) <= _FEW),
    )
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # Beside the target, so that a place that cannot be written shows before the wait.
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            report(f"Training for at most {minutes:g} minutes")
            learnt, added = finetune(lines, script, Path(scratch), minutes / passes, report)
            after = cer(Models(Path(scratch)))
            if after < before:
                if passes > 1:
                    report("That helps. Training again, with the pages that were held back too")
                    learnt, added = finetune(
                        lines + lines_of(held), script, Path(scratch), minutes / 2, report
                    )
                target.mkdir(exist_ok=True)
                Path(scratch, f"{script.name}.onnx").replace(target / f"{script.name}.onnx")
    except OSError as error:
        raise UsageError(f"{target}: cannot be written ({error.strerror})") from error
    return Training(
        model=target if after < before else None,
        cer_before=before,
        cer_after=after,
        held_back=held_names,
        lines=learnt,
        added_characters=added,
        left_out=left_out,
    )


def _gather(folder: Path) -> tuple[list[_GoldPage], dict[str, str]]:
    """The pages that have a transcription and a readable image, and why each of the others is left out."""
    found = load(folder, prefer=".xml")
    # In a workspace, only what a person has corrected is gold.
    transcripts = {name: each for name, each in found.pages.items() if each.edited or not each.image}
    files = {each.image.location for each in transcripts.values() if each.image}
    inputs = [Path(file) for file in sorted(files) if Path(file).is_file()] if files else [folder]
    scans = find(inputs, cache=folder / ".collatio" / "iiif").scans
    by_source = {(scan.source.location, scan.source.frame): scan for scan in scans}
    by_name = {scan.name: scan for scan in scans}
    pages, left_out = [], dict.fromkeys(found.unchecked, UNCHECKED)
    for name, each in transcripts.items():
        scan = by_source.get((each.image.location, each.image.frame)) if each.image else by_name.get(name)
        if each.unfinished:
            left_out[name] = UNCHECKED
        elif each.unreadable or not each.reading.text.strip():
            left_out[name] = each.unreadable or "the transcription is empty"
        elif scan is None:
            left_out[name] = (
                "its image is not a file on this machine" if each.image else "no image has its name"
            )
        else:
            try:
                scan.load(max_pixels=100_000)
                pages.append(_GoldPage(name, scan, _to_learn_from(each)))
            except InputError as error:
                left_out[name] = str(error)
    return pages, left_out


def _to_learn_from(transcript: Transcript) -> Reading:
    """Lines are kept only if they were drawn for this text on the unturned image. Others are found anew."""
    reading, origin = transcript.reading, transcript.started_from.partition(":")[0]
    drawn = not transcript.edited or (origin in (IMPORTED, "builtin") and not reading.rotation)
    return reading if drawn else reading.model_copy(update={"lines": []})
