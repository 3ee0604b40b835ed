"""Budgets, loops and the schedule of retries."""

import json

import pytest
from PIL import Image

from collatio.engines import Options, make_engine
from collatio.engines.alone import Alone
from collatio.settings import tuning_of
from collatio.sources import find

LOOP = "and the same again, " * 400


def kinds(reading):
    return [flag.kind for flag in reading.flags]


def test_budget_follows_length_and_script(leaves, server, text):
    leaves.add("b", "\n".join([text] * 2))
    leaves.add("c", "".join(c if c.isspace() else "ب" for c in text))
    limits = []
    for page in "abc":
        server.asked.clear()
        leaves.read(page=page)
        limits.append(server.asked[0].body["max_tokens"])
    assert limits[0] < 700 and limits[1] - 256 == pytest.approx(2 * (limits[0] - 256), abs=4)
    assert limits[2] - 256 > 2 * (limits[0] - 256)


@pytest.mark.parametrize(
    ("engine", "remedy"),
    [
        ("vllm:m", "repetition_penalty"),
        ("llamacpp:m", "dry_multiplier"),
        ("openai:m", "frequency_penalty"),
        ("ollama:m", "'repeat_penalty': 1.2"),
        ("gemini:m", "'temperature': 0.3"),
    ],
)
def test_loop_is_cut_off_and_asked_for_again(leaves, server, text, engine, remedy):
    server.say(text[:180] + LOOP, text)
    reading = leaves.read(engine)
    assert (reading.text, reading.flags) == (text, [])
    assert [remedy in str(asked.body) for asked in server.asked] == [False, True]
    cut = reading.replies[0]
    assert (cut.finish, cut.estimated) == ("loop", True) and len(cut.text) < 180 + 500


def test_server_sees_the_stream_close(leaves, server, answer, text):
    server.say(answer(LOOP[:1200], fault="stall"), text)
    assert leaves.read(timeout=60).replies[0].reason == "cut off"
    assert server.asked[0].hung_up.wait(60)


def test_stubborn_loop_keeps_the_sound_part_and_takes_the_rest_from_the_witness(leaves, server, text):
    head, tail = text.replace("book", "booke").split("\n\n")
    server.say(f"{head}\n{'.' * 5}{'x' * 3000}")
    reading = leaves.read()
    assert [asked.body["temperature"] for asked in server.asked] == [0, 0.3, 0.7]
    assert (reading.finish, kinds(reading)[:2]) == ("loop", ["loop", "filled"])
    assert (
        reading.text.startswith(head) and reading.text[reading.flags[1].start : reading.flags[1].end] == tail
    )


def test_short_reply_gets_more_room_and_then_regions(leaves, server, answer, text):
    server.say(answer(text[:99], "length"), answer(text[:120], "length"), *text.split("\n\n"))
    reading = leaves.read(jobs=1)
    assert (reading.text, reading.finish, reading.flags) == (text, "stop", [])
    assert server.asked[1].body["max_tokens"] == 8192
    assert [reply.asked.partition(",")[0] for reply in reading.replies] == ["the page"] * 2 + [
        "region 1",
        "region 2",
    ]


def test_reply_that_stays_short_never_passes(leaves, server, answer, text):
    server.say(answer(text[:80], "length"))
    reading = leaves.read()
    assert reading.finish == "length" and "truncated" in kinds(reading) and reading.text.endswith(text[-60:])


def test_page_too_large_for_the_context_goes_by_region(leaves, server, answer, text):
    server.say(answer("This model's maximum context length is 4096", status=400), *text.split("\n\n"))
    assert leaves.read(jobs=1).text == text


def test_without_guards_nothing_is_cut_but_a_short_reply_is_flagged(leaves, server, answer):
    server.say(answer(LOOP, "length"))
    reading = leaves.read(guards=False)
    assert (reading.text, kinds(reading), len(server.asked)) == (LOOP.strip(), ["truncated"], 1)


def test_blank_leaf_is_not_sent(leaves, server):
    leaves.add("leaf", "")
    reading = leaves.read(page="leaf", witness="builtin")
    assert (reading.text, reading.flags, server.asked) == ("", [], [])


def test_script_that_the_witness_cannot_read(leaves, server):
    server.say("Ἐν ἀρχῇ ἦν ὁ λόγος\n" + "καὶ " * 3000)
    reading = leaves.read(lang=("grc",), witness="builtin", prior="builtin")
    assert server.asked[0].body["max_tokens"] == 8192 and "draft" not in server.asked[0].prompt
    assert reading.text.startswith("Ἐν ἀρχῇ") and reading.text.endswith("\n[?]") and len(reading.text) < 40
    assert kinds(reading) == ["loop", "gap", "unchecked"]


def test_recorded_loop_through_a_server_and_as_a_file(leaves, server, corpus):
    rows = map(json.loads, (corpus / "readings" / "outcomes.jsonl").read_bytes().splitlines())
    reply = next(row["text"] for row in rows if row["text"].startswith("To the Speakers Bureau: \n\nTo the"))
    server.say(reply)
    (leaves.root / "made").mkdir()
    (leaves.root / "made" / "a.txt").write_text(reply, "utf-8")
    for engine in ("vllm:m", f"files:{leaves.root / 'made'}"):
        reading = leaves.read(engine)
        assert (
            reading.finish == "loop"
            and reading.text.count("Speakers") <= 3
            and "stand witness" in reading.text
        )


def test_recorded_sound_reading_passes_the_real_witness(leaves, server, corpus):
    reply = (corpus / "readings" / "google-gemini-3.5-flash-nothink" / "canton-27.txt").read_text("utf-8")
    with Image.open(corpus / "clean-print" / "canton-27.jpg") as page:
        page.save(leaves.scans / "real.png", compress_level=0)
    server.say(reply)
    reading = leaves.read("gemini:gemini-3.5-flash", page="real", witness="builtin")
    assert [flag.kind for flag in reading.flags] in ([], ["unsupported"])  # one doubted word is no alarm
    assert len(server.asked) == 1
    assert reading.text.split()[-20:] == reply.split()[-20:]


def test_a_reply_is_checked_and_a_new_check_asks_nothing_again(leaves, server, text):
    server.say(text.replace("reader", "leader"))
    reading = leaves.read()
    assert [reading.text[flag.start : flag.end] for flag in reading.flags] == ["leader"]
    old = reading.model_copy(update={"flags": [], "checked_by": None, "expected_cer": None})
    options = Options(tuning=tuning_of(witness=f"files:{leaves.alto}"))
    scan = find([leaves.scans], cache=leaves.root).scans[0]
    assert make_engine(leaves.engine(), options).renewed(old, scan, Alone()).flags == reading.flags
    assert len(server.asked) == 1


def test_a_new_reader_leaves_the_key_of_a_corrected_reading(leaves):
    corrector = make_engine(leaves.engine(), Options(tuning=tuning_of(prior="builtin")))
    assert corrector.settings(None).endswith("builtin 1 434bea6c75700bc0 ['arabic', 'latin'] False False")
