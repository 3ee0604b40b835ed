"""Expansion, gloss and colophon dates, on the data in ../shared/latin.

python benchmarks/latin.py ../shared/latin [--split train]
"""

import argparse
import csv
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from itertools import groupby
from pathlib import Path

from rapidfuzz.distance import Levenshtein

import collatio
from collatio.translation.expansion import Expander
from collatio.translation.expansion.spelling import plain_e
from collatio.translation.gloss import NAME, UNKNOWN, gloss_text

# Their colophons contradict the catalogue.
LEFT_OUT = ("Lewis E 48", "Lewis E 73")
UNCOUNTED = ("perseus:phi1056", "perseus:phi1348")  # Vitruvius and Suetonius
SIGNS = [
    *[("p[ea]r", "ꝑ"), ("pro", "ꝓ"), ("^co[mn]", "ꝯ"), ("(?<=[oa])rum$", "ꝵ"), ("(?<=b)us$|(?<=q)ue$", ";")],
    *[("(?<=.)us$", "ꝰ"), ("(?<=t)ur$", "\u1dd1"), ("(?<=[tub])er", "\u033e"), ("(?<=[pt])ri", "\u0365")],
    ("(?<=[aeiou])[mn](?![aeiou])", "\u0303"),
]
# Each is timed in a new process, so that no word is remembered from before.
TIMED = """
import sys, time
from collatio.translation.expansion import expand_text
from collatio.translation.gloss import gloss_text
run = {"expansion": expand_text, "gloss": gloss_text}[sys.argv[1]]
run("In principio erat uerbũ")
ready, texts = time.process_time(), sys.stdin.buffer.read().decode().split("\\f")
for text in texts:
    run(text)
print(ready, sum(len(text.split()) for text in texts) / (time.process_time() - ready))
"""


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def folded(word):
    word = unicodedata.normalize("NFC", word).lower()
    return word.translate(str.maketrans("vjęæ", "uiee")).replace("ae", "e")


def charters(folder, split=None):
    rows = [row for row in table(folder / "abbreviation-tokens.tsv") if split in (None, row["split"])]
    return [list(words) for _, words in groupby(rows, lambda row: row["charter"])]


def expansion(folder, split, expander):
    """The shares of abbreviated words that come out right, and of the others that change."""
    counts = Counter()
    for charter in charters(folder, split):
        text, at = " ".join(row["written"] for row in charter), 0
        spans = expander(text).spans
        for row in charter:
            word = row["written"]
            for span in reversed([span for span in spans if at <= span.start < at + len(word)]):
                word = word[: span.start - at] + span.text + word[span.end - at :]
            at += len(row["written"]) + 1
            counts[row["written"] != row["expanded"], folded(word) == folded(row["expanded"])] += 1
    right, changed = counts[True, True], counts[False, False]
    return right / (right + counts[True, False]), changed / (changed + counts[False, True])


def restoration(folder, expander):
    """Errors in 1,000 words of authors outside the word counts, once abbreviated and broken by rule."""
    rows = [row["latin"] for row in table(folder / "parallel.tsv") if row["source"].startswith(UNCOUNTED)]
    chance, errors, total = random.Random(0), 0, 0
    for row in rows:
        words, text = re.findall("[a-z]+", row.lower().replace("j", "i")), ""
        for number, word in enumerate(words, 1):
            word = word.replace("v", "u")
            cut = len(word) // 2 if number % 9 == 0 and len(word) > 5 else 0
            for pattern, sign in SIGNS if not cut else ():
                word = re.sub(pattern, sign, word) if chance.random() < 0.7 else word
            text += f"{word[:cut]}\n{word[cut:]} " if cut else f"{word} "
        restored = plain_e(expander(text, latin=True).text).split()
        errors += Levenshtein.distance(restored, list(map(plain_e, words)))
        total += len(words)
    return 1000 * errors / total


def coverage(rows):
    """The share of words with a sense from the dictionary. Those of a text taken for no Latin have none."""
    known = total = 0
    for row in rows:
        spans = gloss_text(row["latin"]).spans
        known += sum(span.text != UNKNOWN and f"({NAME})" not in span.text for span in spans)
        total += len(spans) or len(row["latin"].split())
    return known / total


def colophons(folder):
    counts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "colophon.txt"
        for line in (folder / "colophons.jsonl").read_text("utf-8").splitlines():
            record = json.loads(line)
            years = {int(date["when"][:4]) for date in record["dates"] if date.get("when")}
            if years:
                path.write_text("\n".join(record["colophons"]), "utf-8")
                year = collatio.catalogue(path).records[0].year
                outcome = "none" if year is None else "right" if year in years else "wrong"
                counts["left out" if record["shelfmark"].endswith(LEFT_OUT) else outcome] += 1
    return counts


def speed(what, texts):
    command, text = [sys.executable, "-c", TIMED, what], "\f".join(texts).encode()
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    done = subprocess.run(command, input=text, capture_output=True, check=True, env=environment)
    ready, rate = map(float, done.stdout.split())
    return f"starts in {ready:.2f} CPU s, then {rate:,.0f} words a CPU second"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", default="test", choices=["train", "test"])
    folder, split = (options := parser.parse_args()).folder, options.split
    for lists in ([], [folder / "abbreviations.tsv"]):
        for dictionary in (False, True):
            expander = Expander(lists, dictionary=dictionary)
            right, changed = expansion(folder, split, expander)
            name = expander.engine + ", with the list" * bool(lists)
            print(f"Expansion by {name}: {right:.1%} right; {changed:.2%} of other words change")
            if not lists:
                print(f"  Abbreviated by rule: {restoration(folder, expander):.1f} errors in 1,000")
    rows = table(folder / ("translation-test.tsv" if split == "test" else "parallel.tsv"))
    print(f"Gloss: covers {coverage(rows):.1%} of words")
    texts = {
        "charters": [" ".join(row["written"] for row in charter) for charter in charters(folder)],
        "edited text": [row["latin"] for row in rows],
    }
    for what in ("expansion", "gloss"):
        for name, each in texts.items():
            print(f"Speed of {what} on {name}: {speed(what, each)}")
    if split == "test":
        print("Colophons:", ", ".join(f"{count} {outcome}" for outcome, count in colophons(folder).items()))


if __name__ == "__main__":
    main()
