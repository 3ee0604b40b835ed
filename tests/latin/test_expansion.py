import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import collatio
from collatio.errors import InputError, UsageError
from collatio.translation.expansion import NOT_LATIN, Expander, marked

GENESIS = "In pͥncipio creauit ds̃ celũ ⁊ t̾ram. t̾ra aũt erat inanis ⁊ ua\ncua, et tenebre erãt suꝑ faciẽ abyssi"
ENGLISH = "Smith & Sons sell velvet per yard; the Señor's café is in the avenue, and it is very well-\nknown."


@pytest.fixture(scope="module")
def base():
    """As a user without the `latin` extra has it."""
    return Expander(dictionary=False)


@pytest.mark.parametrize(
    ("written", "full"),
    [
        ("dñs nr̃ iħs xp̃s ep̃s", "dominus noster Iesus Christus episcopus"),
        ("ꝯfessio ꝓpt̾ oĩa eoꝵ notet᷑", "confessio propter omnia eorum notetur"),
        ("om̄ibus ej⁹ eoꝝ 9fessio atqꝫ dieb; ĩꝑfecte", "omnibus eius eorum confessio atque diebus imperfecte"),
        ("Eccłie sc̃e tp̃e, DÑS", "Ecclesie sancte tempore, DOMINUS"),
        ("vniuerſa quæ p̃cepit p̃cibus", "universa quæ praecepit precibus"),
        ("dixit Iacob; et uenit ab; s; nõ uos;", "dixit Iacob; et venit ab; sed non vos;"),
        ("anno dñi mͦ.ccͦ.xuiiͦ. die xv. hoc mͦ", "anno domini mͦ.ccͦ.xuiiͦ. die xv. hoc modo"),
        ("ille .s. homo", "ille scilicet homo"),
        ("Rōma in Italiā est et fēmina cantat", "Rōma in Italiā est et fēmina cantat"),
        ("cū eo nō erat tēpus", "cum eo non erat tempus"),
        ("hic est fini-\ntus. et iam in\nde uenit", "hic est finitus.\net iam in\nde venit"),
        ("mise\nricordia", "mise\nricordia"),
    ],
)
def test_conventions(base, written, full):
    for form in ("NFC", "NFD"):
        assert unicodedata.normalize("NFC", base(unicodedata.normalize(form, written)).text) == full


def test_spans_say_what_was_supplied_and_joined(base):
    layer = base(GENESIS)
    assert marked(GENESIS, layer).splitlines() == [
        "In p(r)incipio creavit d(eu)s celu(m) (et) t(er)ram. t(er)ra aut(em) erat inanis (et) vacua,",
        "et tenebre era(n)t sup(er) facie(m) abyssi",
    ]
    (joined,) = [span for span in layer.spans if span.note == "joined"]
    assert (GENESIS[joined.start : joined.end], joined.text) == ("ua\ncua", "vacua")


def test_supplied_letters_stand_at_their_sign(base):
    assert marked("ꝑegit", base("ꝑegit", latin=True)).startswith("p(er)egit")


def test_doubts_keep_their_alternatives_and_context_decides(base):
    (span,) = base("ħ", latin=True).spans
    assert {span.text, *span.alternatives} >= {"hec", "hoc"}
    assert base("in ħ mundo et post ħ uerba").text == "in hoc mundo et post hec verba"
    garbled = base("et in xzk̃wq̃t est", latin=True)
    assert garbled.text == "et in xzk̃wq̃t est" and garbled.spans[0].alternatives


@pytest.mark.parametrize(
    "text",
    [
        ENGLISH,
        "Le roy ⁊ la royne sõt venuz en la ville ꝑ le pont",
        "Vnd er ſprach zu jnen",
        "قال الشيخ & ابنه",
    ],
)
def test_other_languages_are_left_alone(base, text):
    layer = base(text)
    assert (layer.text, layer.spans, layer.flags[0].kind) == (text, [], NOT_LATIN)


