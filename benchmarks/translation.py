"""The translation guards' errors, retrieval's hits and speed, and the run's own cost.

python benchmarks/translation.py PARALLEL.tsv
"""

import argparse
import json
import os
import random
import runpy
import tempfile
import time
from collections import Counter
from pathlib import Path

import collatio
from collatio.translation import encoders
from collatio.translation.guards import fault_of
from collatio.translation.references import read_references
from collatio.translation.retrieval import Retriever, Source

STANDIN = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "models" / "standin.py"))
RANDOM = random.Random(0)


def misread(text, share):
    return "".join(RANDOM.choice("aceimnrstu") if RANDOM.random() < share else c for c in text)


def guards(pairs):
    others = [RANDOM.sample(pairs, 10) for _ in pairs]
    trials = {
        "published translation": lambda pair, _: (pair.target, pair.source),
        "the Latin, given a reading with 5% noise": lambda pair, _: (pair.source, misread(pair.source, 0.05)),
        "the Latin, given a reading with 15% noise": lambda pair, _: (
            pair.source,
            misread(pair.source, 0.15),
        ),
        "another passage's translation": lambda pair, shown: (
            shown[0].shown.partition(" = ")[2],
            pair.source,
        ),
    }
    for name, make in trials.items():
        faults = Counter()
        for pair, shown in zip(pairs, others, strict=True):
            reply, original = make(pair, shown)
            faults[fault_of(reply, "stop", [original], shown)] += 1
        passed = faults.pop(None, 0)
        print(f"Reply is {name}: {len(pairs) - passed} of {len(pairs)} stopped, {dict(faults)}")


def retrieval(path, pairs, queries):
    encoders.embed([""])
    for state in ("first", "cached"):
        start, source = time.process_time(), Source(path, "parallel", lambda _: None)
        print(f"Index of {len(source.vectors)} passages, {state}: {time.process_time() - start:.1f} CPU s")
    retriever = Retriever([source])
    retriever.load()
    start, asked = time.process_time(), RANDOM.sample(pairs, queries)
    found = [retriever.find(misread(pair.source[:80], 0.1)) for pair in asked]
    hits = sum(pair in each for pair, each in zip(asked, found, strict=True))
    print(f"A passage is found from its first 80 characters with 10% noise: {hits} of {queries}")
    print(f"{(time.process_time() - start) / queries:.1f} CPU s a query")


def overhead(pairs, folder):
    with STANDIN["StandIn"]() as server:
        reply = json.dumps({"translation": " ".join(pair.target for pair in pairs)[:400]})
        server.say(reply)
        (folder / "first.txt").write_text(pairs[0].source, "utf-8")
        collatio.translate(folder / "first.txt", engine=f"vllm:m@{server.url}")  # compiles the dictionary
        for words in (10_000, 100_000):
            file = folder / f"{words}.txt"
            file.write_text(" ".join(" ".join(pair.source for pair in pairs).split()[:words]), "utf-8")
            seconds = []
            for _ in range(2):
                start = time.process_time()
                result = collatio.translate(file, engine=f"vllm:m{words}@{server.url}")
                seconds.append(time.process_time() - start)
            print(f"{words} words: {seconds[0]:.1f} CPU s with the stand-in server, {seconds[1]:.1f} again")
            assert not result.tokens_in


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parallel", type=Path)
    parser.add_argument("--only", choices=["guards", "retrieval", "overhead"])
    parser.add_argument("--cache", help="keeps the index between runs")
    arguments = parser.parse_args()
    pairs = read_references(arguments.parallel, "parallel")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["COLLATIO_CACHE"] = arguments.cache or folder
        if arguments.only in (None, "guards"):
            guards(pairs)
        if arguments.only in (None, "retrieval"):
            retrieval(arguments.parallel, pairs, 20)
        os.environ["COLLATIO_CACHE"] = folder
        if arguments.only in (None, "overhead"):
            overhead(pairs, Path(folder))


if __name__ == "__main__":
    main()
