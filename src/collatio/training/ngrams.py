"""Counting the character n-grams that `reader.spelling` reads."""

from pathlib import Path

import numpy as np

from collatio.reader.scripts import ARABIC_SIGN, UNKNOWN_SIGN, Script
from collatio.reader.spelling import BITS, ORDER, UNIT, as_counted
from collatio.reader.strip import Array
from collatio.training.convention import ALPHABETS, ARABIC_VOWELS
from collatio.training.data.shards import languages, split

_QUOTED = 12  # one line in so many
_DISCOUNT = 0.85
_LEAST_COUNTS = (1, 1, 1, 2, 2, 3)  # by length; rarer n-grams are left to the shorter ones


def write_spelling(data: Path, script: Script, folder: Path) -> None:
    """From the training lines' own texts, so it knows old spellings and abbreviations as they are written.

    A language's own model has that language's prose too, and some of the other lines, for quotations.
    """
    alphabet = ARABIC_VOWELS.sub("", ALPHABETS[script.name]).removesuffix(ARABIC_SIGN + UNKNOWN_SIGN)
    lines = [line for line in split(data / script.name)[0] if UNKNOWN_SIGN not in line.about["text"]]
    texts = [ARABIC_VOWELS.sub("", line.about["text"]) for line in lines]
    spoken = languages(lines)
    for language in (None, *script.languages):
        own = [text for at, text in enumerate(texts) if language in (None, spoken[at]) or at % _QUOTED == 0]
        own += [path.read_text("utf-8") for path in sorted(data.glob(f"prose/{language}-*.txt"))]
        table = count(as_counted(" ".join(own)), alphabet)
        np.savez_compressed(folder / script.spelling(language), **table)  # type: ignore[arg-type]


def count(text: str, alphabet: str) -> dict[str, Array]:
    """Interpolated Kneser-Ney, stored in back-off form."""
    table = {ord(character): code for code, character in enumerate(alphabet, 1)}
    codes = np.frombuffer(text.translate(table).encode("latin-1"), np.uint8).astype(np.int64)
    grams = codes[: 1 - ORDER]
    for offset in range(1, ORDER):
        grams = grams << BITS | codes[offset : len(codes) - ORDER + 1 + offset]

    def suffix(keys: Array, length: int) -> Array:
        return keys & (1 << BITS * length) - 1

    levels = [np.unique(grams, return_counts=True)]
    for length in range(ORDER - 1, 0, -1):  # a shorter n-gram counts by the contexts that it continues
        levels.insert(0, np.unique(suffix(levels[0][0], length), return_counts=True))

    keys, counts = levels[0]
    chances = counts / counts.sum()
    parts = [(keys, chances, np.ones(len(keys)))]
    for length in range(2, ORDER + 1):
        shorter_keys, shorter_chances = keys, chances
        keys, counts = levels[length - 1]
        frequent = np.unique(suffix(grams, length), return_counts=True)[1] >= _LEAST_COUNTS[length - 1]
        contexts, owner = np.unique(keys >> BITS, return_inverse=True)
        own = frequent * (counts - _DISCOUNT) / np.bincount(owner, counts)[owner]
        spare = 1 - np.bincount(owner, own)
        chances = (
            own + spare[owner] * shorter_chances[np.searchsorted(shorter_keys, suffix(keys, length - 1))]
        )
        _, stored, used = np.intersect1d(parts[-1][0], contexts, return_indices=True)
        parts[-1][2][stored] = spare[used]
        parts.append((keys[frequent], chances[frequent], np.ones(frequent.sum())))

    keys, chances, spares = (np.concatenate(column) for column in zip(*parts, strict=True))
    costs, backoffs = (np.rint(-np.log(x) / UNIT).clip(0, 255).astype(np.uint8) for x in (chances, spares))
    return {"keys": keys, "costs": costs, "backoffs": backoffs, "alphabet": np.array(list(table))}
