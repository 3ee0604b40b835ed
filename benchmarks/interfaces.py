"""Time each command, its Python function and its web route, on one page and on many.

    python benchmarks/interfaces.py PAGES CACHE [--only REGEX] [--pages 2000] [--full] [--cpu]

PAGES is a folder of a few dozen scans, each with a .gt.txt beside it. The collections are made from them in
CACHE, unless they are there. Rows that work on images take a part of --pages, unless --full is given.
"""

import argparse
import json
import re
import runpy
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil
from interfaces_pages import collection, moved, reset, samples, translated

from collatio import Workspace
from collatio.exporting import FORMATS

STANDIN = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "models" / "standin.py"))
COLLATIO = [sys.executable, "-m", "collatio"]
ALL, FEW = 1, 200  # by which --pages is divided; FEW is for work on images or on single lines

# In a new process, so that no cache of an earlier call flatters it.
CALLER = """
import os, sys, time
from collatio import {name}
def now(): return time.perf_counter(), sum(os.times()[2:4]) + time.process_time()
start, result, end = now(), {call}, now()
assert not any(getattr(result, fault, None) for fault in ("failures", "skipped", "stopped")), result
print(end[0] - start[0], end[1] - start[1])
"""


class Row(NamedTuple):
    """Its paths are those that `collection` makes, out/ for the workspace and new/ for a result."""

    title: str
    part: int
    command: str = ""
    call: str = ""
    route: str = ""
    body: object = None
    indexed: bool = True


def rows(word: str, model: str) -> Iterator[Row]:
    yield Row("`--help`", ALL, "--help")
    yield Row("`transcribe`", FEW, "transcribe scans -o new", "transcribe('scans', 'new')")
    yield Row("`transcribe`, nothing to do", ALL, "transcribe scans -o out", "transcribe('scans', 'out')")
    yield Row("`status`", ALL, "status out", "status('out')")
    yield Row("`import`", ALL, "import alto scans -o new", "import_pages(['alto', 'scans'], 'new')")
    yield Row("`verify`", FEW, "verify scans --text gold -o new", "verify('scans', 'new', text='gold')")
    yield Row("`score`", ALL, "score gold out", "score('gold', 'out')")
    yield Row(
        "`probe`",
        FEW,
        "probe scans --gold gold --engine builtin -o new/plan.toml",
        "probe('scans', 'new/plan.toml', gold='gold', engine='builtin')",
    )
    yield Row(
        "`search`, making the index", ALL, f"search out {word}", f"search('out', '{word}')", indexed=False
    )
    for kind, fuzzy in ("exact", False), ("fuzzy", True):
        ways = f"search out {word} --{kind}", f"search('out', '{word}', fuzzy={fuzzy})"
        yield Row(f"`search`, {kind}", ALL, *ways, f"search?q={word}&fuzzy={fuzzy}")
    for name in FORMATS:
        ways = f"export out -f {name} -o new", f"export('out', '{name}', 'new')", "export", {"format": name}
        yield Row(f"`export`, {name}", FEW if name in ("pdf", "lines") else ALL, *ways)
    yield Row("`expand`", ALL, "expand out --latin", "expand('out', latin=True)")
    yield Row("`translate`, gloss", ALL, "translate out --lang la", "translate('out', lang='la')")
    yield Row(
        "`translate`, model", FEW, f"translate out --engine {model}", f"translate('out', engine='{model}')"
    )
    yield Row("`catalogue`", ALL, "catalogue out", "catalogue('out')")
    yield Row(
        "`study align`",
        FEW,
        f"study align out published.txt -o new --engine {model}",
        f"align('out', 'published.txt', 'new', engine='{model}')",
    )
    yield Row(
        "`study compare`",
        FEW,
        f"study compare triples.csv -o new --engine {model} --pipeline P1",
        f"compare('triples.csv', 'new', engine='{model}', pipeline='P1')",
    )
    yield Row("`review`, until it listens", ALL, "review", "review('out', port=0, browser=False, wait=False)")
    for route in "pages", "documents", "formats":
        yield Row(f"`GET {route}`", ALL, route=route)
    for route in "page neighbours image thumbnail versions engines expansion translations catalogue".split():  # noqa: SIM905
        yield Row(f"`GET {route}`", ALL, route=route + "?name={name}")
    yield Row("`GET version`", ALL, route="version?name={name}&which={reading}")
    yield Row("`GET citation`", ALL, route="citation?name={name}&start=0&end=20")
    yield Row("`POST page`", ALL, route="page?name={name}&workspace={workspace}", body=edit)
    yield Row("`POST read`", ALL, route="read?name={name}", body={"engine": "builtin", "lang": "en"})
    description = {"label": "1r", "title": "Letters", "shelfmark": "MS 1", "rights": ""}
    yield Row("`POST description`", ALL, route="description?name={name}", body=description)
    yield Row("`POST relink`", ALL, route="relink?name={name}", body={"folder": "moved"})


