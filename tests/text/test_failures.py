import json
import random
from collections import Counter

import pytest

from collatio.text.failures import diagnose, find_loop

OPENING = "Received of Mr. Hale the sum of four pounds for a year's rent of the lower meadow. "


def words(count):
    generator = random.Random(1)
    return " ".join("".join(generator.choices("etaoinshrdlu", k=5)) for _ in range(count))


@pytest.mark.parametrize(
    ("text", "expected", "label"),
    [
        (" \n", None, "no-output"),
        ("Finis", None, "clean"),
        ("I’m sorry, but I can't assist with that.", None, "refusal"),
        ("Je ne peux pas transcrire cette image.", None, "refusal"),
        ("عذراً، لا يمكنني قراءة النص في الصورة", None, "refusal"),
        ("I am sorry I cannot come on Friday, for mother is ill.", None, "clean"),
        (OPENING + "and the said " * 40, None, "loop"),
        (OPENING + "天地玄黃" * 100, None, "loop"),
        (OPENING + ". " * 2000, None, "loop"),
        ("".join(f"{name} {'. ' * 60}{len(name)}\n" for name in OPENING.split()), 2200, "clean"),
        ("".join(f"Item {n} was paid to the bearer\n" for n in range(300)), None, "runaway"),
        ("".join(f"Item {n} was paid to the bearer\n" for n in range(300)), 9500, "clean"),
        (words(300), 500, "runaway"),
        (words(300), 1000, "over-reading"),
        (words(300), 1700, "clean"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_labels(text, expected, label):
    assert diagnose(text, expected).label == label


def test_the_loop_begins_where_the_repeats_do():
    text = OPENING + "ditto; " * 60 + "END"
    start, end = find_loop(text)
    assert text[:start].strip() == OPENING + "ditto;"
    assert text[end:] == "END"


def test_signals():
    signals = diagnose("a b c a b c").signals
    assert (signals.words, signals.lexical_repetition, signals.top_trigram_share) == (6, 0.5, 0.5)


def test_recorded_readings(corpus):
    lines = (corpus / "readings" / "outcomes.jsonl").read_text("utf-8").strip().split("\n")
    labels = Counter((row["outcome"], diagnose(row["text"]).label) for row in map(json.loads, lines))
    assert labels["sound", "clean"] == 400
    assert labels["short", "refusal"] >= 15
