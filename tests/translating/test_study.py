import json
import os
import sys

import pytest
import sacrebleu
from PIL import Image
from scipy.stats import ttest_rel
from typer.testing import CliRunner

import collatio
from collatio.cli.study import study
from collatio.errors import InputError, StopError, UsageError
from collatio.pipeline.evaluation.comparing import compare
from collatio.pipeline.evaluation.translations import score_translations
from collatio.pipeline.evaluation.triples import read_triples
from collatio.translation.aligning import Window, align
from collatio.translation.meters import meters

GOLD = [
    "The king came to the city.",
    "He gave peace to all men.",
    "<b>They</b> praised him.",
    "=So it was done.",
]
GOOD = ["The king came into the city.", "He gave peace to all.", "They praised him much.", "=It was done."]
POOR = ["A king arrives.", "", "They were praising.", "I'm sorry, I cannot translate this."]
RENDERED = {
    "In nomine": "In the name of our Lord. Let all know",
    "quod ego": "that I, William, have given to the church of blessed",
    "Marie": "Mary the land beside the mill, and",
    "pratum": "the meadow with all that belongs to it.",
    "Huius": "The witnesses of this are Robert and Hugh.",
}


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in (("gold.en", GOLD), ("good.txt", GOOD), ("poor.txt", POOR)):
        (tmp_path / name).write_text("\n".join(lines) + "\n", "utf-8")
    return tmp_path


def test_figures_are_sacrebleus_in_the_arena_and_on_the_whole(files):
    scores = score_translations("gold.en", ["poor.txt", "good.txt"])
    good, poor = scores.systems
    assert (good.name, good.rank, poor.refusal_rate, scores.arena.shared.pages) == ("good.txt", 1, 0.5, 2)
    for name, metric in (("bleu", sacrebleu.BLEU()), ("chrf", sacrebleu.CHRF())):
        assert getattr(good.whole, name) == metric.corpus_score(GOOD, [GOLD]).score
        assert getattr(poor.arena, name) == metric.corpus_score(POOR[::2], [GOLD[::2]]).score
        assert scores.signatures[name].endswith(str(metric.get_signature()))
    own = [[sacrebleu.sentence_chrf(texts[at], [GOLD[at]]).score for at in (0, 2)] for texts in (GOOD, POOR)]
    assert scores.comparisons[0].measures["chrf"].t_test_p == pytest.approx(ttest_rel(*own).pvalue)


def test_the_score_command_reports_translations(files, cli):
    done = cli(
        "score", "gold.en", "good.txt", "poor.txt", "--translation", "--report", "r.html", "--csv", "r.csv"
    )
    assert done.returncode == 0 and "Fair Arena" in done.stdout and "nrefs:1" in done.stdout
    assert "&lt;b&gt;They" in (files / "r.html").read_text("utf-8")
    assert ",'=It was done." in (files / "r.csv").read_text("utf-8")


def test_lines_that_do_not_pair_are_refused_and_a_silent_system_ranks_last(files):
    (files / "short.txt").write_text("One line.\n")
    with pytest.raises(InputError, match="1 lines or rows for the 4"):
        score_translations("gold.en", "short.txt")
    (files / "none.txt").write_text("\n" * 4)
    scores = score_translations("gold.en", ["none.txt", "good.txt"])
    assert [system.name for system in scores.systems] == [
        "good.txt",
        "none.txt",
    ] and scores.arena.shared.pages == 4


def test_one_segment_has_no_interval(files):
    for name in ("gold.en", "good.txt", "poor.txt"):
        (files / name).write_text((files / name).read_text().split("\n")[0])
    scores = score_translations("gold.en", ["good.txt", "poor.txt"])
    assert scores.systems[0].interval is scores.comparisons[0].measures["chrf"].t is None


def test_a_workspace_is_scored_by_its_layers(charter, server, tmp_path):
    collatio.translate(charter, "reference", engine=server.engine)
    (system,) = score_translations("reference", charter).systems
    assert system.arena.chrf == 100 and [segment.id for segment in system.segments] == ["f1", "f2"]


def test_similarity_by_the_real_model(files):
    pytest.importorskip("sentence_transformers")
    good, poor = score_translations("gold.en", ["good.txt", "poor.txt"], measure="semantic").systems
    assert 1 > good.segments[0].scores["semantic"] > 0.9 > poor.segments[0].scores["semantic"] > 0.3


@pytest.mark.skipif(not os.environ.get("COLLATIO_REAL_MODELS"), reason="set COLLATIO_REAL_MODELS=1")
def test_bertscore_is_that_of_its_authors_package():
    found = meters("bertscore", "en", False)["bertscore"].score(GOLD, GOLD, GOOD)
    assert found == pytest.approx([0.94288, 0.83569, 0.22427, 0.77448], abs=1e-4)  # bert-score 0.3.13


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a script")
def test_comet_is_run_where_it_is_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="pipx install"):
        meters("comet", "en", True)
    (tmp_path / "comet-score").write_text(
        f"#!{sys.executable}\nimport json, sys\ngiven = dict(zip(sys.argv, sys.argv[1:]))\n"
        "rows = [{'COMET': len(line)} for line in open(given['--translations'])]\n"
        "json.dump({'translations': rows}, open(given['--to_json'], 'w'))"
    )
    (tmp_path / "comet-score").chmod(0o755)
    assert meters("all", "en", True)["comet"].score(["a", "b"], ["c", "d"], ["x\ny", "z"]) == [4, 2]