@given(
    st.lists(st.sampled_from([*"aeunpqbsİßſ9;.- \n\n⁊ꝑꝯꝰłß̃ͥ̾°ب", "dñs", "et ", "-\n"]), max_size=40).map(
        "".join
    )
)
def test_spans_are_ordered_and_no_line_is_lost(base, text):
    layer, at = base(text, latin=True), 0
    for span in layer.spans:
        assert at <= span.start < span.end <= len(text)
        assert all(0 <= start < end <= len(span.text) for start, end in span.supplied)
        at = span.end
    assert layer.text.count("\n") == text.count("\n")


def test_a_users_list_comes_first(tmp_path):
    path = tmp_path / "list.csv"
    rows = "Mine\n\nCount;Expansion;Abbreviation\n1;dicens;dñs\n3;Wigornensis;Wig.\n"
    rows += "9;gratiam;gr̄a\n1;gratia;gr̃a"
    path.write_text(rows, "utf-16")
    assert Expander([path], dictionary=False)("et Dñs ep̃s Wig. in gr̃a").text == (
        "et Dicens episcopus Wigornensis in gratiam"
    )
    path.write_text("only one column\n")
    with pytest.raises(InputError, match=r"list\.csv: needs two columns"):
        Expander([path])


def test_a_workspace_gets_layers_that_go_stale(workspace_of, tmp_path):
    workspace = workspace_of({"a/1": GENESIS, "a/2": ENGLISH, "a/3": None})
    before = workspace.page("a/1").text
    result = collatio.expand(workspace.path, tmp_path / "full")
    assert (result.pages, result.joined, result.not_latin, list(result.failures)) == (1, 1, ["a/2"], ["a/3"])
    page = workspace.page("a/1")
    assert page.text == before and page.correction is None and not workspace.page("a/2").layers
    assert (tmp_path / "full/a/1.txt").read_text("utf-8") == page.layers["expanded"].text + "\n"

    (workspace.path / "a/1.txt").write_text("et nõ est ds̃", "utf-8")
    assert workspace.page("a/1").layers["expanded"].stale
    collatio.expand(workspace.path)
    layer = workspace.page("a/1").layers["expanded"]
    assert (layer.text, layer.stale) == ("et non est deus", False)
    for out in (workspace.path, workspace.path / "a"):
        with pytest.raises(UsageError, match="own texts"):
            collatio.expand(workspace.path, out)


def test_a_users_file_and_a_page_that_waits_are_failures(workspace_of, tmp_path):
    workspace = workspace_of({"a/1": GENESIS, "a/2": GENESIS})
    for suffix in ("json", "txt"):
        (workspace.path / f"a/2.{suffix}").unlink()
    failures = collatio.expand(workspace.path, tmp_path / "texts").failures
    assert "someone's work" in failures["a/1"] and failures["a/2"] == "has not been read yet"
    assert (tmp_path / "texts/a/1.txt").read_text("utf-8") == GENESIS


def test_the_command_prints_a_file_and_never_replaces_it(cli, tmp_path):
    path = tmp_path / "leaf.txt"
    path.write_text("⁊ nõ est dñs\r\n", "utf-8-sig")
    assert cli("expand", path).stdout == "et non est dominus\n"
    assert json.loads(cli("expand", path, "--json").stdout)["abbreviations"] == 3
    refused = cli("expand", path, "-o", tmp_path)
    assert refused.returncode == 2 and "would replace leaf.txt" in refused.stderr


def test_charters_without_the_dictionary(base, shared_latin, measures):
    right, changed = measures["expansion"](shared_latin, "test", base)
    assert right >= 0.75 and changed < 0.01
    listed = Expander([shared_latin / "abbreviations.tsv"], dictionary=False)
    right, changed = measures["expansion"](shared_latin, "test", listed)
    assert right >= 0.92 and changed < 0.01
