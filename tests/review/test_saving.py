from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import collatio
from collatio.page import Flag, Line, Page, Reading, Word, corners
from collatio.pipeline.evaluation.loading import load
from collatio.reviewing.drafts import Row, correction_of, draft_of, tidy
from collatio.reviewing.merging import merge
from collatio.workspace.record import choose, clean, derive, support


def test_an_edit_settles_its_own_doubt_and_no_other(library):
    tab = library.tab()
    assert tab.doubts() == ["principio", "deum"]
    tab.put(0, 1, "pri\u0303cipio").save()
    page = library.workspace.page("leaf")
    assert library.text()[0] == page.lines[0].text == "In prĩcipio erat uerbũ"
    assert page.lines[0].words[1].box == (130, 20, 230, 60)
    assert (page.correction.began_from, page.correction.checked) == ("first", False)
    assert tab.doubts() == ["deum"]
    assert 0 < page.expected_cer < 0.05


def test_a_flag_moves_with_its_words_until_they_are_settled(library):
    flags = [Flag(kind="unsupported", start=8, end=13), Flag(kind="omission", start=13, end=13)]
    library.add("b.jpg", library.reading_of(["one two three", "four"], flags=flags))
    tab = library.tab("b")
    tab.put(0, 0, "eleven").save()
    page = library.workspace.page("b")
    assert [(page.text[flag.start : flag.end], flag.end) for flag in page.flags] == [("three", 16), ("", 16)]
    tab.rows.insert(1, {"text": "the missed line"})
    tab.save()
    assert [flag.kind for flag in library.workspace.page("b").flags] == ["unsupported"]
    tab.put(0, 2, "three").save()
    assert library.workspace.page("b").status == "ok"


def test_a_text_edited_by_hand_keeps_its_places_and_doubts(library):
    (library.out / "leaf.txt").write_bytes(
        "Jn principio erat uerbũ\r\net uerbũ erat apud deum".encode("utf-16")
    )
    tab = library.tab()
    assert [row["polygon"][0] for row in tab.rows] == [[20, 20], [20, 80]]
    assert tab.doubts() == ["principio", "deum"]
    tab.put(1, 4, "dm̃").save(checked=True)
    (library.out / "leaf.txt").write_text("In principio erat uerbũ\net uerbũ erat apud dm̃\n", "utf-8")
    page = library.workspace.page("leaf")
    assert (page.correction.checked, page.lines[1].words[4].box) == (True, (460, 80, 560, 120))


def test_each_engines_reading_is_offered_however_it_divides_words(library):
    library.add(
        "leaf.jpg",
        Reading(engine="second", key="2", text="Inprincipio erat verbum\net verbum erat apud deum"),
    )
    words = library.tab().rows[0]["words"]
    assert words[0]["readings"] == {"first": "In principio", "second": "Inprincipio"}
    assert words[2]["readings"]["first"] == "uerbũ"
    assert words[2]["box"] == [350, 20, 450, 60]


def test_undoing_everything_gives_the_page_back_to_its_engine(library):
    tab = library.tab()
    untouched = tab.page["draft"]["rows"]
    tab.put(0, 0, "Jn").save()
    tab.save(rows=untouched)
    assert library.workspace.page("leaf").correction is None
    assert library.text()[0] == "In principio erat uerbũ"


def test_a_run_that_ends_while_a_tab_is_open_loses_nothing(library):
    tab = library.tab()
    turned = library.reading_of(["another text"], "second", rotation=90).model_copy(
        update={"size": (400, 600)}
    )
    library.add("leaf.jpg", turned)
    tab.put(0, 0, "Jn").save()
    page = library.add("leaf.jpg", turned)
    assert page.text.startswith("Jn principio")
    assert (page.correction.began_from, page.size, page.rotation) == ("first", (600, 400), 0)
    assert [reading.engine for reading in page.readings] == ["first", "second"]


def test_two_tabs_and_an_editor_all_keep_their_edits(library):
    one, two = library.tab(), library.tab()
    one.put(0, 0, "Jn").rows.append({"text": "hoc erat"})
    one.save(checked=True)
    path = library.out / "leaf.txt"
    path.write_text(path.read_text("utf-8").replace("apud", "apd"), "utf-8")
    two.put(0, 3, "uerbum").rows.insert(0, two.rows.pop())
    assert two.save()["displaced"] == []
    assert library.text() == [
        "et deus erat uerbum",
        "hoc erat",
        "Jn principio erat uerbum",
        "et uerbũ erat apd deum",
    ]
    assert two.draft["checked"]


