import pytest
from hypothesis import given
from hypothesis import strategies as st

from collatio.checks import Evidence, LoopWatch, judge
from collatio.page import Flag, Line, Reading

LITANY = "Litany of the saints\n" + "Lord, have mercy upon us.\n" * 24 + "Amen."
REAL_REPEATS = {
    "litany": LITANY,
    "leaders": "".join(
        f"Chapter {name} {'. ' * 30}{len(name)}\n" for name in ["one", "two", "three", "four"] * 2
    ),
    "dittos": "John Smith\tPrivate\tOhio\n" + '"\t"\t"\n' * 40 + "Total",
    "do.": "Cash received of the treasurer\n" + "do. do. do. 1 0 0\n" * 30,
    "ledger": "".join(f"To balance carried forward {n} 0 0\n" for n in range(100, 130)),
}


def witness(text, misread=False, flags=()):
    if misread:
        text = "".join("c" if at % 13 == 5 and c.isalpha() else c for at, c in enumerate(text))
    return Evidence.of(Reading(lines=[Line(text=line) for line in text.split("\n")], flags=list(flags)))


def spans(verdict):
    return [(flag.kind, verdict.text[flag.start : flag.end]) for flag in verdict.flags]


@pytest.mark.parametrize("page", REAL_REPEATS.values(), ids=REAL_REPEATS)
@pytest.mark.parametrize("flags", [[], [Flag(kind="unreliable")]], ids=["read", "only seen"])
def test_real_repetition_is_spared(page, flags):
    evidence = witness(page, misread=True, flags=flags)
    watch = LoopWatch(evidence, str)
    assert not any(watch(page[:end]) for end in range(len(page)))
    verdict = judge(page, evidence)
    assert (verdict.text, verdict.flags) == (page.strip(), [])


def test_litany_that_never_ends_is_a_loop():
    verdict = judge(LITANY[:-5] + "Lord, have mercy upon us.\n" * 90, witness(LITANY))
    assert (verdict.finish, verdict.text.split()) == ("loop", LITANY.split())


@pytest.mark.parametrize(
    "tail", [". " * 900, "".join(f"Item {n}.\n" for n in range(400))], ids=["dots", "counting"]
)
def test_other_loops(example_text, tail):
    verdict = judge(f"{example_text}\n{tail}", witness(example_text))
    assert verdict.finish == "loop" and len(verdict.text) < len(example_text) + 100


@pytest.mark.parametrize(
    ("reply", "kind", "note"),
    [
        ("I'm sorry, but I can't transcribe this image.", "refusal", "declined"),
        ("The image shows a page of an old book about copying.", "refusal", "described"),
        ("This is a scanned page with a heading and ten lines.", "refusal", "described"),
        ("", "omission", "empty"),
    ],
)
def test_reply_that_is_no_transcription_gives_way_to_the_witness(example_text, reply, kind, note):
    verdict = judge(reply, witness(example_text))
    assert (
        spans(verdict) == [(kind, example_text), ("filled", example_text)] and note in verdict.flags[0].note
    )


@pytest.mark.parametrize(
    "page", ["This photograph shows the mill in 1902.\nGift of Ada", "Transcript\nof the trial"]
)
def test_page_that_sounds_like_a_model_is_left_alone(page):
    verdict = judge(page, witness(page))
    assert (verdict.text, verdict.flags) == (page, [])


def test_chat_is_taken_off(example_text):
    reply = f"Sure! Here's the transcription:\n\n---\n{example_text}\n\nLet me know if you need more."
    verdict = judge(reply, witness(example_text))
    assert (verdict.text, verdict.flags, len(verdict.notes)) == (example_text, [], 2)


def test_skipped_lines_are_put_back_in_their_place(example_text):
    lines = example_text.split("\n")
    verdict = judge("\n".join(lines[:2] + lines[7:]), witness(example_text))
    assert verdict.text == example_text
    assert spans(verdict) == [(kind, "\n".join(lines[2:7])) for kind in ("omission", "filled")]


def test_other_order_is_no_omission(example_text):
    assert not judge(" ".join(example_text.split("\n")[::-1]), witness(example_text, misread=True)).flags


def test_words_made_up_for_a_torn_place_are_flagged(example_text):
    lines = example_text.split("\n")
    verdict = judge(example_text, witness("\n".join(lines[:5] + lines[6:])))
    assert (verdict.text, spans(verdict)) == (example_text, [("unsupported", lines[5])])


def test_text_without_ink_is_flagged(example_text):
    assert spans(judge(example_text, Evidence(amount=0))) == [("unsupported", example_text)]


def test_unreliable_witness_fills_nothing(example_text):
    verdict = judge("OF THE", witness(example_text, flags=[Flag(kind="unreliable")]))
    assert (verdict.text, spans(verdict)) == ("OF THE\n[?]", [("omission", "[?]"), ("gap", "[?]")])


PIECES = st.lists(
    st.sampled_from(["a line of words\n", "İß ", "ـ ", "xy" * 200, "\n", "12 ", "[?]", "e\u0301"])
)


@given(PIECES, PIECES, st.sampled_from(["stop", "length", "refused"]))
def test_flags_lie_within_the_text_and_only_a_normal_stop_passes(reply, page, finish):
    verdict = judge("".join(reply), witness("".join(page)), finish)
    assert all(0 <= flag.start <= flag.end <= len(verdict.text) for flag in verdict.flags)
    assert verdict.flags or finish == "stop"


def test_passage_read_twice_is_kept_once(example_text):
    verdict = judge(f"{example_text}\n{example_text[28:]}", witness(example_text))
    assert (verdict.text, verdict.finish) == (example_text, "loop")


def test_reply_that_lost_its_way_is_put_in_the_pages_order(example_text):
    lines = example_text.split("\n")
    assert judge("\n".join(lines[5:9] + lines[:5]), witness(example_text), "length").text == example_text


def test_witness_that_reads_across_columns_changes_nothing(example_text):
    lines = example_text.split("\n")[1:]
    across = "\n".join(f"{left} {right}" for left, right in zip(lines[:5], lines[5:], strict=True))
    verdict = judge("\n".join(lines), witness(across))
    assert (verdict.text, verdict.flags) == ("\n".join(lines), [])


@pytest.mark.parametrize("unit", [" ", "\n", "<tr><td></td></tr>"])
def test_stream_of_bare_markup_is_cut_off(example_text, unit):
    assert LoopWatch(witness(example_text), lambda _: example_text)(example_text + unit * 2000)


def test_heading_left_out_is_pointed_out(example_text):
    heading, body = example_text.split("\n", 1)
    verdict = judge(body, witness(example_text))
    assert (verdict.text, spans(verdict)) == (body, [("unmatched", "")]) and heading in verdict.flags[0].note
