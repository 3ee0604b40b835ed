"""What the line model learns from, and how it is judged."""

from collections import Counter
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor, nn
from torch.nn import functional

from collatio.reader.strip import Array, ink
from collatio.training.augment import degrade, warp_line
from collatio.training.convention import ALPHABETS, FOLDS
from collatio.training.data.shards import MARGIN, Sample, languages
from collatio.training.loop import mixed_precision
from collatio.training.networks import LineNetwork, texture

# Each kind's share of the lines drawn.
_SHARES = {
    "medieval": 0.37,
    "cursive": 0.18,
    "early-print": 0.08,
    "print": 0.045,
    "rendered-print": 0.05,
    "newsprint": 0.11,
    "rendered-hand": 0.055,
    "aligned": 0.075,
    "foreign": 0.025,
    "foreign-arabic": 0.01,
    "arabic-print": 0.4,
    "arabic-hand": 0.6,
}
_LATIN_WEIGHT = 2.5  # the sets are mostly French, and the manuscripts that users bring are mostly not
_GHOSTS = 0.012  # the share of lines that are seen from the back of the leaf
_OF_EITHER = ("aligned", "foreign", "foreign-arabic")  # kinds that do not say whether a line is printed
_RIDGE = 0.1
_WIDEST = 1600


class LineTask:
    def __init__(self, lines: list[Sample], held: list[Sample], alphabet: str, columns: int = 16_000) -> None:
        """`columns` is the width of a batch's lines together."""
        self._alphabet, self._columns = alphabet, columns
        self._lines, held = ([line for line in part if fits(line)] for part in (lines, held))
        self._held = held[:: max(1, len(held) // 1500)]
        # A document counts for less than its length: many hands teach more than much of one hand.
        sizes = Counter(line.about["document"] for line in self._lines)
        kinds = np.array([line.about["kind"] for line in self._lines])
        weights = np.array([max(sizes[line.about["document"]], 200) ** -0.4 for line in self._lines])
        weights[[language == "lat" for language in languages(self._lines)]] *= _LATIN_WEIGHT
        for kind in set(kinds):
            weights[kinds == kind] *= _SHARES.get(kind, 1) / weights[kinds == kind].sum()
        self._chances = weights / weights.sum()

    def losses(self, network: nn.Module, random: np.random.Generator) -> Iterator[tuple[Tensor, int]]:
        while True:
            for width, lines in self._batches(random):
                lines = [
                    _shown_through(line, random) if random.random() < _GHOSTS else line for line in lines
                ]
                strips = np.stack([_augmented(line, width, random) for line in lines])
                with mixed_precision():
                    scores = network(torch.from_numpy(strips)[:, None])
                yield ctc_loss(scores.float(), lines, self._alphabet), len(lines)

    def _batches(self, random: np.random.Generator) -> list[tuple[int, list[Sample]]]:
        """Lines are stretched to a few set widths: no padding is computed, and kernels stay cached."""
        by_width: dict[int, list[Sample]] = {}
        for index in random.choice(len(self._lines), 20_000, p=self._chances):
            line = self._lines[index]
            width = max(line.pixels.shape[1] * np.exp(random.normal(0, 0.12)), 5.5 * len(line.about["text"]))
            step = 32 if width < 256 else 64 if width < 768 else 128
            by_width.setdefault(min(_WIDEST, step * max(1, round(width / step))), []).append(line)
        batches = []
        for width, lines in by_width.items():
            count = min(128, self._columns // width)
            batches += [
                (width, lines[i : i + count]) for i in range(0, max(1, len(lines) - count + 1), count)
            ]
        return [batches[i] for i in random.permutation(len(batches))]

    def examples(self) -> Iterator[Array]:
        random = np.random.default_rng(0)
        for index in random.choice(len(self._lines), 200, p=self._chances):
            yield _plain(self._lines[index])

    @torch.no_grad()
    def fit_hand(self, network: LineNetwork) -> None:
        """Teach a trained network to tell handwriting from print."""
        random, textures, hands = np.random.default_rng(0), [], []
        for index in random.choice(len(self._lines), 4000, p=self._chances):
            line = self._lines[index]
            if line.about["kind"] not in _OF_EITHER:
                strip = _augmented(line, line.pixels.shape[1] // 32 * 32 + 32, random)
                textures.append(texture(network.eval().strokes(torch.from_numpy(strip)[None, None])))
                hands.append(float(_is_hand(line)))
        features, truth = torch.cat(textures), torch.tensor(hands)
        weights = torch.zeros_like(network.hand)
        for _ in range(12):  # Newton's method, with a ridge
            chances = (features @ weights).sigmoid()
            curvature = features.T * (chances * (1 - chances)) @ features + _RIDGE * torch.eye(len(weights))
            weights -= torch.linalg.solve(curvature, features.T @ (chances - truth) + _RIDGE * weights)
        network.hand.copy_(weights)

    def validate(self, network: nn.Module) -> dict[str, float]:
        """CER by kind, on documents that are never trained on."""
        errors, lengths = Counter[str](), Counter[str]()
        for line in self._held:
            with mixed_precision():
                scores = network(torch.from_numpy(_plain(line))[None, None])
            best = _merge_folded(scores.float(), [line])[0].argmax(1).unique_consecutive().tolist()
            text = "".join(self._alphabet[index - 1] for index in best if index)
            errors[line.about["kind"]] += Levenshtein.distance(text, line.about["text"])
            lengths[line.about["kind"]] += len(line.about["text"])
        return {kind: errors[kind] / lengths[kind] for kind in sorted(lengths)}


def fits(line: Sample) -> bool:
    """Too many or too few columns for its characters means that the text is not this line's."""
    width, length = line.pixels.shape[1], len(line.about["text"])
    return width <= 1.2 * _WIDEST and 4.5 * length <= width <= 45 * length + 80


def _is_hand(line: Sample) -> bool:
    return not line.about["kind"].endswith("print")


def _plain(line: Sample) -> Array:
    strip = ink(line.pixels[MARGIN:-MARGIN])
    return np.pad(strip, [(0, 0), (0, -strip.shape[1] % 32)])


def _shown_through(line: Sample, random: np.random.Generator) -> Sample:
    """Mirrored, blurred and faint. The model must read nothing there, or it would make text up."""
    ghost = cv2.GaussianBlur(line.pixels[:, ::-1].astype(np.float32), (0, 0), random.uniform(0.5, 1.8))
    ghost = 200 + (ghost - ghost.mean()) * random.uniform(0.1, 0.5) + random.normal(0, 0.7, ghost.shape)
    return Sample(np.clip(ghost, 0, 255).astype(np.uint8), line.about | {"text": ""})


def _augmented(line: Sample, width: int, random: np.random.Generator) -> Array:
    hand = _is_hand(line)
    grey = degrade(warp_line(line.pixels, width, random, hand), random)
    if random.random() < 0.06:  # underlining, or ruled paper
        ends = [(int(x), int(random.normal(30, 2))) for x in random.uniform(-0.3 * width, 1.3 * width, 2)]
        cv2.line(grey, ends[0], ends[1], float(random.uniform(grey.min(), grey.mean())), 1, cv2.LINE_AA)
    strip = ink(grey) * np.float32(random.uniform(0.8, 1.15))
    # Hiding a sliver teaches the model to use a letter's neighbours, but never hides a whole letter.
    for _ in range(random.poisson(width / 400) if hand else 0):
        left = random.integers(width)
        strip[:, left : left + random.integers(2, 7)] = 0
    return strip


def _merge_folded(scores: Tensor, lines: list[Sample]) -> Tensor:
    """Where a line's set writes one letter for two, give that letter the probability of both."""
    if not any(line.about["folded"] for line in lines):
        return scores
    first, second = (torch.tensor([ALPHABETS["latin"].index(pair[i]) + 1 for pair in FOLDS]) for i in (0, 1))
    folded = torch.tensor(
        [
            [[a in line.about["folded"] and b not in line.about["text"] for a, b in map(tuple, FOLDS)]]
            for line in lines
        ]
    )
    a, b = scores[..., first], scores[..., second]
    merged = torch.cat([torch.where(folded, torch.logaddexp(a, b), a), b.masked_fill(folded, -1e4)], 2)
    return scores.index_copy(2, torch.cat([first, second]), merged)


def ctc_loss(scores: Tensor, lines: list[Sample], alphabet: str) -> Tensor:
    """The loss per character."""
    texts = [line.about["text"] for line in lines]
    total = functional.ctc_loss(
        _merge_folded(scores, lines).log_softmax(2).transpose(0, 1),
        torch.tensor(
            [alphabet.index(character) + 1 for text in texts for character in text], dtype=torch.long
        ),
        torch.full((len(texts),), scores.shape[1]),
        torch.tensor([len(text) for text in texts]),
        reduction="sum",
        zero_infinity=True,
    )
    return total / max(1, sum(map(len, texts)))
