import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from collatio.reader.direction import other_order
from collatio.reader.spelling import BITS, Spelling
from collatio.training.ngrams import count

ALPHABET = " abcehnot"


@pytest.fixture(scope="module")
def spelling(tmp_path_factory):
    path = tmp_path_factory.mktemp("spelling") / "test.npz"
    np.savez(path, **count("the cat on the hat ate the bean " * 20 + "one cab", ALPHABET))
    return Spelling(path, ALPHABET)


def decode(spelling, frames, alphabet=ALPHABET):
    """Each frame gives its characters' chances; the blank is the empty string."""
    chances = np.array([[frame.get(each, 0) for each in ["", *alphabet]] for frame in frames])
    path = spelling.best_path(chances)
    return "".join(alphabet[i - 1] for i in path[np.diff(path, prepend=0) != 0] if i)


def test_spelling_settles_a_doubt_but_never_overrules_the_ink(spelling):
    assert decode(spelling, [{"t": 1}, {"b": 0.6, "h": 0.4}, {"e": 1}]) == "the"
    assert decode(spelling, [{"t": 1}, {"b": 0.996, "h": 0.004}, {"e": 1}]) == "tbe"


def test_capitals_are_spelt_like_small_letters(tmp_path):
    alphabet = ALPHABET + "BEHT"
    np.savez(tmp_path / "cased.npz", **count("the cat on the hat " * 20 + "Ben Eb Hot Ten", alphabet))
    frames = [{"T": 1}, {"B": 0.6, "H": 0.4}, {"E": 1}]
    assert decode(Spelling(tmp_path / "cased.npz", alphabet), frames, alphabet) == "THE"


@given(st.text(ALPHABET, min_size=1))
def test_clear_ink_is_read_as_written(spelling, text):
    assert decode(spelling, [frame for c in text for frame in ({c: 1}, {c: 1}, {"": 1})]) == text


@given(st.text(ALPHABET, max_size=5))
def test_chances_after_any_context_sum_to_one(spelling, context):
    key = int.from_bytes(bytes(ALPHABET.index(character) + 1 for character in context))
    total = sum(math.exp(-spelling.cost(key << BITS | code)) for code in range(1, len(ALPHABET) + 1))
    assert total == pytest.approx(1, abs=0.15)  # costs are stored coarsely


def reordered(text):
    return "".join(text[i] for i in other_order(text))


def test_latin_words_and_numbers_keep_their_direction():
    assert reordered("اب New York ١٩٠٦ ج") == "ج ١٩٠٦ New York با"


@given(st.text("ابَ aB1٢.:/(-"))
def test_reordering_twice_gives_the_text_back(text):
    assert reordered(reordered(text)) == text
