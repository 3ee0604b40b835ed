"""The weaknesses of the historians' benchmark's scorer, and faults that users report of other scorers."""

import json
import random

import pytest

import collatio
from collatio.scoring import count_errors
from collatio.scoring.tables import measure_cells
from collatio.scoring.words import measure_words
from collatio.text.alignment import align
from collatio.text.failures import diagnose
from collatio.text.profiles import PROFILES

HARVEST = "the harvest in the northern townships is reported to be the heaviest known for many years"
COUNCIL = "at a meeting of council on monday it was resolved to borrow money for a new bridge"
STEAMER = "a steamer left port yesterday with forty passengers and a full cargo of salted fish"


def measured(scores):
    return scores.systems[0].measures


def test_weakness_1_refusing_a_page_never_helps(scored):
    tried, *others = scored(["abcd", "efgh"], ["abcd", None], ["abcd", ""], ["abcd", "exxx"]).systems
    assert (tried.name, tried.pooled.cer) == ("c", 3 / 8)
    assert [(system.pooled.cer, system.rank) for system in others] == [(0.5, 2), (0.5, 2)]
    assert others[0].missing == ["1"]


def test_weakness_1_and_fault_26_empty_gold_is_undefined(scored):
    scores = scored(["", "abcd"], ["xy", "abcd"])
    system = json.loads(scores.model_dump_json())["systems"][0]
    assert [page["cer"] for page in system["pages"]] == [None, 0]
    assert system["pooled"]["cer"] == 0.5  # what is invented on a blank leaf still costs
    assert system["profiles"]["exact"]["mean"]["cer"] == 0
    assert "gold is empty" in scores.warnings[0]
    assert scored(["", ""], ["xy", ""], ["", ""]).systems[0].pooled.cer is None


def test_weakness_2_labels(scored):
    refusal = "I'm unable to transcribe this image, as the writing is too faint. " + HARVEST + ". " + COUNCIL
    readings = [HARVEST, refusal, f"{HARVEST} {COUNCIL} {STEAMER}", f"{HARVEST} {COUNCIL} {STEAMER} " * 2, ""]
    pages = scored([HARVEST] * 4 + [""], readings).systems[0].pages
    assert [page.label for page in pages] == ["clean", "refusal", "over-reading", "runaway", "clean"]


def test_weakness_2_compression_does_not_depend_on_the_script():
    text = f"{HARVEST} {COUNCIL} {STEAMER}"
    ratios = [
        diagnose(text.translate({ord("a") + n: first + n for n in range(26)})).signals.compression_ratio
        for first in (ord("a"), 0x627, 0x915)
    ]
    assert ratios == pytest.approx([ratios[0]] * 3, rel=0.02)


def test_weakness_3_no_span_is_claimed_twice(scored):
    chunks = measured(scored([f"{HARVEST}\n\n{HARVEST}"], [HARVEST], measures={"chunks"})).chunks
    assert (chunks.precision, chunks.recall, chunks.f1) == (1, 0.5, pytest.approx(2 / 3))
    chunks = measured(scored([HARVEST], [f"{HARVEST} {HARVEST}"], measures={"chunks"})).chunks
    assert (chunks.precision, chunks.recall) == (0.5, 1)


def test_weakness_4_omissions_do_not_lower_the_recovered_cer(scored):
    reading = "<p>" + HARVEST.replace("harvest", "har-\nvast") + "</p>"
    scores = scored([f"{HARVEST}\n\n{COUNCIL}"], [reading], profile="strict", measures={"chunks"})
    assert scores.systems[0].pages[0].measures.chunks.recovered_cer == 1 / len(HARVEST.replace(" ", ""))
    assert measured(scores).chunks.chunks_located == 1


def test_weakness_5_location(scored):
    assert measured(scored([HARVEST], ["harvest"], located=True)).located.location_rate == 0
    # A span that is neither 0.85, 1 nor 1.15 times the gold's length gets its own CER.
    passage = HARVEST.replace("to be", "to be quite")
    scores = scored([HARVEST, HARVEST], [f"{COUNCIL} {passage} {STEAMER}", COUNCIL], located=True)
    assert [page.cer for page in scores.systems[0].pages] == [6 / len(HARVEST), 1]
    located = measured(scores).located
    assert (located.location_rate, located.located_cer) == (0.5, 6 / len(HARVEST))
    assert located.characters_outside == 2 * len(COUNCIL) + len(STEAMER) + 2