def test_of_two_edits_to_one_word_the_earlier_is_reported_and_kept(library):
    one, two = library.tab(), library.tab()
    one.put(0, 0, "Jn").save()
    assert two.put(0, 0, "IN").save()["displaced"] == ["Jn principio erat uerbũ"]
    kinds = {each.get("kind", "read"): each["id"] for each in library.get("versions", name="leaf").json()}
    assert list(kinds) == ["merged", "edited", "read"]
    earlier = library.get("version", name="leaf", which=kinds["edited"]).json()
    assert earlier["difference"][:2] == [["del", "IN "], ["ins", "Jn "]]
    two.save(**earlier["draft"])
    assert library.text()[0] == "Jn principio erat uerbũ"


def test_many_tabs_at_once(library):
    tabs = [library.tab().put(row, word, f"w{row}{word}") for row in range(3) for word in range(4)]
    with ThreadPoolExecutor(len(tabs)) as pool:
        list(pool.map(lambda tab: tab.save(), tabs))
    assert library.text() == ["w00 w01 w02 w03", "w10 w11 w12 w13 deum", "w20 w21 w22 w23"]


def test_a_save_that_is_sent_twice_adds_its_line_once(library):
    tab = library.tab()
    tab.put(0, 0, "Jn").rows.append({"text": "amen"})
    assert [tab.send().json()["displaced"] for _ in range(2)] == [[], []]
    assert library.text()[2:] == ["et deus erat uerbum", "amen"]


def test_a_failed_page_can_be_typed(library):
    library.add("torn.jpg", Reading(finish="error", error="no luck"))
    tab = library.tab("torn")
    assert tab.page["notices"] == ["This page could not be read: no luck"]
    tab.save(rows=[{"text": "by hand"}])
    assert (library.text("torn"), tab.page["status"]) == (["by hand"], "ok")


def test_only_checked_pages_are_gold(library, tmp_path):
    for name in "bc":
        library.add(f"{name}.jpg", library.reading_of(["alpha beta"]))
    library.tab("b").put(0, 1, "bela").save(checked=True)
    library.tab("c").put(0, 1, "bela").save()
    (tmp_path / "first").mkdir()
    for name in ("leaf", "b", "c"):
        (tmp_path / "first" / f"{name}.txt").write_text("alpha beta")
    scores = collatio.score(library.out, tmp_path / "first")
    assert [(page.id, page.cer) for page in scores.systems[0].pages] == [("b", 0.1)]
    assert scores.warnings[0].endswith("not gold: c")
    assert load(library.out, uncorrected=True).pages["b"].reading.text == "alpha beta"


def test_training_takes_no_page_that_is_half_corrected(library, tmp_path):
    pytest.importorskip("torch")
    library.tab().put(0, 0, "Jn").save()
    with pytest.raises(collatio.CollatioError, match=r"leaf: .* not marked as checked"):
        collatio.train(library.out, tmp_path / "model")


@given(st.text("ab \t\n\u0303ق\u2028", max_size=30), st.booleans())
def test_rows_spell_any_text(text, witnessed):
    page = Page(name="a", status="ok")
    choose(page, Reading(engine="model", key="1", text=clean(text).rstrip()))
    if witnessed:
        support(
            page, Reading(key="2", text="ab ba", lines=[Line(text="ab ba", polygon=corners((0, 0, 50, 9)))])
        )
    derive(page)
    draft = tidy(draft_of(page))
    assert correction_of(draft).text == page.text.lstrip("\n")
    assert all([word.text for word in row.words] == row.text.split() for row in draft.rows)


STEPS = st.lists(st.tuples(st.sampled_from(["type", "add", "delete", "move"]), st.integers(0, 9)), max_size=5)


@given(STEPS, STEPS, st.booleans())
def test_no_merge_loses_a_typed_word(my_steps, their_steps, placed):
    def row(text, polygon=()):
        return Row(text=text, words=[Word(text=word) for word in text.split()], polygon=polygon)

    base = [row(f"{n * 3} {n * 4} {n * 5}", corners((0, ord(n), 9, 200)) * placed) for n in "abcde"]

    def edited(steps, mark):
        rows = list(base)
        for number, (step, at) in enumerate(steps):
            old = rows.pop(at % len(rows))
            words = old.text.split()
            words[at % len(words)] = f"{mark}{number}"
            new = {"type": [row(" ".join(words), old.polygon)], "add": [old, row(f"{mark}{number}")]}
            place = 0 if step == "move" else at % (len(rows) + 1)
            rows[place:place] = new.get(step, [old] * (step == "move" or not rows))
        return rows

    mine, theirs = edited(my_steps, "M"), edited(their_steps, "T")
    rows, displaced = merge(base, mine, theirs)
    kept = " ".join([*(row.text for row in rows), *displaced]).split()
    assert all(word in kept for row in mine + theirs for word in row.text.split() if word[0] in "MT")
    assert merge(base, mine, base) == (mine, [])
    assert merge(base, base, theirs) == (theirs, [])