def test_the_window_follows_matches_and_takes_only_the_translators_words():
    window = Window(" ".join(f"word{n}" for n in range(1000)), 40, "word500")
    assert window.take("word900", "line") is window.take("something invented", "line") is None
    assert window.take("Word510  wrd511 word512", "line") == "word510 word511 word512"
    assert [window.take(f"word{n}", "line") for n in range(520, 700, 10)][-1] == "word690"
    assert window.take("word510", "line") is None


@pytest.fixture
def corpus_of_triples(charter, server, tmp_path):
    def match(asked):
        line = server.given(asked, "line")
        return json.dumps({"match": next(words for key, words in RENDERED.items() if line.startswith(key))})

    (tmp_path / "english.txt").write_text("Preface. " * 400 + "\n".join(RENDERED.values()))
    server.reply(match)
    arguments = [
        "align",
        "out",
        "english.txt",
        "-o",
        "corpus",
        "--engine",
        server.engine,
        "--start",
        "In the name",
    ]
    done = CliRunner().invoke(study, arguments, catch_exceptions=False)
    assert done.exit_code == 0 and "5 of 5 lines" in done.stdout
    return tmp_path / "corpus" / "triples.csv"


def test_aligning_makes_model_labelled_triples_once(corpus_of_triples, charter, server):
    triples, _ = read_triples(corpus_of_triples)
    assert [triple.translation for triple in triples] == list(RENDERED.values())
    assert "dñi" in triples[0].original and Image.open(triples[0].image).height < 50
    assert corpus_of_triples.read_text("utf-8").count("model-labelled") == 5
    (charter / "RESTRICTED").touch()
    assert align(charter, "english.txt", "corpus", engine=server.engine, start="In the name").triples == 5
    assert len(server.asked) == 5 and (corpus_of_triples.parent / "RESTRICTED").exists()
    with pytest.raises(UsageError, match="restricted"):
        compare(corpus_of_triples, "trial", engine=f"ollama:model-cloud@{server.url}")


def test_comparing_engines_and_pipelines(corpus_of_triples, server, tiny, tmp_path):
    pytest.importorskip("sentence_transformers")
    (tmp_path / "noisy").mkdir()
    triples, _ = read_triples(corpus_of_triples)
    for at, triple in enumerate(triples):
        text = triple.original[: len(triple.original) - 7 * at]
        (tmp_path / "noisy" / f"{triple.name}.txt").write_text(text, "utf-8")

    def translation(asked):
        """As much of the reference as the reading has of the original."""
        read = server.given(asked, "transcription")
        if not read:
            return json.dumps({"translation": "Some old writing"})
        triple = next(each for each in triples if each.original.startswith(read))
        if read != triple.original and read.startswith("Huius"):
            return "I'm sorry, I can't assist with that."
        share = len(read) / len(triple.original)
        return json.dumps({"translation": triple.translation[: round(share * len(triple.translation))]})

    server.reply(translation)
    options = {"ocr": ["gold", "files:noisy"], "pipeline": ["P0", "P1", "P4"], "corrector": tiny, "jobs": 1}
    options |= {"engine": server.engine, "parallel": corpus_of_triples}
    scores = compare(corpus_of_triples, "trial", **options)
    systems = {system.name: system for system in scores.systems}
    assert list(systems) == ["gold P1", "gold P4", "files:noisy P1", "files:noisy P4", "P0"]
    noisy = systems["files:noisy P4"].diagnosis
    assert systems["files:noisy P1"].refusal_rate == 0.2 and scores.arena.shared.pages == 4
    assert noisy.chrf_by_cer.r < -0.9 and noisy.correction_loop_rate == 1 and noisy.retrieved_overlap > 0.5
    assert scores.arena.whole.cer > scores.arena.shared.cer
    assert "flatters retrieval" in scores.warnings[0] and "model-labelled" in scores.gold.made_by

    paid = len(server.asked)
    arguments = [
        "compare",
        str(corpus_of_triples),
        "-o",
        "trial",
        "--engine",
        server.engine,
        "--ocr",
        "files:noisy",
    ]
    done = CliRunner().invoke(
        study, [*arguments, "--pipeline", "P1", "--report", "r.html"], catch_exceptions=False
    )
    assert done.exit_code == 0 and len(server.asked) == paid and "chrF against" in done.stdout
    assert (tmp_path / "r.html").read_text("utf-8").count("data:image/jpeg") == 5
    (tmp_path / "collatio.toml").write_text(
        f'[engines.paid]\nengine = "vllm:b@{server.url}"\nprice_page = 1\n'
    )
    with pytest.raises(StopError, match="max-cost"):
        compare(corpus_of_triples, "trial", engine="paid", ocr="gold", pipeline="P1", max_cost=2)
    assert len(server.asked) == paid + 2
