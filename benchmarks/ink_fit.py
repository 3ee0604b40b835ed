"""Fit the ink check and the collation to the shipped reader, on training pages only.

The pages are InkBench's `train` rows, with recorded readings of them, and the reader's validation documents,
with faults planted in their gold. Run it again whenever the reader's weights change. It needs PyTorch.
"""

import random
from collections import Counter
from itertools import pairwise
from pathlib import Path

import ink_cases as cases
import numpy as np
import torch
from guards import arguments
from rapidfuzz.distance import Levenshtein
from scipy.optimize import minimize

from collatio.checks import weighing
from collatio.checks.collation import Collation
from collatio.checks.comparison import Ink
from collatio.checks.examination import Examination
from collatio.text.letters import bare
from collatio.text.pairing import pair

MODELS = (cases.QWEN_8B, cases.QWEN_32B, cases.GPT, cases.FLASH, cases.FLASH_LITE, "google-gemma-3-12b-it")
# Below the 5% and 15% that users are promised, as other pages will be harder than these.
MOST_UNTOUCHED, MOST_MARKED = 0.045, 0.13
WIDTHS = (48, 24)


class Example:
    def __init__(self, case, ink, text, flags=(), wrong=None, source="planted"):
        self.case, self.source, self.found = case, source, Examination(text, ink, flags)
        self.wrong = wrong_words(self.found, case.gold) if wrong is None else wrong(self.found)


def truths(found, gold):
    """What the gold has for each word. Another order is no fault of a word's, nor is a line's break."""
    letters = " ".join(filter(None, map(bare, gold.split())))
    spans = pair([bare(word) for word in found.words], letters)
    return [letters[slice(*span)].replace(" ", "") if span else "" for span in spans]


def wrong_words(found, gold):
    return np.array(
        [bare(word) != truth for word, truth in zip(found.words, truths(found, gold), strict=True)]
    )


def planted(case, ink, elsewhere, chance):
    words = len(case.gold.split())
    share = chance.choice([0, 0.02, 0.03, 0.05, 0.05, 0.1, 0.15, 0.4])
    counts = Counter({kind: round(share * words * chance.random()) for kind in cases.FAULTS[:2]})
    counts.update({kind: round(min(share, 0.1) * words * chance.random() / 6) for kind in cases.FAULTS[2:]})
    made = cases.plant(case.gold, counts, elsewhere, chance)
    faulty = np.zeros(len(made.text) + 1, bool)
    for _, start, end in made.faults:
        faulty[start:end] = True
    return Example(case, ink, made.text, wrong=lambda found: faulty[[start for start, _ in found.offsets]])


def fit_words(examples):
    examples = [each for each in examples if each.found.words]
    usable = np.concatenate(
        [each.found.known & ~each.found.filled & ~each.found.expanded for each in examples]
    )
    features = np.vstack([each.found.features() for each in examples])[usable]
    wrong = np.concatenate([each.wrong for each in examples])[usable]
    # A newspaper must not outweigh twenty letters.
    weights = np.concatenate([[min(1, 600 / len(each.wrong))] * len(each.wrong) for each in examples])[usable]
    mean, spread = features.mean(0), features.std(0) + 1e-3
    rows, wanted, weights = (
        torch.tensor(a, dtype=torch.float32) for a in ((features - mean) / spread, wrong, weights)
    )
    torch.manual_seed(0)
    layers = [torch.nn.Linear(*sizes) for sizes in pairwise((rows.shape[1], *WIDTHS, 1))]
    network = torch.nn.Sequential(
        torch.nn.Dropout(0.03), layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2]
    )
    optimiser, steps = torch.optim.AdamW(network.parameters(), weight_decay=0.2), 3000
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.005, total_steps=steps)
    for _ in range(steps):
        batch = torch.randint(len(rows), (1024,))
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            network(rows[batch])[:, 0], wanted[batch], weights[batch]
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    first, second, last = (np.vstack([each.weight.detach().T, each.bias.detach()]) for each in layers)
    first[:-1] /= spread[:, None]
    first[-1] -= mean @ first[:-1]
    return {"first": first, "second": second, "last": last}


def fit_threshold(unseen, real):
    """The lowest at which few enough sound words, and few enough of a good model's words, are doubted."""
    heard = [each.found.doubt * each.found.legible for each in unseen]
    sound = np.concatenate([own[~each.wrong][:600] for own, each in zip(heard, unseen, strict=True)])
    marked = np.concatenate([each.found.doubt for each in real if each.source in (cases.QWEN_8B, cases.GPT)])
    bounds = np.quantile(sound, 1 - MOST_UNTOUCHED), np.quantile(marked, 1 - MOST_MARKED)
    print(f"The threshold must be at least {bounds[0]:.3f} for sound words and {bounds[1]:.3f} for all.")
    return max(bounds)


