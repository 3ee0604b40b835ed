import random
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from collatio.page import Line, corners
from collatio.text.letters import bare
from collatio.text.pairing import pair
from collatio.text.placing import place


def ruled(text):
    """Ten pixels to a character, and twenty to a line."""
    return [
        Line(text=line, polygon=corners((0, 20 * row, 10 * len(line), 20 * row + 18)), region=row // 4)
        for row, line in enumerate(text.split("\n"))
    ]


def rows(lines):
    return [word.box and word.box[1] // 20 for line in lines for word in line.words]


def test_conventions_leave_the_same_letters():
    assert bare("“Vniuerſæ,") == bare("universae") == "uniuersae"
    assert bare("أَلْكِتَـابُ") == bare("الكتاب") and bare("١٢") == "12" and bare("—") == ""


def test_lines_are_found_in_any_order_through_misreadings(example_text):
    chance, lines = random.Random(1), example_text.split("\n")
    misread = "".join("x" if c.isalpha() and chance.random() < 0.12 else c for c in example_text)
    order = chance.sample(range(len(lines)), len(lines))
    placed = place("\n\n".join(lines[row] for row in order), ruled(misread))
    assert [line.text for line in placed] == [lines[row] for row in order]
    assert [line.polygon[0][1] // 20 for line in placed] == order


def test_a_paragraph_with_joined_hyphens_and_markdown():
    lines = ruled("The harbour was con-\nsidered unsafe in winter,\nand few ships came.")
    (line,) = place("# The **harbour** was considered unsafe in winter, and few ships came.", lines)
    assert rows([line]) == [None, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2]
    assert line.words[2].box == (40, 0, 110, 18) and line.polygon == corners((0, 0, 250, 58))


def test_what_is_not_on_the_page_has_no_place(example_text):
    lines = example_text.split("\n")
    placed = place(
        "\n".join([*lines[:3], "Quickly zebras vex jumpy wizards", *lines[3:]]), ruled(example_text)
    )
    assert rows(placed[3:4]) == [None] * 5 and not placed[3].polygon
    assert None not in rows(placed[:3] + placed[4:])


def test_rows_that_are_all_alike_keep_their_order():
    text = "\n".join(["ora pro nobis"] * 40)
    assert rows(place(text, ruled(text))) == [row for row in range(40) for _ in range(3)]


WORDS = st.lists(st.sampled_from(["a", "in", "the", "then", "there", "other", "anthem", "7"]), max_size=60)


@given(WORDS, WORDS)
def test_spans_lie_on_letters_and_never_overlap(words, others):
    other = " ".join(others)
    spans = sorted(filter(None, pair(words, other)))
    assert all(other[start:end] == other[start:end].strip() != "" for start, end in spans)
    assert all(before[1] <= after[0] for before, after in pairwise(spans))
    assert [other[slice(*span)] for span in pair(others, other)] == others


@given(st.text("ab —\n\t\x0c\x1f\u2028", max_size=40), st.text("ab \n", max_size=40))
def test_every_word_of_any_text_is_kept(text, other):
    assert [word.text for line in place(text, ruled(other)) for word in line.words] == text.split()
