"""Time `search`, `status` and the list of pages on a large workspace.

    python benchmarks/search_speed.py FOLDER [--pages 100000]

The workspace is made in FOLDER unless it is there (9 GB for 100,000 pages). Each page has 270 words of
English or Latin from ../shared, with letters changed at random: 2% of them on seven pages in ten, 8% on two
and 20% on one.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import collatio
from collatio.page import Document, Line, Page, Reading, Region, Source, Word, corners, join_lines
from collatio.searching import Index
from collatio.workspace import Workspace, record
from collatio.workspace.ledger import Brief

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
LINES, WORDS, PAGES_OF_A_VOLUME = 30, 9, 400
ERRORS = [0.02] * 7 + [0.08] * 2 + [0.2]
QUERIES = {
    "common word": ["the", "et", "which", "quod"],
    "word": ["Washington", "suffrage", "episcopus", "Hierusalem", "government", "philosophia", "president"],
    "phrase": ['"of the"', '"United States"', '"in principio"', '"dixit autem dominus"'],
    "several words": ["woman suffrage convention", "rex Anglorum"],
    "prefix": ["episcop*", "govern*"],
}


def model_page() -> Page:
    """With as much geometry as the built-in reader gives, and marks where the words go."""
    lines = []
    for row in range(LINES):
        top = 20 + 25 * row
        words = [
            Word(
                text=f"<{row * WORDS + at}>",
                box=(40 + 100 * at, top, 130 + 100 * at, top + 22),
                confidence=0.951,
            )
            for at in range(WORDS)
        ]
        baseline = [(x, top + 18) for x in range(40, 940, 120)]
        polygon = [(x, top) for x, _ in baseline] + [(x, top + 22) for x, _ in reversed(baseline)]
        text = " ".join(word.text for word in words)
        lines.append(
            Line(text=text, polygon=polygon, baseline=baseline, words=words, region=0, confidence=0.97)
        )
    reading = Reading(
        engine="builtin", text=join_lines(lines), lines=lines, size=(1000, 800), expected_cer=0.123
    )
    reading.regions = [Region(polygon=corners((40, 20, 940, 770)))]
    page = Page(
        name="<name>", status="ok", readings=[reading], label="<label>", order=123456, text_hashes=["<hash>"]
    )
    page.document = Document(location="/<volume>", title="<volume>", shelfmark="MS <volume>")
    page.source = Source(location=str(ROOT / "examples" / "page.jpg"))
    record.derive(page)
    return page


def build(workspace: Workspace, count: int) -> None:
    """Fills in a record's JSON, since `Workspace.update` would wait for the disk 200,000 times."""
    files = [
        *sorted(SHARED.glob("latin/text/*.txt")),
        *sorted(SHARED.glob("corpus/inkbench-dev/gold/*.txt")) * 8,
    ]
    words = re.findall("[A-Za-z]+", " ".join(file.read_text("utf-8") for file in files))
    model, random, size = model_page(), np.random.default_rng(0), LINES * WORDS
    brief = Brief.of(model).model_dump_json()
    marked = model.model_dump_json().replace("0.123", "<error>").replace("123456", "<order>")
    pieces = re.split(r"<(\w+)>", marked)
    keys, briefs = pieces[1::2], []
    for number in range(count):
        error, start = ERRORS[number % len(ERRORS)], random.integers(len(words) - size)
        letters = np.frombuffer(" ".join(words[start : start + size]).encode(), np.uint8).copy()
        wrong = np.flatnonzero((random.random(len(letters)) < error) & (letters != ord(" ")))
        letters[wrong] = random.choice(letters[letters != ord(" ")], len(wrong))
        read = letters.tobytes().decode().split()
        text = "\n".join(" ".join(read[at : at + WORDS]) for at in range(0, size, WORDS))
        volume, order = f"volume{number // PAGES_OF_A_VOLUME:03}", number % PAGES_OF_A_VOLUME + 1
        name, label = f"{volume}/{order:04}", f"{(order + 1) // 2}{'vr'[order % 2]}"
        values = {"name": name, "label": label, "volume": volume, "order": str(order), "error": str(error)}
        values |= {"hash": record.text_hash(text)} | {str(at): word for at, word in enumerate(read)}
        pieces[1::2] = map(values.__getitem__, keys)
        (workspace.path / volume).mkdir(parents=True, exist_ok=True)
        (workspace.path / f"{name}.json").write_text("".join(pieces))
        (workspace.path / f"{name}.txt").write_text(text + "\n")
        own = {
            "name": name,
            "label": label,
            "order": order,
            "expected_cer": error,
            "stamp": workspace.stamp(name),
        }
        briefs.append(Brief(**json.loads(brief.replace("<volume>", volume)) | own))
    workspace.private.mkdir()
    workspace.ledger.append(briefs)
    register = {each.name: (model.source.location, None) for each in briefs}
    (workspace.private / "pages.json").write_text(json.dumps({"format": 1, "pages": register}))


def report(title: str, *tasks, repeats: int = 3) -> None:
    """Each task's median, then the median and the worst of those."""
    walls, cpus = [], []
    for task in tasks:
        times = []
        for _ in range(repeats):
            wall, cpu = time.perf_counter(), time.process_time()
            task()
            times.append((time.perf_counter() - wall, time.process_time() - cpu))
        walls.append(1000 * statistics.median(wall for wall, _ in times))
        cpus.append(1000 * statistics.median(cpu for _, cpu in times))
    figures = statistics.median(walls), max(walls), max(cpus)
    print(f"| {title} | " + " | ".join(f"{figure:,.0f}" for figure in figures) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    options = parser.parse_args()
    workspace = Workspace(options.folder)
    if not options.folder.exists():
        build(workspace, options.pages)
    index = Index(workspace)
    print("| | Median, ms | Worst, ms | Worst, CPU ms |\n|---|--:|--:|--:|")
    report("Opening the index, or making it", index.refresh, repeats=1)
    index.refresh()
    for fuzzy in (False, True):
        for kind, queries in QUERIES.items():
            tasks = (lambda query=query, fuzzy=fuzzy: index.search(query, fuzzy=fuzzy) for query in queries)
            report(f"{'Fuzzy' if fuzzy else 'Exact'}: {kind}", *tasks)
    report("Listing 100 pages", index.pages, lambda: index.pages(sort="order", offset=options.pages // 2))
    report("Counting pages", index.counts)

    file = workspace.path / f"{workspace.names()[0]}.txt"
    text = file.read_text()

    def edit_and_search() -> None:
        word = f"edited{time.time_ns()}"
        file.write_text(f"{word} {text}")
        assert index.search(word, fuzzy=False).total == 1

    report("Finding a word just typed into a .txt", edit_and_search)
    file.write_text(text)
    report("`status`", lambda: collatio.status(workspace.path), repeats=1)
    command = [sys.executable, "-m", "collatio", "search", workspace.path, "suffrage"]
    report("The command, from start to end", lambda: subprocess.run(command, check=True, capture_output=True))


if __name__ == "__main__":
    main()