def test_weakness_6_semantic_text_keeps_its_meaning():
    normalise = PROFILES["semantic"].normalise
    assert normalise("Cafe\u0301 Houſe") == normalise("café house") == "café house"
    assert normalise("£3.50 & 1,000. كَتَبَ किताब") == "£3.50 & 1,000 كَتَبَ किताब"


def test_weakness_7_hallucination_by_position_in_any_language():
    found = measure_words(
        "the bloud of 1642 men at shoal lake is on the cat vnd seyn theil dñs",
        "the blood of 1648 men at sioux lake is on the cot und sein teil dominus",
    )
    assert [read for _, read in found.modernisations] == ["blood", "und", "sein", "teil", "dominus"]
    assert list(found.fabrications) == [("1642", "1648"), ("shoal", "sioux")]
    assert (found.misread, found.hallucination_rate) == (1, 7 / 16)
    # A word that the page has elsewhere is still invented here, and one that only moved is not.
    assert measure_words(HARVEST, HARVEST + " northern").fabricated == 1
    assert measure_words(f"{HARVEST} {COUNCIL}", f"{COUNCIL} {HARVEST}").hallucination_rate == 0
    assert measure_words("ذهب الى المدينة", "ذهب إلى دمشق").fabrications == {("المدينة", "دمشق"): 1}


def test_weakness_8_stripping_loses_no_text():
    normalise = PROFILES["strict"].normalise
    assert (
        normalise("B&amp;O, if a < b or c > d, <sic> un<i>bro</i>ken")
        == "B&O, if a < b or c > d, <sic> unbroken"
    )
    assert normalise("a [illegible] b") == normalise("a [?] b") == normalise("a <Illegible> b")
    assert normalise(f"Copyright © ProQuest. {HARVEST}").endswith(HARVEST)


@pytest.mark.parametrize("suffix", [".txt", ".md", ".html"])
def test_weakness_9_an_unclosed_image_and_a_leading_year(folder, suffix):
    gold = folder("gold", {"a.txt": "1789. The year began well"})
    texts = folder("texts", {f"a{suffix}": '1789. The year <img src="x.png"> began well'})
    assert collatio.score(gold, texts).systems[0].pooled.cer == 0


def test_weakness_10_tables():
    gold = [["Town", "Population", "Rate", "Lat"], ["Ayr", "1000", "3.5", "55"], ["Bute", "400", "2", "56"]]
    gold += [["Cupar", "75", "9", "57"]]
    right = "Town\tPopulation\tRate\nAyr\t1,000\t3.50\nBute\t400\t2\nCupar\t75\t9"

    def cells(reading):
        return measure_cells(gold, reading, skip=["lat"])

    assert (cells(right).cells, cells(right).row_aligned_recall, cells(right).precision) == (9, 1, 1)
    assert cells(right.replace("400", "4000")).headline_recall == 8 / 9
    assert cells(right + "\nDull\t12\t8").precision == 9 / 12
    swapped = cells(right.replace("75\t9", "9\t75"))
    assert (swapped.headline_recall, swapped.hits, swapped.wrong_column) == (1, 7, 2)


def test_weakness_11_intervals_and_the_same_rules_for_every_system(scored):
    scores = scored([f"PAGE 1\n{HARVEST}", COUNCIL], [HARVEST, COUNCIL], [f"PAGE 1\n{HARVEST}", COUNCIL])
    kept, dropped = (system.profiles["exact"] for system in scores.systems)
    assert kept.cer_interval == (0, 0)
    assert dropped.cer_interval == (0, 7 / (len(HARVEST) + 7))


def test_fault_25_marks_and_look_alikes():
    exact = PROFILES["exact"]
    assert count_errors("é", "e\u0301").cer == 0
    assert count_errors("q\u0303a", "qa").cer == 1 / 3
    assert count_errors("q\u0303a", "qa", exact.adjusted({}, graphemes=True)).cer == 1 / 2
    lenient = exact.adjusted({"а": "a", "ꝑ": "per"}, graphemes=False)
    assert (lenient.name, count_errors("ꝑ а", "per a", lenient).cer) == ("exact+equivalences", 0)


def test_fault_27_a_newspaper_page_aligns(scored):
    gold = "".join(random.Random(0).choices("abcdefgh ", k=200_000)).replace("  ", " x").strip()
    reading = "".join("#" if at % 100 == 50 and letter != " " else letter for at, letter in enumerate(gold))
    assert scored([gold], [reading]).systems[0].pooled.character_edits == reading.count("#")
    assert sum(not block.same for block in align(gold, reading)) == reading.count("#")
