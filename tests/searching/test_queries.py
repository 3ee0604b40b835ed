import json
import sqlite3

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from collatio import CollatioError, search
from collatio.page import Correction, Flag, Layer, Line, Span, Word, corners
from collatio.searching import vocabulary
from collatio.workspace.record import text_hash


def found(workspace, query, **options):
    return [hit.page for hit in search(workspace.path, query, **options).hits]


@pytest.mark.parametrize(
    ("written", "query"),
    [
        ("ſolliciti", "Solliciti"),
        ("uniuersis", "VNIVERSIS"),
        ("Iohannes", "johannes"),
        ("Cæsar", "caesar"),
        ("général", "general"),
        ("Straße", "strasse"),
        ("Bruͤder", "Brüder"),
        ("govern-\nment", "government"),
        ("govern¬\nment", "govern*"),
        ("well-\nknown", "well-known"),
        ("well-\nknown", "known"),
        ("ꝑpetuũ", "perpetuum"),
        ("om̃ibusq;", "omnibusque"),
        ("fr̃ib;", "fratribus"),
        ("qͥcqͥd", "quicquid"),
        ("anno dñi ⁊ grã", '"anno domini et gratia"'),
        ("dñs", "dñs"),
        ("nõ", "non"),
        ("señor", "senor"),
        ("الْكِتَـــابُ", "الكتاب"),
        ("أحمد إلى مدينة", '"احمد الي مدينه"'),
        ("کتاب فی", "كتاب في"),
        ("govern\xad\xa0\n\nment", "government"),
        ("大明永樂元年", "永樂"),
        ("١٩٠٦", "1906"),
    ],
)
def test_spelling_does_not_matter(workspace, put, written, query):
    put("page", f"before {written} after")
    put("other", "nothing of the kind")
    (hit,) = search(workspace.path, query, fuzzy=False).hits
    match = hit.matches[0]
    assert match.text in written
    assert workspace.page("page").text[match.start : match.end] == match.text


def test_phrases_prefixes_and_words(workspace, put):
    put("apart", "verbum erat in hoc principio")
    put("together", "et caetera et cetera, in\nprincipio erat verbum")
    assert found(workspace, '"in principio"') == ["together"]
    assert found(workspace, "in principio") == ["together", "apart"]
    assert found(workspace, "“in prin*” verb*") == ["together"]
    assert found(workspace, "principio absent") == found(workspace, "princ") == []


def test_a_worse_page_is_allowed_more_errors(workspace, put):
    put("poor", "to Wazhinjtou we went", expected_cer=0.2)
    put("good", "to Wazhinjtou we went", expected_cer=0.01)
    put("slip", "to Washinglon we went", expected_cer=0.01)
    put("exact", "to Washington we went", expected_cer=0.01)
    assert found(workspace, "Washington") == ["exact", "slip", "poor"]
    assert found(workspace, '"Washington wc went"', limit=1, offset=2) == ["poor"]
    assert found(workspace, "Washington", fuzzy=False) == ["exact"]


def test_broken_words_and_clitics_are_near_matches_but_other_numbers_are_not(workspace, put):
    put("page", "episco\npus والكتاب 18620")
    assert [hit.exact for hit in search(workspace.path, "episcopus كتاب").hits] == [False]
    assert found(workspace, "18630") == []


def test_the_expansion_is_searched_until_it_is_stale(workspace, put):
    put("page", "ego B. archieps")
    spans = [Span(start=7, end=15, text="archiepiscopus")]
    layer = Layer(text="", made_from=text_hash("ego B. archieps"), spans=spans)
    workspace.update("page", lambda page: setattr(page, "layers", {"expanded": layer}))
    (hit,) = search(workspace.path, '"b archiepiscopus"', fuzzy=False).hits
    assert hit.matches[0].text == "B. archieps"
    (workspace.path / "page.txt").write_text("ego B. miles est")
    assert found(workspace, "archiepiscopus") == []


def test_a_hit_has_its_context_and_place(workspace, put):
    words = [Word(text="two", box=(0, 20, 30, 30)), Word(text="words", box=(40, 20, 90, 30))]
    lines = [Line(text="one"), Line(text="two words", words=words, polygon=corners((0, 20, 90, 30)))]
    put("page", "one\n\ntwo words", lines=lines)
    (hit,) = search(workspace.path, "words").hits
    assert (hit.text, hit.matches[0].line, hit.matches[0].boxes) == ("one two words", 2, [(40, 20, 90, 30)])


def test_the_answer_counts_pages_where_a_miss_means_nothing(workspace, put, cli):
    put("good", "fine text", expected_cer=0.02)
    put("poor", "f1ne", expected_cer=0.4)
    put("cut", "fi", flags=[Flag(kind="truncated")])
    put("failed", "", finish="error", error="corrupt")
    put("waiting")
    put("checked", "f1ne", expected_cer=0.4)
    workspace.update("checked", lambda page: setattr(page, "correction", Correction(text="x", checked=True)))
    answer = json.loads(cli("search", workspace.path, "fine", "--json").stdout)
    assert [(hit["page"], hit["text"]) for hit in answer["hits"]] == [("good", "fine text")]
    assert (answer["unreadable_pages"], answer["waiting_pages"]) == (3, 1)


def test_a_search_can_keep_to_a_document(workspace, put):
    put("a", "word", title="Letters")
    put("b", "word", title="État civil")
    assert found(workspace, "word", document="état CIVIL") == ["b"]
    with pytest.raises(CollatioError, match="No document"):
        found(workspace, "word", document="Ledger")


def test_operators_are_words(workspace, put):
    put("page", "near and not or terms")
    put("other", "near")
    for query in (
        "NEAR(and not)",
        "near NOT and",
        "near OR or",
        "terms:near",
        "-and ^near",
        "'; near and --",
    ):
        assert "other" not in found(workspace, query)
    assert found(workspace, "near NOT and") == ["page"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.sampled_from("\"*^-+:(){}\\'%;¦&\0\n\udc80 aé٣") | st.characters(), max_size=20))
@example("a\udc80")
@example("word")
def test_any_query_is_text_and_finds_itself(workspace, put, query):
    text = query.encode(errors="replace").decode().replace("\0", " ").replace("\r", " ").strip("\n\ufeff")
    put("page", "")
    (workspace.path / "page.txt").write_text(text, "utf-8")
    answer = search(workspace.path, query)
    assert json.loads(answer.model_dump_json())["total"] == len(answer.hits)
    if text.isalnum() and text.isascii():
        assert answer.hits


def test_what_cannot_be_searched_is_refused(workspace, put, tmp_path):
    put("page", "word")
    with pytest.raises(CollatioError, match="limit of 32 words"):
        search(workspace.path, "word " * 33)
    with pytest.raises(CollatioError, match="not a Collatio workspace"):
        search(tmp_path / "elsewhere", "word")


@given(st.lists(st.lists(st.text("abcé1Aب", min_size=1, max_size=8), max_size=30), max_size=5), st.data())
def test_the_vocabulary_misses_no_near_term(batches, data):
    db = sqlite3.connect(":memory:")
    db.executescript(vocabulary.SCHEMA)
    for batch in batches:
        vocabulary.add(db, batch)
    sought, edits = data.draw(st.text("abcé1", min_size=4, max_size=8)), data.draw(st.integers(0, 3))
    expected = {term for batch in batches for term in batch if Levenshtein.distance(term, sought) <= edits}
    assert vocabulary.near(db, sought, edits) == expected
    db.close()
