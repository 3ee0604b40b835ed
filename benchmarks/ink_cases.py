"""The pages on which the ink check is fitted and measured, and the faults that are planted in them."""

import random
import runpy
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np
from guards import COMMIT, CORPUS, images
from PIL import Image, ImageOps
from rapidfuzz.distance import Levenshtein

import collatio
from collatio.checks import Evidence, judge
from collatio.checks.chatter import without_wrapping
from collatio.page import Reading
from collatio.text.letters import bare
from collatio.workspace.record import clean

fold = runpy.run_path(CORPUS.parent / "tools" / "yardstick.py")["fold"]
FAULTS = ("swapped word", "changed letters", "inserted sentence", "dropped line")
QWEN_8B, QWEN_32B = "qwen-qwen3-vl-8b-instruct", "qwen-qwen3-vl-32b-instruct"
GPT, FLASH = "openai-gpt-4.1-mini", "google-gemini-3.5-flash-nothink"
FLASH_LITE = "google-gemini-2.5-flash-lite"


@dataclass
class Case:
    name: str
    gold: str
    witness: Reading


def _witnesses(scans, out):
    return {page.name: page.readings[-1] for page in collatio.transcribe(scans, out, jobs=1).pages()}


def folder_cases(folder, work):
    """Images with their gold beside them."""
    read = _witnesses(folder, work / f"{folder.name}-witness")
    return [Case(name, clean((folder / f"{name}.gt.txt").read_text("utf-8")), read[name]) for name in read]


def worn(folder, work):
    """Copies of the pages, blurred and grainy, which the reader finds as hard as a hand that it never saw."""
    copies = work / "worn"
    for number, gold in enumerate(sorted(folder.glob("*/*.gt.txt"))):
        copy = copies / gold.parent.name / gold.name
        if not copy.exists():
            image = next(path for path in gold.parent.glob(f"{gold.name[:-7]}.*") if path != gold)
            grey = np.asarray(ImageOps.exif_transpose(Image.open(image)).convert("L"), np.float32)
            grey = cv2.resize(
                grey, None, fx=(zoom := 1600 / max(grey.shape)), fy=zoom, interpolation=cv2.INTER_AREA
            )
            chance, force = np.random.default_rng(number), 1 + number % 3 / 2
            # Strokes are bent out of shape, while the lines stay where they are.
            bends = [cv2.resize(chance.normal(0, force, (200, 200)), grey.shape[::-1]) for _ in "xy"]
            places = np.meshgrid(*map(np.arange, grey.shape[::-1])) + np.array(bends)
            grey = cv2.remap(
                grey, *places.astype(np.float32), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
            )
            grey = cv2.GaussianBlur(grey, (0, 0), 0.6 * force) + chance.normal(0, 3, grey.shape)
            copy.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(grey.clip(0, 255).astype(np.uint8)).save(copy.with_name(f"{gold.name[:-7]}.jpg"))
            shutil.copy(gold, copy)
    return copies


def inkbench_cases(options, split):
    read = _witnesses(images(options, split), options.work / f"{split}-witness")
    return [Case(name, _from_inkbench(options, f"benchmark-txt/{name}.txt"), read[name]) for name in read]


def recorded(options, model, case):
    """A model's recorded reading, after the guards."""
    text = _from_inkbench(options, f"ocr-results/{model}/{case.name}.txt")
    verdict = judge(without_wrapping(text)[0], Evidence.of(case.witness))
    return Reading(engine=model, text=verdict.text, finish=verdict.finish, flags=verdict.flags)


def _from_inkbench(options, path):
    if not (file := options.work / "texts" / path).exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        command = ["git", "--git-dir", options.inkbench, "show", f"{COMMIT}:{path}"]
        file.write_bytes(subprocess.run(command, capture_output=True).stdout)  # a failed request left none
    return clean(file.read_text("utf-8-sig"))


def errors(gold, text):
    """Wrong characters, and the gold's length, by the independent scorer."""
    return Levenshtein.distance(fold(gold), fold(text), score_hint=64), len(fold(gold))


@dataclass
class Planted:
    text: str
    faults: list[tuple[str, int, int]]  # each kind, with its span in the text
    dropped: list[str]  # the lines, in the order of their faults


def plant(gold, counts: Counter, elsewhere, chance: random.Random):
    """At most one fault to a line of each sort. `elsewhere` holds the words of other pages, in order."""
    lines = [[(word, None) for word in line.split()] for line in gold.split("\n") if line.strip()]
    words = sorted({word for line in lines for word, _ in line if len(bare(word)) > 1})
    letters = [letter for word in words for letter in word if letter.isalpha() and not letter.isupper()]
    rows = [row for row, line in enumerate(lines) if len(bare("".join(word for word, _ in line))) > 1]
    chance.shuffle(rows)
    dropped = {}
    for row in rows[: min(counts["dropped line"], len(rows) // 3)]:
        dropped[row], lines[row] = " ".join(word for word, _ in lines[row]), [("", "dropped line")]
    spots = [(row, at) for row in rows for at, (word, _) in enumerate(lines[row]) if len(bare(word)) > 1]
    chance.shuffle(spots)
    for kind in FAULTS[:2]:
        left = counts[kind]
        while left and spots and letters:
            row, at = spots.pop()
            word = lines[row][at][0]
            near = [other for other in words if abs(len(other) - len(word)) <= 1]
            wrong = chance.choice(near) if kind == "swapped word" else _misspelt(word, letters, chance)
            if bare(wrong) not in ("", bare(word)):
                lines[row][at], left = (wrong, kind), left - 1
    for row in [row for row in rows if row not in dropped][: counts["inserted sentence"]]:
        start = chance.randrange(len(elsewhere) - 15)
        sentence = " ".join(elsewhere[start : start + chance.randint(5, 15)])
        lines[row].insert(chance.randint(0, len(lines[row])), (sentence, "inserted sentence"))
    text, faults = "", []
    for line in lines:
        for word, kind in line:
            faults += [(kind, len(text), len(text) + len(word))] * bool(kind)
            text += word + " " * bool(word)
        text = text[:-1] + "\n" if text else ""
    return Planted(text.rstrip(), faults, [dropped[row] for row in sorted(dropped)])


def _misspelt(word, letters, chance):
    for _ in range(chance.randint(1, 2)):
        at = chance.choice([at for at, letter in enumerate(word) if bare(letter)] or [0])
        new = chance.choice(letters)
        word = word[:at] + chance.choice([new, new, new, new + word[at : at + 1], ""]) + word[at + 1 :]
    return word


def words_elsewhere(cases, case):
    return [word for other in cases if other.name[:-1] != case.name[:-1] for word in other.gold.split()[:300]]
