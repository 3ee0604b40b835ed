"""A soak: real-sized pages, 2% of them corrupt, and a run that is killed again and again at random moments.

    python benchmarks/soak.py FOLDER [--pages 5000] [--kills 20] [--engine builtin] [--shards 1]

The pages are copies of the JPEGs of ../shared/corpus, each made unlike the others by a few bytes at its end.
The engine `decode` only decodes the whole image and gives a hash of its pixels, which tests all but the
recognition at a fraction of the cost. FOLDER must not exist, and is removed if all is well.
"""

import argparse
import hashlib
import json
import os
import random
import shutil
import signal
import statistics
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from PIL import Image

import collatio
from collatio.engines.builtin import Builtin
from collatio.page import Reading

CORPUS = Path(__file__).parents[2] / "shared" / "corpus"


class Noted:
    """Notes each page that it has read, so that work done twice shows."""

    ink_check = remote = False

    def __init__(self, argument, options):
        kind, _, self.log = argument.partition(":")
        self.reader = Builtin("", options) if kind == "builtin" else None

    def settings(self, scan):
        return self.reader.settings(scan) if self.reader else ""

    def read(self, scan):
        if self.reader:
            reading = self.reader.read(scan)
        else:
            reading = Reading(text=hashlib.sha256(scan.load().pixels.tobytes()).hexdigest())
        with Path(self.log).open("a") as log:
            log.write(f"{scan.name}\n")
        return reading


def make_pages(folder: Path, count: int, chance: random.Random) -> dict[str, Path | None]:
    """The original of each page, or None for a corrupt one."""
    originals = [path for path in sorted(CORPUS.glob("*/*.jpg")) if min(Image.open(path).size) > 800]
    sizes = [(width * height / 1e6) for width, height in (Image.open(path).size for path in originals)]
    print(f"{len(originals)} originals of {min(sizes):.1f} to {max(sizes):.1f} megapixels", end=", ")
    print(f"{statistics.mean(sizes):.1f} on average")
    corrupt, pages = set(chance.sample(range(count), count // 50)), {}
    for number in range(count):
        name, original = f"box{number // 250:02d}/{number:05d}", chance.choice(originals)
        data = original.read_bytes()
        spoilt = [b"", data[:100], data[: len(data) // 2], chance.randbytes(5000), b"<html>Not found</html>"]
        path = folder / f"{name}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(chance.choice(spoilt) if number in corrupt else data + name.encode())
        pages[name] = None if number in corrupt else original
    return pages


def plug_in(folder: Path) -> dict[str, str]:
    """An environment in which `Noted` is an engine."""
    (info := folder / "soak-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: soak\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[collatio.engines]\nnoted = soak:Noted\n")
    paths = [str(folder), str(Path(__file__).resolve().parent), os.environ.get("PYTHONPATH")]
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}


def megabytes(runs: list[subprocess.Popen]) -> tuple[float, float] | None:
    """Of the runs themselves, and of their workers."""
    with suppress(psutil.Error):
        mains = [psutil.Process(run.pid) for run in runs]
        workers = [child for main in mains for child in main.children()]
        return tuple(sum(each.memory_info().rss for each in some) / 2**20 for some in (mains, workers))
    return None


def soak(
    commands: list[list], environment: dict, log: Path, moments: list[int], chance: random.Random
) -> list:
    """Kill all at a random time after each of `moments` pages. Gives the last sitting's memory."""
    for moment in [*moments, None]:
        runs = [
            subprocess.Popen(each, env=environment, stdout=subprocess.DEVNULL, start_new_session=True)
            for each in commands
        ]
        memory, before = [], log.stat().st_size
        try:
            while any(run.poll() is None for run in runs):
                if moment is not None and log.read_bytes().count(b"\n") >= moment:
                    time.sleep(chance.uniform(0, 0.7))  # long enough to fall within a start, too
                    break
                if log.stat().st_size > before and all(run.poll() is None for run in runs):
                    memory += filter(None, [megabytes(runs)])
                time.sleep(0.2)
        finally:
            assert moment is None or any(run.poll() is None for run in runs), "too few pages for these kills"
            for run in runs:
                if run.poll() is None:
                    os.killpg(run.pid, signal.SIGKILL)
                run.wait()
    return memory


def check(out: Path, pages: dict[str, Path | None], reads: Counter) -> None:
    overview, texts = collatio.status(out), {}
    assert set(overview.failures) == {name for name, original in pages.items() if not original}
    assert all(f"{name}.jpg" in cause for name, cause in overview.failures.items())
    assert (overview.total, overview.waiting, overview.corrected) == (len(pages), 0, 0)
    for name, original in pages.items():
        record, text = json.loads((out / f"{name}.json").read_bytes()), out / f"{name}.txt"
        assert len(record["readings"]) == 1 and text.exists() == bool(original), name
        if original:
            assert reads[name] and text.read_text("utf-8") == record["text"] + "\n", name
            assert texts.setdefault(original, record["text"]) == record["text"], name
    assert len(set(texts.values())) == len(texts)
    print(f"{overview.total - overview.failed:,} good pages have one reading each, the same as their twins'")
    print(f"{overview.failed:,} corrupt files are named: {overview.causes}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--engine", choices=["builtin", "decode"], default="builtin")
    parser.add_argument("--shards", type=int, default=1, help="each has one worker")
    options, chance = parser.parse_args(), random.Random(0)
    folder, count = options.folder.resolve(), options.shards
    folder.mkdir(parents=True)
    pages, log = make_pages(folder / "scans", options.pages, chance), folder / "read.log"
    log.touch()
    command = [sys.executable, "-m", "collatio", "transcribe", folder / "scans", "-o", folder / "out"]
    command += ["--engine", f"noted:{options.engine}:{log}", "--jobs", "1"]
    commands = [command + ["--shard", f"{at + 1}/{count}"] * (count > 1) for at in range(count)]
    # The kills fall in the first half, so that one long sitting is left in which memory could grow.
    moments = sorted(chance.randrange(options.pages // 2) for _ in range(options.kills))
    memory = soak(commands, plug_in(folder), log, moments, chance)

    reads = Counter(log.read_text().split())
    check(folder / "out", pages, reads)
    again = reads.total() - len(reads)
    print(f"{options.kills} kills cost {again} readings that were made and not yet saved")
    assert again <= options.kills * count
    quarters = [memory[at * len(memory) // 4 : (at + 1) * len(memory) // 4] for at in range(4)]
    for at, whose in enumerate(("the run", "its workers")):
        medians = [round(statistics.median(each[at] for each in quarter)) for quarter in quarters]
        print(f"Median MB of {whose} in each quarter of the last sitting: {medians}")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
