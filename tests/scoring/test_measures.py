import math
import unicodedata

import jiwer
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import collatio
from collatio.page import Line, Reading, Region
from collatio.scoring import count_errors
from collatio.scoring.chunks import measure_chunks, split_chunks
from collatio.scoring.classes import classify
from collatio.scoring.corrections import measure_corrections
from collatio.scoring.tables import measure_cells
from collatio.scoring.words import measure_words, stop_words

texts = st.text("abe\u0301 \n\xa0", max_size=60)


def plain(text):
    return " ".join(unicodedata.normalize("NFC", text).split())


@given(texts.filter(str.strip), texts)
def test_exact_agrees_with_jiwer(gold, reading):
    errors = count_errors(gold, reading)
    assert (errors.cer, errors.wer) == (
        jiwer.cer(plain(gold), plain(reading)),
        jiwer.wer(plain(gold), plain(reading)),
    )


def test_exact_agrees_with_jiwer_on_every_recorded_page(corpus):
    root = corpus / "inkbench-dev"
    models = [path for path in root.iterdir() if path.name != "gold"]
    scores = collatio.score(root / "gold", models, profile="exact")
    assert [len(system.pages) for system in scores.systems] == [119] * 8
    for system in scores.systems:
        for page in system.pages:
            gold = plain((root / "gold" / f"{page.id}.gt.txt").read_text("utf-8"))
            text = plain((root / system.name / f"{page.id}.txt").read_text("utf-8"))
            assert (page.cer, page.wer) == (jiwer.cer(gold, text), jiwer.wer(gold, text))


def test_pooled_mean_median_and_catastrophes(scored):
    summary = scored(["a" * 8, "b", "c"], ["a" * 8, "x", "xxxx"]).systems[0].profiles["exact"]
    assert (summary.pooled.cer, summary.mean.cer, summary.median.cer) == (0.5, 5 / 3, 1)
    assert (summary.catastrophe_rate, summary.pooled.length_ratio) == (1 / 3, 1.3)


def test_intervals_and_paired_tests_agree_with_scipy(scored):
    generator = np.random.default_rng(1)
    lengths = generator.integers(50, 200, 60)
    good = generator.integers(0, 30, 60)
    bad = good + generator.integers(0, 4, 60)

    def readings(edits):
        return ["x" * n + "a" * (length - n) for n, length in zip(edits, lengths, strict=True)]

    def reference(edits):
        def pooled(e, n, axis):
            return e.sum(axis) / n.sum(axis)

        return stats.bootstrap((edits, lengths), pooled, paired=True, method="percentile").confidence_interval

    inputs = (readings(0 * good), readings(bad), readings(good))
    scores = scored(*inputs)
    comparison = scores.comparisons[0]
    assert scores.systems[0].profiles["exact"].cer_interval == pytest.approx(reference(good), rel=0.03)
    assert comparison.interval == pytest.approx(reference(bad - good), rel=0.03)
    assert (comparison.t, comparison.t_test_p) == pytest.approx(
        stats.ttest_rel(bad / lengths, good / lengths)[:2]
    )
    assert (comparison.better, comparison.relative_change) == ("b", (bad - good).sum() / bad.sum())
    assert comparison.bootstrap_p < 0.001
    assert scored(*inputs).comparisons == scores.comparisons != scored(*inputs, seed=1).comparisons


def test_equal_systems_do_not_differ(scored):
    comparison = scored(["ab", "cd"], ["ax", "cd"], ["ax", "cd"]).comparisons[0]
    assert (comparison.interval, comparison.bootstrap_p, comparison.t_test_p) == ((0, 0), 1, None)


def test_pages_of_one_document_are_drawn_together(scored):
    golds, readings = ["a"] * 40, ["a"] * 20 + ["x"] * 20
    by_document = scored(golds, readings, documents=["one"] * 20 + ["two"] * 20)
    assert (by_document.resampling.unit, by_document.resampling.units) == ("document", 2)
    assert by_document.systems[0].profiles["exact"].cer_interval == (0, 1)
    by_page = scored(golds, readings, documents=["one"] * 40).systems[0]
    assert by_page.profiles["exact"].cer_interval == pytest.approx((0.35, 0.65))
    assert scored(["a"], ["x"]).systems[0].profiles["exact"].cer_interval is None


def test_fair_arena(scored):
    golds = ["abcd", "ab\ncdef", "a;;;"]
    arena = scored(golds, ["abcx", "ab cdef", "xxxx"], ["abcd", "ab cdef", "I cannot read this image."]).arena
    assert [(one.refusal_rate, one.pooled.cer) for one in arena.systems] == [(0, 1 / 11), (1 / 3, 0)]
    assert (arena.whole.cer, arena.whole.line_length, arena.whole.abbreviation_density) == (5 / 26, 3.5, 0.2)
    assert (arena.shared.pages, arena.shared.cer, arena.shared.abbreviation_density) == (2, 1 / 22, 0)
    assert not arena.representative


