"""Pages a second against a stand-in server with 64 slots and 5 s replies, beside what could be had.

On whole pages the witness is the limit, and on single lines the server is. Times are those of the whole
command, start-up included, and the stand-in shares the machine.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from guards import CORPUS, ROOT, STANDIN, arguments, images
from PIL import Image

import collatio
from collatio.checks import can_read
from collatio.engines.models.cutting import cut_page
from collatio.engines.models.family import families
from collatio.sources import find

SLOTS, SECONDS = 64, 5
FAMILY = "qwen3-vl"
RECORDED = CORPUS / "inkbench-dev" / "google-gemini-3.5-flash-nothink"


def timed(scans, out, *more):
    """Seconds on the clock, and of processor time (which Windows does not report)."""
    before, start = os.times(), time.perf_counter()
    command = [sys.executable, "-m", "collatio", "transcribe", scans, "-o", out, *more]
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - start, used


def compare(name, scans, reply, *more):
    with tempfile.TemporaryDirectory() as work, STANDIN["StandIn"](SLOTS) as server:
        witness, witness_cpu = timed(scans, Path(work, "witness"), *more)
        replies = {}
        for scan in find([scans], cache=Path(work)).scans:
            seen = collatio.Workspace(Path(work, "witness")).page(scan.name).readings[-1]
            image = cut_page(scan, families()[FAMILY], seen.rotation if can_read(seen) else 0, True).image
            replies[image] = STANDIN["Answer"](reply(scan.name), delay=SECONDS)
        server.answer = lambda asked: replies[asked.image]
        taken, cpu = timed(scans, Path(work, "out"), "--engine", f"vllm:{FAMILY}@{server.url}", *more)
    count = len(list(scans.iterdir()))
    # The last page's reply can only be asked for once the witness has read it.
    least, limit = max((witness + SECONDS, "witness"), (count * SECONDS / SLOTS, "server"))
    rates = f"{count / least:.2f} ({limit}) | {count / taken:.2f} | {least / taken:.0%}"
    print(f"| {count} {name} | {rates} | {witness_cpu / count:.3f} | {cpu / count:.3f} |", flush=True)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--pages", type=int, default=119)
    parser.add_argument("--lines", type=int, default=20 * SLOTS)
    options = parser.parse_args()
    print("| Input | Allowed, a second | Measured | Share | CPU s each: witness alone | With the model |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as pages, tempfile.TemporaryDirectory() as lines:
        for image in sorted(images(options, "dev").iterdir())[: options.pages]:
            shutil.copy(image, pages)
        compare("pages", Path(pages), lambda page: (RECORDED / f"{page}.txt").read_text("utf-8"))
        example = next(collatio.transcribe(ROOT / "examples" / "page.jpg", Path(pages, "out")).pages())
        line = example.lines[1]
        with Image.open(example.source.location) as page:
            crop = page.crop(collatio.page.bounds(line.polygon))
        for number in range(options.lines):
            crop.save(Path(lines, f"{number}.png"))
        compare("lines", Path(lines), lambda _: line.text, "--lines")


if __name__ == "__main__":
    main()
