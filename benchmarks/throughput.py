"""Pages a second against a stand-in server with 64 slots and 5 s replies, beside what could be had.

On whole pages the witness is the limit, and on single lines the server is. Times are those of the whole
command, start-up included, and the stand-in shares the machine.
"""

import base64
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
_TELLING = 200  # characters at the end of an image's base64, by which the stand-in knows it at no cost
# No option turns off the ink check alone.
UNCHECKED = (
    "import runpy; from collatio.engines.models.engine import Model; "
    "Model.renewed = lambda self, known, *_: known; runpy.run_module('collatio', run_name='__main__')"
)


def timed(scans, out, *more, start_by=("-m", "collatio")):
    """Seconds on the clock, and of processor time (which Windows does not report)."""
    before, start = os.times(), time.perf_counter()
    command = [sys.executable, *start_by, "transcribe", scans, "-o", out, *more]
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - start, used


def compare(name, scans, reply, *more, unchecked_too=False):
    count = len(list(scans.iterdir()))
    starts = {name: ("-m", "collatio")} | (
        {f"{name}, no ink check": ("-c", UNCHECKED)} if unchecked_too else {}
    )
    with tempfile.TemporaryDirectory() as work, STANDIN["StandIn"](SLOTS) as server:
        witness, witness_cpu = timed(scans, Path(work, "witness"), *more)
        replies = {}
        for scan in find([scans], cache=Path(work)).scans:
            seen = collatio.Workspace(Path(work, "witness")).page(scan.name).readings[-1]
            image = cut_page(scan, families()[FAMILY], seen.rotation if can_read(seen) else 0, True).image
            replies[base64.b64encode(image).decode()[-_TELLING:]] = reply(scan.name)

        def answer(asked):
            server.asked.clear()  # or it would hold every image
            return STANDIN["Answer"](replies[asked.parts[0]["image_url"]["url"][-_TELLING:]], delay=SECONDS)

        server.answer, engine = answer, f"vllm:{FAMILY}@{server.url}"
        # The last page's reply can only be asked for once the witness has read it.
        least, limit = max((witness + SECONDS, "witness"), (count * SECONDS / SLOTS, "server"))
        for row, start_by in starts.items():
            own = time.process_time()
            taken, cpu = timed(scans, Path(work, row), "--engine", engine, *more, start_by=start_by)
            spent = " | ".join(
                f"{1000 * each / count:.0f}" for each in (witness_cpu, cpu, time.process_time() - own)
            )
            rates = f"{count / least:.2f} ({limit}) | {count / taken:.2f} | {least / taken:.0%}"
            print(f"| {count} {row} | {rates} | {spent} |", flush=True)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--pages", type=int, default=119)
    parser.add_argument("--lines", type=int, default=15 * SLOTS)
    options = parser.parse_args()
    print("| Input | Allowed, a second | Measured | Share | CPU ms each: witness | With model | Stand-in |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as pages, tempfile.TemporaryDirectory() as lines:
        for image in sorted(images(options, "dev").iterdir())[: options.pages]:
            shutil.copy(image, pages)
        compare(
            "pages",
            Path(pages),
            lambda page: (RECORDED / f"{page}.txt").read_text("utf-8"),
            unchecked_too=True,
        )
        example = next(collatio.transcribe(ROOT / "examples" / "page.jpg", Path(pages, "out")).pages())
        line = example.lines[1]
        with Image.open(example.source.location) as page:
            crop = page.crop(collatio.page.bounds(line.polygon))
        for number in range(options.lines):
            crop.save(Path(lines, f"{number}.png"))
        compare("lines", Path(lines), lambda _: line.text, "--lines")


if __name__ == "__main__":
    main()
