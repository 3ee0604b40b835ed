"""`python -m collatio.translation.expansion.counting GIT_DIR`: count the shipped word frequencies again.

GIT_DIR is the git directory of https://github.com/cltk/lat_text_latin_library (Public Domain Mark).
"""

import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from collatio.translation.expansion import frequencies
from collatio.translation.expansion.spelling import fold, key, with_u_and_v

COMMIT = "76229acaf02efd1964ac32009408a90b6f279758"
# The beginnings of paths: what the Middle Ages wrote and copied most. No author of a test page is among them.
_WORKS = """abelard aelredus alanus albert alcuin alfonsi ambrose annales anselm aquinas asserius augustine
    bede benedict bernard bible blesensis boethius bonaventura caesar capellanus cassiodorus dante debury ein
    erasmus falcandus falcone gesta gioacchino greg histbrit horace hugo innocent isidore jerome johannes
    justinian/institutes kempis leo liberpontificalis magnacarta malaterra more oresmius ottofreising
    pauldeacon petrarch poggio raoul regula richerus sall sen/ sigebert vergil vitacaroli voragine william
    wmconches"""
_LEAST_WORD, _LEAST_PAIR = 2, frequencies.LEAST_PAIR
_CLAUSE = re.compile(r"[^.;:?!]+")
_WORD = re.compile(r"[^\W\d_]+")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")  # a capital within a sentence
_ENGLISH = re.compile(r"\b(the|and|of)\b", re.IGNORECASE)  # the site's own headings and notes


def _texts(git_dir: str) -> Iterator[str]:
    def git(*arguments: str) -> str:
        command = ["git", f"--git-dir={git_dir}", *arguments]
        return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")

    for path in git("ls-tree", "-r", "--name-only", COMMIT).splitlines():
        if path.startswith(tuple(_WORKS.split())):
            lines = git("cat-file", "blob", f"{COMMIT}:{path}").splitlines()
            text = " ".join(line for line in lines if not _ENGLISH.search(line))
            # A word with a full stop after a few letters is mostly an editor's abbreviation.
            yield re.sub(r"\b(?!est|sit|me|te|se|eo|ea|ei|nos|vos)\w{1,3}\.", ".", text)


def count(git_dir: str) -> None:
    words: Counter[str] = Counter()
    capitals: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text in _texts(git_dir):
        capitals.update(key(" ".join(_NAME.findall(text))).split())
        text = text.lower().replace("æ", "ae").replace("œ", "oe").replace("ë", "e").replace("j", "i")
        written = Counter(word for word in _WORD.findall(text) if word.isascii())
        keys = dict(zip(written, key(" ".join(written)).split(), strict=True))
        has_v = text.count("v") > len(text) / 300
        for word, times in written.items():
            words[keys[word]] += times
            if has_v:
                spellings[keys[word]][word] += times
            else:  # counts only where no edition with v has the word
                spellings[keys[word]].setdefault(with_u_and_v(word, None), 0)
        for clause in _CLAUSE.findall(text):
            pairs.update(pairwise(keys.get(word, "") for word in _WORD.findall(clause)))

    usual = {word: spellings[word].most_common(1)[0][0] for word in words if words[word] >= _LEAST_WORD}
    kept = sorted((word for word in usual if key(fold(usual[word])) == word), key=usual.__getitem__)
    number = {word: at for at, word in enumerate(kept)}
    paired = sorted(
        (number[first] * len(kept) + number[second], times)
        for (first, second), times in pairs.items()
        if times >= _LEAST_PAIR and first in number and second in number
    )
    np.savez_compressed(
        frequencies.FILE,
        format=1,
        words=np.frombuffer("\n".join(usual[word] for word in kept).encode(), np.uint8),
        counts=np.array([words[word] for word in kept], np.uint32),
        names=np.array([capitals[word] > words[word] / 2 for word in kept]),
        pair_steps=np.diff([pair for pair, _ in paired], prepend=0),
        pair_counts=np.array([times for _, times in paired], np.uint32),
        letters=_letter_costs(kept),
    )
    print(f"{words.total():,} words read; {len(kept):,} forms and {len(paired):,} pairs kept")


def _letter_costs(words: list[str]) -> np.ndarray:
    """The surprise at each letter after any three, in tenths of a nat."""
    size = frequencies.LETTERS
    counts = np.bincount([at for word in words for at in frequencies.runs(word)], minlength=size**4)
    counts = counts.reshape((size,) * 4)
    chance = np.full(size, 1 / size)
    for dropped in (3, 2, 1, 0):
        seen = counts.sum(axis=tuple(range(dropped)))
        chance = (seen + 4 * chance) / (seen.sum(axis=-1, keepdims=True) + 4)
    return np.minimum(-10 * np.log(chance), 120).round().astype(np.uint8).ravel()


if __name__ == "__main__":
    count(sys.argv[1])
