import random

from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from collatio.text.alignment import align, distance, locate, split_like

texts = st.text("abc é𝔞", max_size=90)


@given(texts, texts, st.integers(0, 500))
def test_blocks_cover_both_texts_at_the_least_cost(gold, reading, guess):
    blocks = align(gold, reading)
    assert "".join(gold[block.gold] for block in blocks) == gold
    assert "".join(reading[block.reading] for block in blocks) == reading
    assert all(block.same == (gold[block.gold] == reading[block.reading]) for block in blocks)
    cost = sum(distance(gold[block.gold], reading[block.reading]) for block in blocks)
    assert cost == distance(gold, reading, guess) == Levenshtein.distance(gold, reading)


@given(st.integers(), st.integers(20, 600), st.integers(0, 900))
def test_a_damaged_passage_is_located_at_least_as_well_as_it_was_planted(seed, length, before):
    generator = random.Random(seed)

    def letters(count):
        return "".join(generator.choices("abcdefghijklmnopqrst ", k=count))

    passage = letters(length)
    damaged = "".join(c if generator.random() > 0.1 else letters(generator.randrange(3)) for c in passage)
    text = letters(before) + damaged + letters(300)
    edits, start, end = locate(passage, text)
    assert edits == distance(passage, text[start:end]) <= distance(passage, damaged)


def test_a_whole_document_is_cut_where_its_pages_meet():
    pages = ["one two three", "", "four five", "six seven"]
    assert split_like(pages, "one tow three\nfour five six") == ["one tow three", "", "four five", "six"]
    assert split_like(pages, "") == ["", "", "", ""]


@given(st.lists(texts, min_size=1, max_size=4), texts)
def test_cutting_loses_no_word(pages, text):
    parts = split_like(pages, text)
    assert len(parts) == len(pages)
    assert " ".join(parts).split() == text.split()