def fit_rates(examples):
    """None is negative, so that no sign of error can make a page look better."""
    examples = [each for each in examples if each.found.ink.sheet.words and each.case.gold.strip()]
    signs = np.array([each.found.signs_of_error() for each in examples])
    wrong, lengths = np.array([cases.errors(each.case.gold, each.found.text) for each in examples]).T
    rates, weights = np.minimum(1, wrong / lengths), np.sqrt(lengths)

    # The first is for text from the witness, whose confidence sees neither missed lines nor a wrong order.
    bounds = [(0.06, 2)] + [(0, 2)] * (signs.shape[1] - 1)

    def loss(fit):  # Poisson's, whose best fit is the mean
        expected = signs @ fit + 1e-4
        return weights @ (expected - rates * np.log(expected)), signs.T @ (weights * (1 - rates / expected))

    return minimize(loss, np.full(signs.shape[1], 0.1), jac=True, bounds=bounds).x


def fit_votes(groups):
    """The weights under which the chosen candidates have the fewest wrong letters."""
    merits, edits = [], []
    for case, readings in groups:
        collation = Collation(readings, case.witness)
        true = {voice: truths(voice.found, case.gold) for voice in collation.voices}
        for place in collation.places:
            if len(candidates := place.candidates()) > 1:
                truth = max(
                    ("".join(true[voice][at] for at in words) for voice, words in place.words.items()),
                    key=len,
                )
                read = ["".join(each[0].letters[at] for at in place.words[each[0]]) for each in candidates]
                missing = len(readings) - len(candidates)
                if truth:
                    merits.append([place.merits(each) for each in (*candidates, *candidates[:1] * missing)])
                    edits.append(
                        [min(8, Levenshtein.distance(truth, each)) for each in read] + [-1] * missing
                    )
    merits, edits = (torch.tensor(np.array(each), dtype=torch.float32) for each in (merits, edits))
    votes = torch.zeros(merits.shape[2], requires_grad=True)
    optimiser = torch.optim.Adam([votes], 0.05)
    for _ in range(400):
        chances = (merits @ votes - 1e4 * (edits < 0)).softmax(1)
        optimiser.zero_grad()
        ((chances * edits).sum(1).mean() + 3e-4 * votes.square().sum()).backward()
        optimiser.step()
    return votes.detach().numpy()


def main():
    parser = arguments(__doc__)
    parser.add_argument(
        "validation", type=Path, help="the validation pages that the training data's build writes"
    )
    options, chance = parser.parse_args(), random.Random(0)
    torch.set_num_threads(1)
    validation, train = (
        cases.folder_cases(options.validation, options.work),
        cases.inkbench_cases(options, "train"),
    )
    unseen, seen, real, groups = [], [], [], []
    for case in validation:
        ink, elsewhere = Ink(case.witness), cases.words_elsewhere(validation, case)
        unseen += [planted(case, ink, elsewhere, chance) for _ in range(8)]
    for case in (worn := cases.folder_cases(cases.worn(options.validation, options.work), options.work)):
        ink, elsewhere = Ink(case.witness), cases.words_elsewhere(worn, case)
        seen += [planted(case, ink, elsewhere, chance) for _ in range(6)]
    for case in train:
        ink, readings = Ink(case.witness), [cases.recorded(options, model, case) for model in MODELS]
        seen.append(planted(case, ink, cases.words_elsewhere(train, case), chance))
        real += [Example(case, ink, each.text, each.flags, source=each.engine) for each in readings]
        groups += [
            (case, [*chance.sample(readings[:5], 2), case.witness]),
            (case, chance.sample(readings, 3)),
        ]

    parts = {"format": weighing.FORMAT, **fit_words(unseen + seen + real)}

    def keep(**more):
        parts.update(more)
        np.savez(weighing.FITTED, **parts)
        weighing.fitted.cache_clear()

    keep(threshold=0.2)  # a first guess, by which the hard pages' doubts are limited
    keep(threshold=fit_threshold(unseen, real))
    keep(rates=fit_rates(unseen[::3] + real))
    keep(votes=fit_votes(groups))
    print(*(f"{name}: {np.round(parts[name], 3)}" for name in ("threshold", "rates", "votes")), sep="\n")


if __name__ == "__main__":
    main()
