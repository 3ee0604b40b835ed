from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from collatio.checks import check
from collatio.checks.modernising import is_modernised
from collatio.page import Flag, Line, Reading, Word, corners
from collatio.reader.forced import LETTERS, Frames


def spans(reading):
    return [(flag.kind, reading.text[flag.start : flag.end]) for flag in reading.flags]


def words(reading):
    return [word for line in reading.lines for word in line.words]


def written(text, confidence=0.99):
    """A witness without frames."""
    lines = [
        Line(
            text=line,
            confidence=confidence,
            words=[Word(text=w, confidence=confidence) for w in line.split()],
        )
        for line in text.split("\n")
    ]
    return Reading(text=text, lines=lines)


@pytest.mark.parametrize("word", ["a", "ab", "aa", "bab"])
def test_the_likelihood_is_the_sum_over_all_paths(word):
    classes = [0, LETTERS.index("a"), LETTERS.index("b")]
    chances = np.zeros((6, len(LETTERS)))
    chances[:, classes] = np.random.default_rng(1).dirichlet([2, 2, 2], 6)
    total = sum(
        chances[range(6), path].prod()
        for path in product(classes, repeat=6)
        if "".join(LETTERS[code] for code, _ in groupby(path) if code) == word
    )
    assert Frames(chances, np.array([0, 6])).costs([word], [(0, 1)]) == pytest.approx(
        -np.log(total), abs=0.01
    )


def test_a_true_text_is_supported_in_any_convention_and_order(witness, example_text):
    lines = example_text.upper().replace("U", "V").replace(",", "").split("\n")
    checked = check(Reading(text="# " + " ".join(lines[5:] + lines[:5]) + " [illegible]"), witness)
    assert not checked.flags and checked.size == witness.size
    assert all(word.check == "supported" and word.box for word in words(checked)[1:-1])
    assert check(Reading(text=example_text), witness).expected_cer < 0.01


def test_each_fault_gets_its_own_kind_of_flag(witness, example_text):
    lines = example_text.replace("reader", "leader").replace(" desk", " book").split("\n")
    lost, invented = lines.pop(5), "Quickly the abbot sold his horses."
    lines[2] += f" {invented}"
    checked = check(Reading(text="\n".join(lines)), witness)
    doubted = [text for kind, text in spans(checked) if kind == "unsupported"]
    assert doubted == ["leader", invented, "book,"]
    (omission,) = (flag for flag in checked.flags if flag.kind == "unmatched")
    assert omission.note.endswith(lost) and omission.start == len("\n".join(lines[:5]))
    assert omission.box[1] <= witness.lines[5].baseline[0][1] <= omission.box[3]
    assert next(word for word in words(checked) if word.text == "leader").variants == {"builtin": "reader"}
    assert 0.05 < checked.expected_cer < 0.3


def test_the_frames_survive_the_record(witness, example_text):
    stored, text = Reading.model_validate_json(witness.model_dump_json()), example_text.replace("e", "c", 3)
    assert check(Reading(text=text), stored) == check(Reading(text=text), witness)
    assert check(Reading(text=text), stored) != check(
        Reading(text=text), stored.model_copy(update={"ink": None})
    )


def test_modernised_spellings_and_expansions_are_not_called_unsupported(example_text):
    old = written(f"{example_text}\nthe publick booke of the dñs ⁊ his ꝑsons")
    checked = check(Reading(text=f"{example_text}\nthe public book of the dominus et his persons"), old)
    assert spans(checked) == [
        ("modernised", "public book"),
        ("modernised", "dominus et"),
        ("modernised", "persons"),
    ]
    assert is_modernised("était", "estoit") and is_modernised("Teil", "Theyl")
    assert not is_modernised("publick", "public") and not is_modernised("leader", "reader")


def test_a_text_that_expands_throughout_gets_one_flag():
    old = written("\n".join(f"in nomine dñi caput {number} ꝑ oĩa secula" for number in range(10, 20)))
    checked = check(Reading(text=old.text.replace("dñi", "domini").replace("ꝑ oĩa", "per omnia")), old)
    assert spans(checked) == [("modernised", "domini")]
    assert sum(word.check == "modernised" for word in words(checked)) == 30


@pytest.mark.parametrize("text", ["Ἐν ἀρχῇ ἦν ὁ λόγος καὶ ὁ λόγος", "My dear friend, your letter came today"])
def test_ink_that_the_witness_cannot_read_is_not_checked(text):
    scrawl = written("Ev apxn nv o 2oyos\nuiu mnni ttl", confidence=0.4)
    scrawl.flags = [Flag(kind="unreliable")]
    checked = check(Reading(text=text), scrawl)
    assert spans(checked) == [("unchecked", text)]
    assert {(word.check, word.confidence) for word in words(checked)} == {("unchecked", None)}


def test_another_script_is_not_checked_though_the_witness_is_sure():
    checked = check(Reading(text="Все счастливые семьи похожи"), written("Bce cyactanbbie cembn noxomn"))
    assert (spans(checked), checked.expected_cer) == ([("unchecked", checked.text)], None)


def test_the_witness_does_not_vouch_for_its_own_words(witness):
    checked = check(Reading(text=witness.text, flags=[Flag(kind="filled", end=len(witness.text))]), witness)
    assert {word.check for word in words(checked)} == {"unchecked"} and checked.expected_cer > 0.05


def test_an_engine_keeps_its_own_outlines(witness, example_text):
    lines = [
        Line(text=line, polygon=corners((0, n, 9, n + 1))) for n, line in enumerate(example_text.split("\n"))
    ]
    checked = check(Reading(text=example_text, lines=lines), witness)
    assert [line.polygon for line in checked.lines] == [line.polygon for line in lines]
    assert all(word.box and word.check for word in words(checked))


def test_a_text_past_the_limit_is_said_to_be_unchecked(witness):
    assert [flag.kind for flag in check(Reading(text="word " * 50_000), witness).flags] == ["unchecked"]


@given(st.text("ab ꝑ̃ß½﷽—\nب7", max_size=30), st.text("ab ꝑ̃—\nب", max_size=30))
def test_any_text_is_checked_against_any_witness_and_left_as_it_is(text, seen):
    checked = check(Reading(text=text), written(seen))
    assert checked.text == text and [word.text for word in words(checked)] == text.split()
    assert all(0 <= flag.start <= flag.end <= len(text) for flag in checked.flags)
    assert checked.expected_cer is None or 0 <= checked.expected_cer <= 1
