from hypothesis import given
from hypothesis import strategies as st

from collatio.checks import collate
from collatio.engines import Named, Options, make_engine
from collatio.engines.alone import Alone
from collatio.engines.collated import Collated
from collatio.page import Flag, Reading
from collatio.text.letters import bare


def word_of(reading, text):
    return next(word for line in reading.lines for word in line.words if word.text == text)


def test_the_ink_decides_between_two_readings(witness, example_text):
    lines = example_text.replace("reader", "leader").split("\n")
    one = Reading(
        engine="one", text="\n".join([*lines[:4], *lines[5:7], "Printed by Zachary Quill.", *lines[7:]])
    )
    spoilt = example_text.replace("o", "a").replace("\n", " ")
    two = Reading(engine="two", text=spoilt.replace(lines[4].replace("o", "a"), lines[4]))
    merged = collate([two, one], witness)
    assert merged.text == example_text and not merged.flags
    reader, copies = word_of(merged, "reader"), word_of(merged, "copies")
    assert (reader.source, reader.variants, reader.check) == ("two", {"one": "leader"}, "supported")
    assert (copies.source, copies.variants) == ("one", {"two": "capies"}) and copies.box


def test_where_the_ink_is_unread_the_majority_decides():
    texts = ["ἐν ἀρχῇ ἦν ὁ νόμος καὶ θεὸς", "ἐν ἀρχῇ ἦν ὁ λόγος καὶ θεὸς", "ἐν ἀργῇ ἦν ὁ λόγος καὶ θεὸς"]
    merged = collate([Reading(engine=str(n), text=text) for n, text in enumerate(texts)], Reading())
    assert merged.text == texts[1] and word_of(merged, "λόγος").check == "unchecked"


def test_the_guards_flags_move_with_their_words(witness, example_text):
    text = example_text.replace("copies", "copyists", 1)
    flag = Flag(kind="malformed", start=text.index("desk"), end=text.index("desk") + 4)
    other = Reading(engine="b", text=example_text[:150])
    merged = collate([Reading(engine="a", text=text, flags=[flag]), other, witness], witness)
    assert merged.text == example_text
    assert [merged.text[flag.start : flag.end] for flag in merged.flags] == ["desk"]


def test_a_member_that_fails_is_flagged_and_tried_again(tmp_path, scan, example_text):
    def engine():
        names = ["builtin", f"files:{tmp_path}"]
        return Collated([Named(name, make_engine(name, Options())) for name in names], Options())

    (tmp_path / "other.txt").write_text("another page")
    partial, desk = engine().read(scan), Alone()
    assert partial.text and [flag.kind for flag in partial.flags] == ["incomplete"]
    (tmp_path / "page.txt").write_text(example_text)
    whole = engine().renewed(partial, scan, desk)
    assert (whole.text, whole.flags) == (example_text, []) and engine().renewed(whole, scan, desk) is whole


TEXTS = st.lists(
    st.sampled_from(["the ", "reader\n", "co-\n", "pies ", "copies ", "— ", "of ", "x\n\n"]), max_size=20
)


@given(st.lists(TEXTS.map("".join), min_size=1, max_size=3))
def test_every_word_is_its_sources(witness, texts):
    merged = collate([Reading(engine=str(n), text=text) for n, text in enumerate(texts)], witness)
    for word in (word for line in merged.lines for word in line.words if bare(word.text)):
        assert word.text in texts[int(word.source)].split()
    assert collate([Reading(text=texts[0])], witness).text == texts[0].strip(" ").rstrip()
