import json

import openpyxl
import pytest

import collatio
from collatio.errors import UsageError


def rates(scores):
    return {page.id: page.cer for page in scores.systems[0].pages}


def test_json_contract(cli, folder):
    gold = folder("gold", {"a.gt.txt": "One two.", "b.gt.txt": "three"})
    texts = folder("engine", {"a.md": "# one two", "extra.txt": "x"})
    done = cli("score", gold, texts, "--json")
    scores = json.loads(done.stdout)
    system = scores["systems"][0]
    assert (done.returncode, scores["profile"], system["name"]) == (0, "strict", "engine")
    assert [(page["id"], page["cer"], page["wer"]) for page in system["pages"]] == [
        ("a", 0.25, 1),
        ("b", 1, 1),
    ]
    assert (system["pooled"]["cer"], system["profiles"]["semantic"]["pooled"]["cer"]) == (7 / 13, 5 / 12)
    assert (system["missing"], system["unpaired"]) == (["b"], ["extra"])
    assert "extra" in done.stderr


def test_unreadable_files_are_named_and_the_rest_is_scored(cli, folder):
    gold = folder("gold", {"a.txt": "abcd", "b.txt": "efgh", "c.xml": "<alto"})
    done = cli("score", gold, folder("engine", {"a.txt": "abcd", "b.xml": "<PcGts"}))
    assert done.returncode == 1
    assert "c.xml: not well-formed" in done.stderr
    assert "b.xml: not well-formed" in done.stderr
    assert "are not scored: c" in done.stderr
    assert "Profile strict" in done.stdout
    assert "50.0%" in done.stdout


def test_an_output_never_replaces_an_input(cli, folder):
    gold = folder("gold", {"a.csv": "x,y\n1,2"}) / "a.csv"
    done = cli("score", gold, gold, "--csv", gold)
    assert (done.returncode, gold.read_text()) == (2, "x,y\n1,2")


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ({"z.txt": "x"}, {}, "Gold: a. Readings: z"),
        ({"a.txt": "x"}, {"measure": "bleu"}, "choose from errors"),
        ({"a.txt": "x"}, {"by": "hand"}, "needs --metadata"),
        ({"a.txt": "x"}, {"equate": "uv"}, "FROM=TO"),
        ({"a.txt": "x"}, {"corrected": "nowhere"}, "nowhere: no such file"),
    ],
)
def test_requests_that_cannot_start(folder, texts, options, message):
    with pytest.raises(UsageError, match=message):
        collatio.score(folder("gold", {"a.txt": "x"}), folder("engine", texts), **options)


def test_names_pair_across_case_and_leading_folders_but_are_never_guessed(folder):
    gold = folder("gold", dict.fromkeys(["box/A.txt", "one/1.txt", "two/1.txt", "one/2.txt"], "x"))
    scores = collatio.score(gold, folder("engine", dict.fromkeys(["a.txt", "1.txt", "two/2.txt"], "x")))
    assert rates(scores) == {"box/A": 0, "one/1": 1, "one/2": 1, "two/1": 1}
    assert scores.systems[0].unpaired == ["1", "two/2"]


def test_a_document_may_be_whole_on_one_side_and_in_pages_on_the_other(folder):
    paged = folder("paged", {"a-p0001.txt": "one two", "a-p0002.txt": "four"})
    whole = folder("whole", {"a/a.md": "one two\n\nfoul"})
    assert rates(collatio.score(paged, whole)) == {"a-p0001": 0, "a-p0002": 0.25}
    assert rates(collatio.score(whole, paged)) == {"a": 1 / 12}


def test_two_files_pair_whatever_their_names(folder):
    both = folder("both", {"truth.txt": "abcd\fefgh", "ocr.txt": "abcx\fefgh"})
    assert rates(collatio.score(both / "truth.txt", both / "ocr.txt")) == {
        "truth-p0001": 0.25,
        "truth-p0002": 0,
    }


def test_gold_beside_its_readings_never_stands_in_for_one(folder):
    both = folder(
        "both",
        {"a.gt.txt": "abcd", "a.txt": "abcx", "b.gt.txt": "e", "c.txt": "f", "d.gt.txt": "g", "d.md": "h"},
    )
    assert rates(collatio.score(both, both)) == {"a": 0.25, "b": 1, "d": 1}


