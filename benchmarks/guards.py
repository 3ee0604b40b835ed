"""What the guards make of real models' recorded readings of InkBench's pages.

No model is run. The readings are InkBench's, and the streams are those readings replayed on loopback.
WORK keeps the images and the witness's readings, which are made again only when its weights change.
"""

import argparse
import json
import runpy
import shutil
import statistics
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import collatio
from collatio.checks import Evidence, LoopWatch, can_read, judge
from collatio.checks.chatter import without_wrapping
from collatio.engines.models.parsing import parse
from collatio.llm import Client, Journal, Ledger, Request
from collatio.llm.address import Address
from collatio.llm.compatible import Compatible
from collatio.text.failures import find_loop

ROOT = Path(__file__).parents[1]
CORPUS = ROOT.parent / "shared" / "corpus"
COMMIT = "069e1979536306e3bccfa436e192431131f83ddc"
ALARMS = {"loop", "truncated", "refusal", "omission"}
STANDIN = runpy.run_path(ROOT / "tests" / "models" / "standin.py")


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("inkbench", type=Path, help="the git directory of nealcaren/InkBench")
    parser.add_argument("work", type=Path, help="a folder outside the project")
    return parser


def images(options, split):
    folder = options.work / split
    folder.mkdir(parents=True, exist_ok=True)
    for row in (CORPUS / "inkbench-split.tsv").read_text("utf-8").splitlines():
        page, part, _ = row.split("\t")
        if part == split and not (image := folder / f"{page}.jpg").exists():
            command = [
                "git",
                "--git-dir",
                options.inkbench,
                "show",
                f"{COMMIT}:benchmark-images/{image.name}",
            ]
            image.write_bytes(subprocess.check_output(command))
    return folder


def accuracy(scans, witnessed, models):
    measure = runpy.run_path(CORPUS.parent / "tools" / "yardstick.py")["measure"]
    recorded = CORPUS / "inkbench-dev"
    print("\n| Recorded model | CER as recorded | CER guarded | Pages with an alarm |\n|---|---|---|---|")
    for folder in sorted(recorded.iterdir()):
        if folder.name != "gold" and any(model in folder.name for model in models):
            with tempfile.TemporaryDirectory() as out:
                shutil.copytree(witnessed, out, dirs_exist_ok=True)
                for text in Path(out).glob("*.txt"):
                    text.unlink()
                run = collatio.transcribe(scans, out, engine=f"files:{folder}")
                for name in run.failures:  # these would be scored by the witness's earlier text
                    Path(out, f"{name}.txt").unlink()
                before, after = (measure(recorded / "gold", texts)[0] for texts in (folder, Path(out)))
                alarmed = sum(any(flag.kind in ALARMS for flag in page.flags) for page in run.pages())
            failed = f", {run.failed} failed" * bool(run.failed)
            print(f"| {folder.name} | {before:.1f}% | {after:.1f}% | {alarmed} of {run.total}{failed} |")


def alarms(rows, evidence):
    print("\n| Outputs | Alarm | Of which for length alone | A single place in doubt |\n|---|---|---|---|")
    for outcome in ("long", "short", "sound"):
        counts = Counter()
        for row in (row for row in rows if row["outcome"] == outcome):
            flags = judge(without_wrapping(row["text"])[0], evidence[row["page"]]).flags
            kinds = {flag.kind for flag in flags}
            by_length = any("the writing seen" in flag.note for flag in flags)
            counts.update(
                all=1,
                alarm=bool(kinds & ALARMS),
                length=by_length,
                other=bool(kinds - ALARMS - {"filled", "gap"}),
            )
        share = f"{counts['alarm']} ({counts['alarm'] / counts['all']:.1%})"
        print(f"| {counts['all']} {outcome} | {share} | {counts['length']} | {counts['other']} |")


def tokens_after_loop(text, evidence):
    """How many the server wrote from the loop's start until we hung up."""
    with STANDIN["StandIn"]() as server:
        start = find_loop(text)[0]
        server.say(STANDIN["Answer"](text, pace=0.002))
        client = Client(Compatible(Address.parse("vllm", f"recorded@{server.url}"), 60), None, 60, None)
        watch = LoopWatch(evidence, lambda reply: parse(reply, "plain").text)
        client.ask(
            Request("", max_tokens=len(STANDIN["TOKEN"].findall(text[:start])) + 2000),
            "",
            watch,
            Journal(),
            Ledger(),
        )
        server.closing.wait(0.1)
        return server.asked[0].sent - len(STANDIN["TOKEN"].findall(text[:start]))


def streams(texts, evidence):
    # A reply whose repetition runs to its very end was stopped by nothing but its limit.
    looping = [
        (page, text) for page, text in texts if (loop := find_loop(text)) and loop[1] > len(text) - 100
    ]
    with ThreadPoolExecutor(8) as threads:
        late = sorted(threads.map(lambda each: tokens_after_loop(each[1], evidence[each[0]]), looping))
    print(f"\n{len(late)} looping streams were closed after a median of {statistics.median(late):.0f} tokens")
    print(f"from the loop's start; the ninth decile is {late[len(late) * 9 // 10]}.")


def main():
    parser = arguments(__doc__)
    parser.add_argument(
        "--split", choices=["dev", "train"], default="dev", help="thresholds are set on train"
    )
    parser.add_argument("--models", nargs="*", default=[""], help="parts of the recorded models' names")
    options = parser.parse_args()
    scans, witnessed = images(options, options.split), options.work / f"{options.split}-witness"
    witness = {page.name: page.readings[-1] for page in collatio.transcribe(scans, witnessed).pages()}
    print(f"The witness can read {sum(map(can_read, witness.values()))} of {len(witness)} pages.")
    evidence = {name: Evidence.of(reading) for name, reading in witness.items()}

    lines = (CORPUS / "readings" / "outcomes.jsonl").read_bytes().splitlines()
    rows = [row for row in map(json.loads, lines) if row["page"] in witness]
    texts = {(row["page"], row["text"]) for row in rows}
    if options.split == "dev":
        accuracy(scans, witnessed, options.models)
        files = (file for file in CORPUS.glob("inkbench-dev/*/*.txt") if file.parent.name != "gold")
        texts |= {(file.stem, file.read_text("utf-8")) for file in files}
    alarms(rows, evidence)
    streams(texts, evidence)


if __name__ == "__main__":
    main()
