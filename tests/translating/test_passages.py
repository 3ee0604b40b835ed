from hypothesis import given
from hypothesis import strategies as st

from collatio.page import Page
from collatio.translation.passages import passages

WORDS = st.sampled_from(
    [*["et", "Rex", ".", ".iii.", ",", "?", "¶", "قال", "。"], " ", " ", "\n", "\n\n", "x" * 700, "ab " * 90]
)


def pages(*texts):
    return [Page(name=str(at), status="ok", text=text, order=at) for at, text in enumerate(texts, 1)]


def cut(unit, *texts):
    return [passage.text for passage in passages(pages(*texts), unit)]


@given(
    st.lists(st.lists(WORDS, max_size=30).map("".join), max_size=4),
    st.sampled_from(["passage", "sentence", "line"]),
)
def test_every_letter_is_in_one_passage_of_bounded_length(texts, unit):
    found = list(passages(pages(*texts), unit))
    assert "".join("".join(passage.text.split()) for passage in found) == "".join("".join(texts).split())
    for passage in found:
        assert 0 < len(passage.text) < 1410 and len(passage.before) <= 300 >= len(passage.after)
        assert all(piece.text == piece.text.strip() != "" for piece in passage.pieces)


def test_sentences_run_over_lines_pauses_numerals_and_pages():
    first, second = "Dedi .iii. Solidos. et pratum\nW. Comiti. Testes sunt", "Hugo et Robertus. Valete."
    assert cut("sentence", first, "", second) == [
        "Dedi .iii. Solidos.\u0020et pratum\nW. Comiti.",
        "Testes sunt\nHugo et Robertus.",
        "Valete.",
    ]
    assert cut("sentence", "قال الشيخ. هل جاء؟ نعم") == ["قال الشيخ.", "هل جاء؟", "نعم"]
    assert cut("passage", "Unus. Duo.\n\nTres.") == ["Unus. Duo.", "Tres."]
    assert cut("line", "a b\nc", "d") == ["a b", "c", "d"]


def test_nothing_runs_on_past_a_signature_or_a_missing_page():
    assert len(cut("passage", "I remain your obedient servant\nJohn", "Dear Sir, I write.")) == 2
    apart = pages("dedi terram et", "lost", "pratum")[::2]
    assert [(p.text, p.before, p.after) for p in passages(apart, "passage")] == [
        ("dedi terram et", "", ""),
        ("pratum", "", ""),
    ]
