"""Whether the built-in reader's confidences mean what they say, on folders of images and their gold."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy import stats

import collatio
from collatio.scoring import count_errors
from collatio.text.profiles import PROFILES, fold_arabic


def fold(text):
    return PROFILES["medieval"].fold(fold_arabic(text)).strip()


def judged_words(page, gold):
    """Each word's confidence, and whether the gold has that word in that place."""
    words = [(text, word) for line in page.lines for word in line.words if (text := fold(word.text))]
    right = np.zeros(len(words))
    for block in Levenshtein.opcodes([text for text, _ in words], fold(gold).split()).as_matching_blocks():
        right[block.a : block.a + block.size] = 1
    return [(word.confidence, is_right) for (_, word), is_right in zip(words, right, strict=True)]


def calibration_error(words):
    confidence, right = np.array(words).T
    return abs(np.bincount((confidence * 9.999).astype(int), right - confidence)).sum() / len(words)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    words, rates = [], []
    print("| Kind | Calibration error | CER | Expected CER |\n|---|--:|--:|--:|")
    for folder in parser.parse_args().folders:
        own, counts = [], []
        with tempfile.TemporaryDirectory() as out:
            for page in collatio.transcribe(folder, out).pages():
                gold = (folder / f"{page.name}.gt.txt").read_text("utf-8")
                own += judged_words(page, gold)
                errors = count_errors(fold(gold), fold(page.text))
                counts.append((errors.cer, page.expected_cer or 0, errors.characters))
        true, expected, lengths = np.array(counts).T
        pooled = " | ".join(f"{np.average(each, weights=lengths):.1%}" for each in (true, expected))
        print(f"| {folder.name} | {calibration_error(own):.1%} | {pooled} |")
        words, rates = words + own, rates + counts
    spearman = stats.spearmanr(*np.array(rates).T[:2]).statistic
    print(f"\nAll {len(words):,} words: calibration error {calibration_error(words):.1%}")
    print(f"All {len(rates)} pages: Spearman's correlation of expected and true CER {spearman:.2f}")


if __name__ == "__main__":
    main()
