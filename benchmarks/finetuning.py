"""What five transcribed pages of a hand gain on its other pages, for documents that were never trained on."""

import argparse
import runpy
import statistics
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

import collatio
from collatio.training.data.gold import gold_files, read_gold
from collatio.training.data.repositories import Snapshot, repositories

# One of the three withheld documents is an album in many hands. This is the only validation document that is
# long enough to stand in for it.
STAND_IN = "data/journal-mme-de-genlis"


def documents():
    yield from ((each, glob) for each in repositories() for glob in each.withhold)
    yield from ((each, f"{STAND_IN}/*") for each in repositories() if STAND_IN in each.validation)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("git", type=Path, help="the training repositories' git directories")
    parser.add_argument(
        "--scorer", type=Path, default=Path(__file__).parents[2] / "shared/tools/yardstick.py"
    )
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--plain", action="store_true", help="give plain text, with no line geometry")
    options = parser.parse_args()
    measure, gains = runpy.run_path(options.scorer)["measure"], []
    for repository, glob in documents():
        snapshot = Snapshot(repository.model_copy(update={"withhold": []}), options.git)
        pages = [(image, gold) for _, image, gold in gold_files(snapshot) if fnmatchcase(image, glob)]
        with tempfile.TemporaryDirectory() as scratch:
            given, rest, model, out = (Path(scratch, name) for name in ("given", "rest", "model", "out"))
            for number, (image, gold) in enumerate(pages):
                folder = given if number < 5 else rest
                folder.mkdir(exist_ok=True)
                (folder / f"{number}.jpg").write_bytes(snapshot.read(image))
                (folder / f"{number}.gt.txt").write_text(read_gold(snapshot, gold).text, "utf-8")
                if folder is given and not options.plain:
                    (folder / f"{number}.xml").write_bytes(snapshot.read(gold))
            result = collatio.train(given, model, minutes=options.minutes)
            rates = []
            for engine in ("builtin", f"builtin:{model}" if result.model else "builtin"):
                collatio.transcribe(rest, out, engine=engine)
                rates.append(measure(rest, out)[0])
        gains.append(1 - rates[1] / rates[0])
        print(
            f"{glob}: {result.lines} lines; CER {rates[0]:.1f}% to {rates[1]:.1f}% on {len(pages) - 5} pages"
        )
    print(f"Median share of errors saved on the withheld documents: {statistics.median(gains[:3]):.0%}")


if __name__ == "__main__":
    main()
