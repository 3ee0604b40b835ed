"""Time a rerun with nothing to do, and `status`, at one size and at ten times that size.

    python benchmarks/scale.py FOLDER [--pages 100000] [--routed]

Both workspaces are made in FOLDER unless they are there, by a real run of the built-in reader's pipeline in
which only the recognition is replaced: each image is a small file, and each reading a line of text. A rerun
opens no image and no record, so their sizes do not matter. It takes 1.2 GB for 100,000 pages.
"""

import argparse
import io
import os
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import patch

from PIL import Image

import collatio
from collatio.engines.builtin import Builtin
from collatio.page import Reading
from collatio.pipeline.workers import Pool

PAGES_OF_A_VOLUME = 400


def build(folder: Path, pages: int) -> None:
    Image.new("L", (8, 8)).save(image := io.BytesIO(), "PNG")
    for number in range(pages):
        path = folder / "scans" / f"volume{number // PAGES_OF_A_VOLUME:04d}" / f"{number:07d}.png"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(image.getvalue() + str(number).encode())
    with (
        patch.object(Builtin, "read", lambda _, scan: Reading(text=f"the text of {scan.name}")),
        patch.object(Pool, "call", lambda _, rank, function, *arguments: function(*arguments)),
        patch.object(os, "fsync", lambda _: None),
    ):
        collatio.transcribe(folder / "scans", folder / "out", jobs=1)


def timed(*arguments: object) -> tuple[float, float, float]:
    """Seconds of the clock and of CPU, and the peak memory in MB, of a command."""
    start = time.perf_counter()
    command = subprocess.Popen(
        [sys.executable, "-m", "collatio", *map(str, arguments)], stdout=subprocess.PIPE
    )
    said = command.stdout.read()
    _, status, usage = os.wait4(command.pid, 0)
    assert status == 0 and b"waiting" not in said, said
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--build", action="store_true", help="only make one workspace, in FOLDER itself")
    parser.add_argument("--routed", action="store_true", help="route the pages too, which takes minutes")
    options = parser.parse_args()
    if options.build:
        build(options.folder, options.pages)
        return
    print("| Pages | Command | Clock s | CPU s | Peak MB |\n|---|---|---|---|---|")
    for pages in (options.pages // 10, options.pages):
        folder = options.folder / str(pages)
        # In a process of its own, or the commands would inherit its peak memory.
        subprocess.run([sys.executable, __file__, folder, "--pages", str(pages), "--build"], check=True)
        rerun = ["transcribe", folder / "scans", "-o", folder / "out"]
        commands = {"rerun": rerun, "rerun of one shard in 100": [*rerun, "--shard", "7/100"]}
        commands["`status`"] = ["status", folder / "out"]
        if options.routed:  # the first of its turns does the routing
            commands["rerun with routing"] = [*rerun, "--escalate", "person", "--budget", "0.01"]
        for name, command in commands.items():
            clock, cpu, memory = min(timed(*command) for _ in range(3))
            print(f"| {pages:,} | {name} | {clock:.1f} | {cpu:.1f} | {memory:.0f} |", flush=True)


if __name__ == "__main__":
    main()