def edit(view: dict) -> dict:
    return {"revision": view["revision"], "base": view["draft"], "draft": view["draft"] | {"checked": True}}


def answer(asked) -> object:
    """The stand-in model's, which is given at once."""
    tagged = dict(re.findall(r"<(\w+)>\s*(.*?)\s*</\1>", asked.prompt, re.DOTALL))
    if "line" in tagged:
        reply = {"match": translated(tagged["line"])}
    else:
        reply = {"translation": translated(tagged["transcription"]), "notes": ""}
    return STANDIN["Answer"](json.dumps(reply))


def timed(work: Callable[[], object], process: psutil.Process) -> tuple[float, float]:
    """Seconds of the clock, and of the CPU time of `process` and its finished children."""
    clock, cpu = time.perf_counter(), sum(process.cpu_times()[:4])
    work()
    return time.perf_counter() - clock, sum(process.cpu_times()[:4]) - cpu


def run(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command)}\n{done.stdout}{done.stderr}")
    return done.stdout


@contextmanager
def serving(folder: Path, workspace: str) -> Iterator[tuple[psutil.Process, str]]:
    command = [*COLLATIO, "review", workspace, "--port", "0", "--no-browser"]
    with psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, re.search(r"http\S+", server.stdout.readline())[0]
        finally:
            server.kill()


def by_command(row: Row, folder: Path) -> tuple[float, float]:
    reset(folder, "out", row.indexed)
    if row.command == "review":
        start = time.perf_counter()
        with serving(folder, "out") as (server, _):
            return time.perf_counter() - start, sum(server.cpu_times()[:2])
    return timed(lambda: run(folder, *COLLATIO, *row.command.split()), psutil.Process())


def by_call(row: Row, folder: Path) -> tuple[float, float]:
    reset(folder, "out", row.indexed)
    said = run(folder, sys.executable, "-c", CALLER.format(name=row.call.partition("(")[0], call=row.call))
    return tuple(map(float, said.split()[-2:]))


class App:
    """One server for all the routes on a collection, asked about its middle page."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        reset(folder, "served")
        self._folder, workspace = folder, Workspace(folder / "served")
        self._server, url = stack.enter_context(serving(folder, "served"))
        address = url.partition("?")[0]
        self._client = stack.enter_context(httpx.Client(base_url=address, timeout=None, trust_env=False))
        self._client.get(url)  # its token becomes a cookie
        self._ask("pages")  # as the first screen does
        names = workspace.names()
        self._page = workspace.page(names[len(names) // 2])

    def time(self, row: Row) -> tuple[float, float]:
        view = self._ask(f"page?name={self._page.name}").json()
        route = row.route.format(**view, reading=self._page.readings[-1].key)
        body = row.body(view) if callable(row.body) else row.body
        with moved(self._folder) if route.startswith("relink") else nullcontext():
            return timed(lambda: self._ask(route, body), self._server)

    def _ask(self, route: str, body: object = None) -> httpx.Response:
        return self._client.request("POST" if body else "GET", f"api/{route}", json=body).raise_for_status()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path, metavar="PAGES")
    parser.add_argument("cache", type=Path, metavar="CACHE")
    parser.add_argument("--only", default="", metavar="REGEX", help="the rows whose titles match")
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--full", action="store_true", help="every row on all the pages, which is slow")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    pages = samples(options.source, options.cache)
    word = max(re.findall(r"\w+", pages[0].text), key=len)

    with STANDIN["StandIn"]() as model, ExitStack() as stack:
        model.answer = answer
        app = cache(lambda folder: App(folder, stack))

        def cells(row: Row, count: int) -> list[str]:
            folder = collection(options.cache.resolve(), pages, count)
            figures = [
                row.command and by_command(row, folder),
                row.call and by_call(row, folder),
                row.route and app(folder).time(row),
            ]
            return [each and f"{each[options.cpu]:.2f}" for each in figures]

        print("| Seconds | One page: command | function | route | Pages | command | function | route |")
        print("|---|" + "--:|" * 7)
        for row in rows(word, f"vllm:model@{model.url}"):
            if re.search(options.only, row.title):
                count = options.pages if options.full else max(1, options.pages // row.part)
                many = [""] * 4 if row.command == "--help" else [f"{count:,}", *cells(row, count)]
                print(f"| {' | '.join([row.title, *cells(row, 1), *many])} |", flush=True)


if __name__ == "__main__":
    main()
