"""Check every page's figures against jiwer, and against the CER that InkBench publishes.

    python benchmarks/scoring_agreement.py ocr_eval_results.csv GOLD TEXTS...

Each of TEXTS is a folder named as InkBench names its model.
"""

import argparse
import csv
import math
import sys
import unicodedata
from pathlib import Path

import jiwer

import collatio


def plain(path: Path) -> str:
    return " ".join(unicodedata.normalize("NFC", path.read_text("utf-8")).split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("gold", type=Path)
    parser.add_argument("texts", type=Path, nargs="+")
    arguments = parser.parse_args()
    with arguments.results.open(encoding="utf-8", newline="") as file:
        published = {(row["model"], Path(row["image_name"]).stem): row["cer"] for row in csv.DictReader(file)}
    folders = {folder.name: folder for folder in arguments.texts if folder != arguments.gold}
    scores = collatio.score(arguments.gold, list(folders.values()), profile=["exact", "inkbench"])

    agreed: dict[str, list[bool]] = {"jiwer": [], "InkBench": []}
    for system in scores.systems:
        for page in system.pages:
            gold, text = (
                plain(arguments.gold / f"{page.id}.gt.txt"),
                plain(folders[system.name] / f"{page.id}.txt"),
            )
            theirs = float(published.get((system.name, page.id)) or "nan")
            checks = {
                "jiwer": [(page.cer, jiwer.cer(gold, text)), (page.wer, jiwer.wer(gold, text))],
                "InkBench": [(page.profiles["inkbench"].cer, theirs)],
            }
            for peer, figures in checks.items():
                agreed[peer].append(all(math.isclose(*pair, rel_tol=1e-12) for pair in figures))
                if not agreed[peer][-1]:
                    print(f"{system.name} {page.id} differs from {peer}: {figures}")
    for peer, results in agreed.items():
        print(f"{peer}: {sum(results)} of {len(results)} readings agree")
    sys.exit(not all(map(all, agreed.values())))


if __name__ == "__main__":
    main()
