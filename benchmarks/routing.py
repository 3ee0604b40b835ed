"""What routing gains, and how often a probe of ten pages finds the best plan.

No model is run: the readings are InkBench's recorded ones. WORK keeps the images and the witness's readings.
"""

import shutil
import tempfile
from collections import Counter
from pathlib import Path

import ink_cases as cases
import numpy as np
from guards import CORPUS, arguments, images

import collatio
from collatio.pipeline.kinds import kind_of
from collatio.scoring.choosing import NEAR, Way, choose

DRAWS = 300


def routed(options, pages, first):
    """The real command, on a copy of the witness's workspace."""
    engines = {}
    for model in (first, cases.FLASH):
        errors(options, pages, model)  # fetches the texts
        engines[model] = f"files:{options.work / 'texts' / 'ocr-results' / model}"
    with tempfile.TemporaryDirectory() as scratch:
        out = shutil.copytree(options.work / f"{options.split}-witness", Path(scratch, "out"))
        run = collatio.transcribe(
            images(options, options.split),
            out,
            engine=engines[first],
            escalate=engines[cases.FLASH],
            budget=0.2,
        )
        texts = {page.name: page.text for page in run.pages()}
    wrong, length = np.sum([cases.errors(case.gold, texts[case.name]) for case in pages], axis=0)
    alone, better = (errors(options, pages, model) for model in engines)
    sent = run.escalated[engines[cases.FLASH]]
    perfect = alone.sum() - np.sort(alone - better)[-sent:].sum()
    rates = " | ".join(f"{each / length:.2%}" for each in (alone.sum(), wrong, perfect, better.sum()))
    print(f"| {first} | {sent} | {rates} | {len(run.for_person)} |")


def errors(options, pages, model, known={}):  # noqa: B006 (a cache)
    if model not in known:
        texts = [
            case.witness if model == "builtin" else cases.recorded(options, model, case) for case in pages
        ]
        known[model] = np.array(
            [cases.errors(c.gold, each.text)[0] for c, each in zip(pages, texts, strict=True)]
        )
    return known[model]


def probed(edits, lengths, kinds, among, priced):
    """Each draw has ten pages and `among` of the engines. The plan is then scored on all the pages."""
    chance, count = np.random.default_rng(0), Counter()
    rows = {kind: [at for at, each in enumerate(kinds) if each == kind] for kind in kinds}
    for _ in range(DRAWS):
        own = edits[:, chance.choice(edits.shape[1], among, replace=False)]
        ten = chance.choice(len(kinds), 10, replace=False)
        # The hardest case for a probe that prefers what is cheap: the better the engine, the more it costs.
        ways = [Way((-total,) if priced else ()) for total in own.sum(axis=0)]
        choice = choose(own[ten], lengths[ten], [kinds[at] for at in ten], ways)
        planned = sum(own[some, choice.way(kind)].sum() for kind, some in rows.items())
        best = sum(own[some].sum(axis=0).min() for some in rows.values())  # each kind by its best engine
        count[bool(choice.is_sure), bool(planned <= NEAR * best)] += 1
    sure = count[True, True] + count[True, False]
    shares = [DRAWS - count[True, False], DRAWS - sure, count[True, True] + count[False, True]]
    cells = [f"{each / DRAWS:.1%}" for each in shares] + [f"{count[True, True] / max(1, sure):.1%}"]
    print(f"| {among} | {'rising with accuracy' if priced else 'equal'} | {' | '.join(cells)} |")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=["dev", "train"], default="dev", help="constants are set on train")
    parser.add_argument("--only", choices=["routing", "probe"])
    options = parser.parse_args()
    pages = cases.inkbench_cases(options, options.split)
    if options.only != "probe":
        print("| First engine | Pages sent | Alone | Routed | Perfect router | Gemini alone | For a person |")
        for first in (cases.QWEN_8B, cases.FLASH_LITE):
            routed(options, pages, first)
    if options.only != "routing":
        models = sorted({each.name for each in (CORPUS / "inkbench-dev").iterdir()} - {"gold"} | {"builtin"})
        edits = np.array([errors(options, pages, model) for model in models], float).T
        lengths = np.array([len(cases.fold(case.gold)) for case in pages], float)
        kinds = [kind_of(case.witness, "other") for case in pages]
        print("\n| Engines | Prices | Near, or cannot tell | Cannot tell | Near | Near when sure |")
        for among in (2, 3, len(models)):
            for priced in (False, True):
                probed(edits, lengths, kinds, among, priced)


if __name__ == "__main__":
    main()
