"""Accuracy, time and memory for each kind of page, beside Tesseract and RapidOCR.

Each folder of the corpus is one kind, with images and their <name>.gt.txt. Every system runs as a
command on one thread, start-up included. Windows does not report the processor time of children.
"""

import argparse
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

import collatio

SHARED = Path(__file__).parents[2] / "shared"
KINDS = ["latin-medieval", "early-print", "clean-print", "handwriting", "newspaper"]
KINDS += ["arabic-print", "arabic-manuscript", "arabic-print-lines"]
# Tesseract is told the languages of each kind, and Collatio only with --lang.
PACKS = {"latin-medieval": "lat", "early-print": "lat+fra", "arabic": "ara"}
LANGUAGES = PACKS | {"handwriting": "eng+fra"}
RAPIDOCR = """
import sys, pathlib, rapidocr
threads = {"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"}
engine = rapidocr.RapidOCR(params=threads)
for image in map(pathlib.Path, sys.argv[2:]):
    text = "\\n".join(engine(str(image)).txts or ())
    pathlib.Path(sys.argv[1], image.stem + ".txt").write_text(text, "utf-8")
"""


def commands(system, folder, images, out, options):
    of_lines = folder.name.endswith("-lines")
    if system == "Collatio":
        more = ["--engine", options.engine, *["--lines"] * of_lines]
        if options.lang:
            more += [
                "--lang",
                next((codes for kind, codes in LANGUAGES.items() if folder.name.startswith(kind)), "eng"),
            ]
        return [[sys.executable, "-m", "collatio", "transcribe", folder, "-o", out, *more]]
    if system == "Tesseract":
        packs = next((packs for kind, packs in PACKS.items() if folder.name.startswith(kind)), "eng")
        return [
            ["tesseract", image, out / image.stem, "-l", packs, "--psm", "7" if of_lines else "3"]
            for image in images
        ]
    return [[options.rapidocr, "-c", RAPIDOCR, out, *images]]


def run(command):
    """Returns the most memory, in bytes, that any one of the command's processes held."""
    peak = 0
    environment = os.environ | {"OMP_THREAD_LIMIT": "1", "OMP_NUM_THREADS": "1"}
    process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, *(each.memory_info().rss for each in [process, *process.children()]))
        time.sleep(0.01)
    if process.returncode:
        sys.exit(f"{command[0]} failed with status {process.returncode}")
    return peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS)
    parser.add_argument("--corpus", type=Path, default=SHARED / "corpus")
    parser.add_argument("--scorer", type=Path, default=SHARED / "tools" / "yardstick.py")
    parser.add_argument("--engine", default="builtin")
    parser.add_argument("--rapidocr", default=sys.executable, help="a Python that has rapidocr installed")
    parser.add_argument("--lang", action="store_true", help="tell Collatio the languages too")
    parser.add_argument("--alone", action="store_true", help="run no other system")
    options = parser.parse_args()
    measure = runpy.run_path(options.scorer)["measure"]
    has_rapidocr = not subprocess.run(
        [options.rapidocr, "-c", "import rapidocr"], capture_output=True
    ).returncode
    present = {"Collatio": True, "Tesseract": shutil.which("tesseract"), "RapidOCR": has_rapidocr}
    for system in (system for system, found in present.items() if not found):
        print(f"{system} is not installed, so it is left out.", file=sys.stderr)
    # On one core, so that no system gains or loses by spreading its work.
    with suppress(AttributeError):
        psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[:1])

    print("| Kind | Pages | System | CER % | Word F1 | Strict CER % | CPU s a page | Peak MB |")
    print("|---|--:|---|--:|--:|--:|--:|--:|")
    for kind in options.kinds:
        folder = options.corpus / kind
        images = sorted(path for path in folder.iterdir() if path.suffix not in (".txt", ".xml"))
        for system in filter(present.get, present):
            if options.alone and system != "Collatio":
                continue
            if system == "RapidOCR" and kind.startswith("arabic"):
                continue  # it ships no Arabic model
            with tempfile.TemporaryDirectory() as out:
                before = sum(os.times()[2:4])
                peak = max(map(run, commands(system, folder, images, Path(out), options)))
                seconds = (sum(os.times()[2:4]) - before) / len(images)
                cer, f1 = measure(folder, Path(out))
                strict = collatio.score(folder, [out], profile="strict").systems[0].pooled.cer
            figures = f"{cer:.1f} | {f1:.1f} | {100 * strict:.1f} | {seconds:.2f} | {peak / 1e6:.0f}"
            print(f"| {kind} | {len(images)} | {system} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
