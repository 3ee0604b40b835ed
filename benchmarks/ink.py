"""What the ink check catches, how well it foresees a page's error, what collation gains, and the time taken.

No model is run: the readings are InkBench's recorded ones, after the guards. With `--validation FOLDER` the
figures are for the pages that the check was fitted on.
"""

import random
import time
from collections import Counter
from pathlib import Path

import ink_cases as cases
import numpy as np
from guards import CORPUS, arguments, images
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein
from scipy.stats import spearmanr

from collatio.checks.collation import collate
from collatio.checks.marking import check
from collatio.engines import Options, make_engine
from collatio.page import Reading
from collatio.sources import find
from collatio.text.letters import bare
from collatio.text.placing import WORD

LATIN = ("latin-medieval", "early-print", "clean-print", "newspaper", "handwriting")
ARABIC = ("arabic-print", "arabic-manuscript")
DOUBTS = ("unsupported", "modernised")
AT_ONCE = 8  # faults in one copy of a page


def covered(reading, kinds=None):
    marks = np.zeros(len(reading.text) + 1, bool)
    for flag in reading.flags:
        marks[flag.start : flag.end] |= kinds is None or flag.kind in kinds
    return marks


def planted_faults(kinds, total):
    """Each page gets the same share of the faults, and each kind of fault the same share of a page's."""
    pages = [(kind, case) for kind, own in kinds.items() for case in own]
    chance, counts = random.Random(6), {kind: Counter() for kind in kinds}
    for number, (kind, case) in enumerate(pages):
        faults = [cases.FAULTS[at // len(pages) % 4 - number % 4] for at in range(number, total, len(pages))]
        elsewhere = cases.words_elsewhere(kinds[kind], case)
        for low in range(0, len(faults), AT_ONCE):
            made = cases.plant(case.gold, Counter(faults[low : low + AT_ONCE]), elsewhere, chance)
            counts[kind].update(caught(made, check(Reading(text=made.text), case.witness)))
    for kind, count in [*counts.items(), ("All", sum(counts.values(), Counter()))]:
        shares = [f"{count[fault, True] / max(1, count[fault]):.1%}" for fault in cases.FAULTS]
        shares += [f"{count[each] / count['untouched']:.1%}" for each in ("flagged", "unchecked")]
        print(f"| {kind} | {sum(count[fault] for fault in cases.FAULTS)} | {' | '.join(shares)} |", end="")
        print(f" {count['false lines'] / count['copies']:.1f} |")


def caught(made, reading):
    count, marks, dropped = Counter(copies=1), covered(reading, DOUBTS), iter(made.dropped)
    touched, omissions = np.zeros_like(marks), [flag for flag in reading.flags if flag.kind == "unmatched"]
    true = set()
    for kind, start, end in made.faults:
        touched[start:end] = True
        if kind == "dropped line":
            line = bare(next(dropped))
            quotes = [bare(flag.note.partition(":")[2]) for flag in omissions]
            hits = {
                at
                for at, (flag, quote) in enumerate(zip(omissions, quotes, strict=True))
                if abs(flag.start - start) <= 2 or fuzz.partial_ratio(line, quote) >= 70
            }
            true |= hits
            count[kind, bool(hits)] += 1
        else:
            count[kind, bool(marks[start:end].mean() >= 0.5)] += 1
        count[kind] += 1
    count["false lines"] = len(omissions) - len(true)
    words = (word for line in reading.lines for word in line.words)
    for place, word in zip(WORD.finditer(made.text), words, strict=True):
        if word.check and not touched[place.start()]:
            count.update(
                untouched=1, flagged=int(word.check in DOUBTS), unchecked=int(word.check == "unchecked")
            )
    return count


def real_errors(pages, readings):
    count = Counter()
    for case, reading in zip(pages, readings, strict=True):
        found = [(word, part) for word in WORD.finditer(reading.text) for part in cases.fold(word[0]).split()]
        words, gold = [part for _, part in found], cases.fold(case.gold).split()
        wrong = {edit.dest_pos for edit in Levenshtein.editops(gold, words) if edit.tag != "delete"}
        marks, own, vocabulary = covered(reading), covered(reading, DOUBTS), set(gold)
        for at, (word, _) in enumerate(found):
            flagged, doubted = int(marks[word.start()]), int(own[word.start()])
            count.update(words=1, marked=flagged, doubted=doubted)
            if at in wrong:
                count.update(wrong=1, covered=flagged, caught=doubted)
                # Both halves of a word that the page breaks and the gold joins, or a word out of order.
                joins = "".join(words[at : at + 2]), "".join(words[max(0, at - 1) : at + 1])
                if not vocabulary & {words[at], *joins}:
                    count.update(misread=1, found=flagged)
    pairs = (
        "wrong words",
        "covered wrong",
        "marked words",
        "caught wrong",
        "doubted words",
        "misread wrong",
        "found misread",
    )
    return " | ".join(f"{count[part] / count[whole]:.1%}" for part, whole in map(str.split, pairs))


def foresight(pages, readings, better):
    (wrong, lengths), (fewer, _) = (
        np.array([cases.errors(case.gold, each.text) for case, each in zip(pages, own, strict=True)]).T
        for own in (readings, better)
    )
    expected = np.array([0.5 if each.expected_cer is None else each.expected_cer for each in readings])
    sizes = np.array([len(case.witness.text) for case in pages])
    sent = np.argsort(-expected * sizes)[: len(pages) // 5]
    rates = [
        each / lengths.sum()
        for each in (wrong.sum(), expected @ lengths, wrong.sum() - (wrong - fewer)[sent].sum())
    ]
    rank = spearmanr(expected, wrong / lengths)[0]
    return f"{rates[0]:.1%} | {rates[1]:.1%} | {rank:.2f} | {rates[2]:.1%}"


def collation(pages, members):
    merged = [collate(each, case.witness) for case, *each in zip(pages, *members, strict=True)]
    wrong, length = np.sum(
        [cases.errors(case.gold, each.text) for case, each in zip(pages, merged, strict=True)], 0
    )
    print(f"| {' + '.join(own[0].engine for own in members)} | {wrong / length:.2%} |")


def timing(folder, pages, readings):
    """On every sixth page. The witness's time includes keeping its frames."""
    reader, scans = make_engine("builtin", Options()), find([folder], cache=folder).scans
    texts, spent = {case.name: each for case, each in zip(pages, readings, strict=True)}, np.zeros(2)
    for number, scan in enumerate([scans[1], *scans[::6]]):
        start, witness, middle = time.process_time(), reader.read(scan), time.process_time()
        check(texts[scan.name], witness)
        spent += np.array([middle - start, time.process_time() - middle]) * bool(number)  # the first warms up
    share = spent[1] / spent[0]
    print(f"\nThe check takes {1000 * spent[1] / number:.0f} ms a page, {share:.0%} of the witness's time.")


def table(*heads):
    print(f"\n| {' | '.join(heads)} |\n|{'---|' * len(heads)}")


def planted_tables(options):
    if options.validation:
        pages = cases.folder_cases(options.validation, options.work)
        kinds = sorted({Path(case.name).parent.name for case in pages})
        sets = [({kind: [case for case in pages if case.name.startswith(kind)] for kind in kinds}, 2000)]
    else:
        sets = [
            ({kind: cases.folder_cases(CORPUS / kind, options.work) for kind in kinds}, total)
            for kinds, total in ((LATIN, 1000), (ARABIC, 400))
        ]
    for kinds, total in sets:
        table("Pages", "Faults", *cases.FAULTS, "Untouched, flagged", "Not checked", "False omissions a page")
        planted_faults(kinds, total)


def recorded_tables(options, parts):
    split = "train" if options.validation else "dev"
    pages = cases.inkbench_cases(options, split)
    witnesses = [case.witness for case in pages]
    models = (cases.QWEN_8B, cases.GPT, cases.QWEN_32B, cases.FLASH_LITE, cases.FLASH)
    guarded = {model: [cases.recorded(options, model, case) for case in pages] for model in models}
    if "real" in parts:
        checked = {model: list(map(check, guarded[model], witnesses)) for model in models}
        heads = "Wrong words", "Covered", "Marked", "Covered by doubts", "Marked by doubts"
        table("Model", *heads, "Misread, of the wrong", "Misread, covered")
        for model in models:
            print(f"| {model} | {real_errors(pages, checked[model])} |")
        table("Model", "CER", "Expected", "Spearman", "With the worst fifth from Gemini 3.5 Flash")
        for model in models:
            print(f"| {model} | {foresight(pages, checked[model], checked[cases.FLASH])} |")
    if "collation" in parts:
        table("Collated", "CER")
        for names in (models[2::-2], models[1:4:2], models[:1], models[-1:]):
            collation(pages, [*(guarded[name] for name in names), witnesses])
    if "time" in parts:
        timing(images(options, split), pages, guarded[cases.QWEN_8B])


def main():
    parser, parts = arguments(__doc__), ["planted", "real", "collation", "time"]
    parser.add_argument("--validation", type=Path, help="measure on these and InkBench's training pages")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    if "planted" in options.only:
        planted_tables(options)
    if options.only != ["planted"]:
        recorded_tables(options, options.only)


if __name__ == "__main__":
    main()