def test_error_classes_and_confusions(scored):
    found = scored(["كتب الولد"], ["كَتَبَ البلد"], profile="arabic", measures={"errors"}).systems[0]
    assert (found.measures.errors.substitution, found.measures.errors.diacritics) == (1, 3)
    assert (found.pooled.character_edits, found.profiles["arabic-marks"].pooled.character_edits) == (1, 4)
    assert [classify("a" * 10, "a" * n).omission for n in (4, 5)] == [6, 0]
    assert [classify("a" * 10, "a" * n).hallucination for n in (15, 16)] == [0, 6]
    assert classify("modern barn", "modem bam").confusions == {("rn", "m"): 2}


def test_bleu_and_significant_words():
    found = measure_words("the cat sat on the mat", "the cat sat in a mat", stop={"the", "on", "in", "a"})
    assert found.bleu == pytest.approx(math.prod([4 / 6, 2 / 5, 1 / 4, 0.1 / 3]) ** 0.25)
    assert found.significant_word_accuracy == 1
    assert measure_words("cat sat", "a b c d e").significant_word_accuracy == 0
    assert (measure_words("cat", "").bleu, measure_words("", "cat").bleu) == (0, None)
    assert stop_words(["et arma et uirum", "et cano in", "in oris in"]) == {"et", "in"}


def test_a_dictionary_tells_noise_from_invention():
    found = measure_words("we saw it", "we saw it xqzt clearly 12", dictionary={"clearly"})
    assert (found.fabricated, found.misread) == (2, 1)


def test_silent_correction():
    found = measure_corrections(
        "I has a freind hoo sings", "I have a friend who sings", "I has a friend xxx sings"
    )
    assert (found.differences, found.kept, found.silent_correction_rate) == (3, 1, 1 / 3)
    assert found.cer_against_corrected == 5 / 25


def test_chunks_come_from_regions_paragraphs_or_headlines():
    lines = [Line(text=text, region=region) for text, region in (("a", 0), ("b", 0), ("c", 1))]
    assert split_chunks(Reading(text="a\nb\nc", lines=lines, regions=[Region()] * 2)) == ["a\nb", "c"]
    assert split_chunks(Reading(text="a\nB\n\nc")) == ["a\nB", "c"]
    assert split_chunks(Reading(text="FIRE\na barn\nLocal News\nnone")) == [
        "FIRE\na barn\n",
        "Local News\nnone",
    ]


@given(st.lists(texts, max_size=5), texts)
def test_chunk_figures_are_shares(chunks, reading):
    found = measure_chunks(chunks, reading)
    assert all(0 <= (share or 0) <= 1 for share in (found.precision, found.recall, found.f1, found.coverage))


def test_order_does_not_matter_to_chunks(corpus):
    gold = (corpus / "newspaper" / "british-daily-1918.gt.txt").read_text("utf-8")
    chunks = split_chunks(Reading(text=gold))
    assert count_errors(gold, "\n".join(reversed(chunks))).cer > 0.5
    assert measure_chunks(chunks, "\n".join(reversed(chunks))).f1 > 0.995


@pytest.mark.parametrize(
    "written", ["1,200,000.50", "1.200.000,5", "1 200 000,5", "1.2000005E+06", "١٢٠٠٠٠٠.٥"]
)
def test_a_number_is_its_value(written):
    gold = [["Census of 1851"], ["Town", "People"], ["", "in all"], ["Ayr", "1200000.5"]]
    found = measure_cells(gold, f"Ayr\t{written}")
    assert (found.cells, found.hits) == (2, 2)


def test_rows_may_wrap_but_not_trade_values():
    gold = [
        ["Name", "Born", "Year"],
        ["Ann Lee", "Hull", "1851"],
        ["Tom", "York", "1851"],
        ["Eve", "Ely", "1851"],
    ]
    assert measure_cells(gold, "Census\nAnn\nLee Hull\nTom York\nEve Ely").row_aligned_recall == 1
    traded = measure_cells(gold, "Ann Lee Ely\nTom York\nEve Hull")
    assert (traded.headline_recall, traded.hits, traded.wrong_row) == (1, 4, 2)


@given(
    st.lists(st.lists(st.text("a1 ,.", max_size=4), max_size=3), max_size=6),
    st.text("a1 ,.\t\n", max_size=40),
)
def test_table_figures_are_shares(gold, reading):
    found = measure_cells(gold, reading)
    assert all(0 <= (share or 0) <= 1 for share in (found.precision, found.row_aligned_recall))
    assert found.hits + found.wrong_row + found.wrong_column <= found.cells
