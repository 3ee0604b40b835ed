import io
import subprocess
from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from collatio.page import Line, Reading
from collatio.training.convention import folded_letters, label
from collatio.training.data.aligned import align
from collatio.training.data.gold import cut_repository, drawn_tracks
from collatio.training.data.repositories import Repository, Snapshot, repositories
from collatio.training.data.shards import ShardWriter, read_shards


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        ("Vir  ſanctus\uf1ac", "medieval", "Uir sanctus;"),
        ("l’eſté vient¬", "early-print", "l'eſte\u0301 vient-"),
        ("M^me >ici<", "cursive", "Mme ici"),
        ("de [?] mots", "cursive", None),
        ("λόγος", "print", "\ufffd" * 5),
    ],
)
def test_convention(text, kind, expected):
    assert label(text, kind) == expected


def test_only_early_print_may_fold_letters():
    assert folded_letters("eſt vne iournee", "early-print") == "i"
    assert folded_letters("est une iournee", "early-print") == "suiUI"
    assert folded_letters("est une iournee", "cursive") == ""


def test_alignment_labels_only_the_lines_that_it_is_sure_of():
    readings = [
        "xq 17",
        "My dear sisfer I wrote",
        "to you from Wash-",
        "ington last week and",
        "hope yon are well",
    ]
    gold = "My dear sister I wrote to you from Washington\nlast week and hope you are well"
    assert align(readings, gold) == ["", "My dear sister I wrote", "", "", "hope you are well"]


@given(st.lists(st.from_regex(r"[a-z]{3,8}( [a-z]{3,8}){1,5}", fullmatch=True), max_size=8))
def test_true_lines_align_to_themselves(lines):
    assert align(lines, " ".join(lines)) == lines


def test_list_bars_all_that_the_corpus_bars(corpus):
    ours = {each.name: each for each in repositories()}
    for row in (corpus / "training-latin.tsv").read_text("utf-8").splitlines()[1:]:
        name, commit, *_, exclude = row.split("\t")
        assert ours[name].commit == commit
        assert set(exclude.split()) - {"-"} <= set(ours[name].exclude)
    rows = [row.split("\t") for row in (corpus / "inkbench-split.tsv").read_text("utf-8").splitlines()]
    assert set(ours["nealcaren/InkBench"].pages) == {row[0] for row in rows if row[1] == "train"}


def test_three_documents_are_withheld():
    withheld = [(glob, each) for each in repositories() for glob in each.withhold]
    assert len(withheld) == 3
    assert not any(
        fnmatchcase(f"{document}/1", glob) for glob, each in withheld for document in each.validation
    )


def test_lines_are_cut_from_allowed_files_of_a_git_repository(tmp_path):
    home, image = tmp_path / "some+set", io.BytesIO()
    Image.new("L", (400, 200), 200).save(image, "PNG")
    for document in ("kept", "barred", "withheld"):
        (home / document).mkdir(parents=True)
        (home / document / "1.png").write_bytes(image.getvalue())
        (home / document / "1.xml").write_text(
            '<alto><Page WIDTH="400" HEIGHT="200"><TextBlock><TextLine HPOS="20" VPOS="70" WIDTH="320" '
            f'HEIGHT="40" BASELINE="20 100 340 100"><String CONTENT="{document}"/>'
            "</TextLine></TextBlock></Page></alto>"
        )
    git = ["git", "-C", home, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Add pages"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    repository = Repository(
        name="some/set",
        commit="HEAD",
        licence="",
        kind="print",
        exclude=["barred/*"],
        withhold=["withheld/*"],
    )
    lines, pages = ShardWriter(tmp_path / "lines" / "set"), ShardWriter(tmp_path / "pages" / "set")
    cut_repository(Snapshot(repository, tmp_path), lines, pages)
    assert (lines.finish(), pages.finish()) == (1, 1)
    [line] = read_shards(tmp_path / "lines")
    assert (line.about["text"], line.about["document"]) == ("kept", "some/set/kept")
    assert line.pixels.shape[0] == 52 and (line.pixels == 200).all()


def test_line_whose_outline_crosses_itself_is_kept():
    bow_tie = [(0, 0), (400, 30), (400, 0), (0, 30)]
    line = Line(text="word", polygon=bow_tie, baseline=[(0, 24), (400, 24)])
    [(track, text)] = drawn_tracks(Reading(lines=[line]))
    assert (text, track.size) == ("word", pytest.approx(30))