def test_systems_with_one_name_are_told_apart(folder, tmp_path):
    folder("runs", {"a/out/1.txt": "x", "b/out/1.txt": "y"})
    scores = collatio.score(folder("gold", {"1.txt": "y"}), [tmp_path / "runs" / run / "out" for run in "ab"])
    assert [system.name for system in scores.systems] == ["b/out", "a/out"]


def test_groups_by_folder_or_column(folder):
    table = "Page;Hand;Document\n1.jpg;round;x\n2;court;y\nb/3;Court ;z"
    gold = folder("gold", {"a/001.txt": "ab", "a/002.txt": "cd", "b/3.txt": "ef", "pages.csv": table})
    texts = folder("engine", {"a/001.txt": "ab", "a/002.txt": "xx", "b/3.txt": "ex"})

    def groups(**options):
        scores = collatio.score(gold, texts, metadata=gold / "pages.csv", **options)
        assert scores.resampling.units == 3
        return {name: errors.cer for name, errors in scores.systems[0].groups.items()}

    assert groups() == {"a": 0.5, "b": 0.5}
    assert groups(by="hand") == {"court": 0.75, "round": 0}
    with pytest.raises(UsageError, match="no column 'scribe', only page, hand"):
        groups(by="scribe")


def test_gold_that_began_as_an_engines_output(folder):
    gold = folder("gold", {"a.txt": "x", "gold.toml": 'made_by = "A. Clerk"\nstarted_from = "Tesseract 5"'})
    scores = collatio.score(gold, [folder(name, {"a.txt": "x"}) for name in ("tesseract", "kraken")])
    assert scores.gold.made_by == "A. Clerk"
    assert scores.warnings == ["The gold of 1 page(s) began as output of tesseract, whose score it flatters"]
    folder("gold", {"gold.toml": "privat = true"})
    with pytest.raises(UsageError, match=r"gold\.toml: privat"):
        collatio.score(gold, gold)


def test_corrected_gold_and_equivalences(folder):
    table = folder("settings", {"same.csv": "From,To\nꝑ,per\n"}) / "same.csv"
    gold, corrected = folder("gold", {"a.txt": "ꝑ teh ſun"}), folder("fixed", {"a.txt": "ꝑ the ſun"})
    texts = folder("engine", {"a.txt": "per the sun"})
    system = collatio.score(gold, texts, corrected=corrected, equivalences=table, equate="ſ=s").systems[0]
    assert (system.pooled.character_edits, system.measures.corrections.silent_correction_rate) == (2, 1)


def test_a_spreadsheet_as_gold_is_scored_by_its_cells(folder):
    gold, book = folder("gold", {}), openpyxl.Workbook()
    for row in (["Town", "People"], ["Ayr", 1000], ["Bute", 400]):
        book.active.append(row)
    book.save(gold / "a.xlsx")
    texts = folder("engine", {"a.txt": "| Town | People |\n|--|--|\n| Ayr | 1,000 |\n| Bute | 4000 |"})
    cells = collatio.score(gold, texts).systems[0].measures.tables
    assert (cells.row_aligned_recall, cells.precision) == (0.75, 0.75)


def test_a_workspace_as_readings_and_as_gold(folder, example, example_text, tmp_path):
    name, out = example.stem, tmp_path / "out"
    made = folder("made", {f"{name}.txt": example_text + "x"})
    collatio.transcribe(example, out, engine=f"files:{made}")
    gold = folder("gold", {f"{name}.txt": example_text})
    scores = collatio.score(gold, out)
    assert scores.systems[0].pooled.character_edits == 1
    assert scores.study.gold[0].image.location == str(example)
    assert scores.systems[0].seconds_per_page is not None

    record = json.loads((out / f"{name}.json").read_text("utf-8"))
    earlier = {"engine": "prior", "key": "earlier", "cost": 0.25}
    record["readings"] = [earlier, record["readings"][-1] | {"cost": 0.5}]
    (out / f"{name}.json").write_text(json.dumps(record), "utf-8")
    assert collatio.score(gold, out).systems[0].cost_per_page == 0.75

    (out / f"{name}.txt").write_text(example_text, "utf-8")
    scores = collatio.score(gold, out)
    assert rates(scores) == {name: 0}
    assert "corrections made by hand" in scores.warnings[0]
    assert "began as output of made" in collatio.score(out, made).warnings[0]
