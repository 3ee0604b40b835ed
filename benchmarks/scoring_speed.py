"""Time scoring beside jiwer, and measure the memory that one long alignment takes.

    python benchmarks/scoring_speed.py GOLD TEXTS... [--pages 10000]

The pairs of pages are repeated until there are enough. Times are CPU seconds.
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import jiwer
from rapidfuzz.distance import Levenshtein

from collatio import formats
from collatio.scoring import Errors, count_errors
from collatio.text.profiles import PROFILES

LONG = 200_000
ALIGN = """
import resource, sys
from pathlib import Path
from collatio.text.alignment import align
align(*(Path(name).read_text("utf-8") for name in sys.argv[1:]))
status = Path("/proc/self/status")  # Linux's getrusage would report the parent's peak
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print((int(status.read_text().split("VmHWM:")[1].split()[0]) if status.exists() else peak) / 1024)
"""


def cpu_seconds() -> float:
    """Of this process and its finished children; Windows does not report those, so there the clock serves."""
    return time.perf_counter() if os.name == "nt" else sum(os.times()[:4])


def timed(work: Callable[[], object]) -> tuple[float, object]:
    start = cpu_seconds()
    result = work()
    return cpu_seconds() - start, result


def python(*arguments: object) -> str:
    return subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, stdout=subprocess.PIPE
    ).stdout.decode()


def speed(pairs: list[tuple[str, str]], folder: Path, profiles: list[str]) -> None:
    # The peers get their texts ready normalised, at no cost to them.
    golds, texts = ([PROFILES["exact"].normalise(text) for text in side] for side in zip(*pairs, strict=True))

    def page_by_page() -> None:
        for gold, text in zip(golds, texts, strict=True):
            jiwer.cer(gold, text)
            jiwer.wer(gold, text)

    def bare() -> None:
        for gold, text in zip(golds, texts, strict=True):
            Levenshtein.distance(gold, text)
            Levenshtein.distance(gold.split(), text.split())

    for side, name in enumerate(("gold", "texts")):
        (folder / name).mkdir()
        for number, pair in enumerate(pairs):
            (folder / name / f"{number}.txt").write_text(pair[side], "utf-8")

    at_once, _ = timed(lambda: (jiwer.cer(golds, texts), jiwer.wer(golds, texts)))
    singly, _ = timed(page_by_page)
    print(f"{len(pairs):,} pages, {sum(map(len, golds)) / len(pairs):,.0f} characters of gold each")
    print(f"{'':<42}{'seconds':>8}{'of jiwer':>10}{'of jiwer page by page':>23}")

    def report(name: str, seconds: float) -> None:
        print(f"{name:<42}{seconds:8.2f}{seconds / at_once:10.2f}{seconds / singly:23.2f}", flush=True)

    report("jiwer, one call each for CER and WER", at_once)
    report("jiwer, page by page", singly)
    report("bare RapidFuzz", timed(bare)[0])
    seconds, total = timed(lambda: Errors.total(count_errors(*pair) for pair in pairs))
    report("count_errors, with normalising", seconds)
    for profile in profiles:
        command = ("score", folder / "gold", folder / "texts", "--profile", profile, "--json")
        seconds, output = timed(lambda c=command: python("-m", "collatio", *c))
        report(f"collatio score --profile {profile} --json", seconds)
        assert profile != "exact" or json.loads(output)["systems"][0]["pooled"]["cer"] == total.cer


def memory(pairs: list[tuple[str, str]], folder: Path) -> None:
    gold = " ".join(gold for gold, _ in pairs)[:LONG]
    words = gold.split(" ")
    random.Random(0).shuffle(words)  # the worst case: no band around the diagonal holds the alignment
    files = [folder / "long-gold.txt", folder / "long-text.txt"]
    for file, text in zip(files, (gold, " ".join(words)), strict=True):
        file.write_text(text, "utf-8")
    seconds, megabytes = timed(lambda: python("-c", ALIGN, *files))
    print(f"aligning {len(gold):,} characters, shuffled: {seconds:.1f} s, {float(megabytes):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("gold", type=Path)
    parser.add_argument("texts", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--profile", action="append", help="default: exact and semantic, one run each")
    arguments = parser.parse_args()
    golds = {name: entry.read().text for name, entry in formats.index(arguments.gold, ".gt.txt").items()}
    real = [
        (golds[name], entry.read().text)
        for folder in arguments.texts
        if folder != arguments.gold
        for name, entry in formats.index(folder).items()
        if golds.get(name)
    ]
    pairs = list(itertools.islice(itertools.cycle(real), arguments.pages))
    with tempfile.TemporaryDirectory() as folder:
        speed(pairs, Path(folder), arguments.profile or ["exact", "semantic"])
        if os.name != "nt":
            memory(pairs, Path(folder))


if __name__ == "__main__":
    main()
