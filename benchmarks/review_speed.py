"""Time the review app in Chromium on a large workspace.

    python benchmarks/review_speed.py FOLDER [--pages 100000]

FOLDER is the workspace of search_speed.py, and is made unless it is there. A page counts as open once its
text is laid out and its scan decoded. Each is one that the browser has not seen.
"""

import argparse
import shutil
import statistics
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright
from search_speed import build

import collatio

REPEATS = 21
# Goes to an address, and answers in milliseconds once the new view is ready to be painted.
TIMED = """async ([address, ready]) => {
  const [old, start] = [document.querySelector("main"), performance.now()];
  location.hash = address;
  while (old?.isConnected || !document.querySelector(ready)) await new Promise(requestAnimationFrame);
  await document.querySelector(".stage img")?.decode();
  document.body.getBoundingClientRect();
  return performance.now() - start;
}"""


def cpu() -> float:
    """Milliseconds used by the server and the browser together."""
    own = psutil.Process()
    return 1000 * sum(sum(each.cpu_times()[:4]) for each in (own, *own.children(recursive=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    options = parser.parse_args()
    workspace = collatio.Workspace(options.folder)
    if not options.folder.exists():
        build(workspace, options.pages)
    names = workspace.names()
    places = [len(names) * at // REPEATS for at in range(REPEATS)]
    views = {
        "Opening a page": (".stage.loaded", [f"#/page?name={names[at]}" for at in places]),
        "A screen of the collection": (".cards", [f"#/?from={at}" for at in places]),
    }
    start = time.perf_counter()
    with (
        collatio.review(options.folder, port=0, browser=False, wait=False) as app,
        sync_playwright() as driver,
    ):
        window = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        window.goto(app.url)
        window.wait_for_selector(".cards", timeout=0)
        print(f"{len(names):,} pages, first shown after {time.perf_counter() - start:.1f} s")
        print("| | Median, ms | Worst, ms | Median CPU, ms |\n|---|--:|--:|--:|")
        for title, (ready, addresses) in views.items():
            walls, cpus = [], []
            for address in addresses:
                window.wait_for_timeout(700)  # as a person would, and for the last view's requests to end
                before = cpu()
                walls.append(window.evaluate(TIMED, [address, ready]))
                cpus.append(cpu() - before)
            figures = statistics.median(walls), max(walls), statistics.median(cpus)
            print(f"| {title} | " + " | ".join(f"{figure:,.0f}" for figure in figures) + " |", flush=True)


if __name__ == "__main__":
    main()
