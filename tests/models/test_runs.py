"""Whole runs: what is kept, what is paid for, and what may leave the machine."""

import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import collatio
from collatio.errors import UsageError
from collatio.llm import Ledger
from collatio.settings import load

PRICES = {"price_input": 1000, "price_output": 1000}
CLOUD = "ollama:model-cloud"  # counts as remote, though its server is the test's own


def test_record_keeps_the_reply_and_the_cost_but_not_the_key(leaves, server, answer, text, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    raw = f"Here is the transcription:\n```\n{text}\n```"
    server.say(answer(raw, usage=(2000, 500)))
    run = leaves.run("openai:gpt-4.1-mini", **PRICES)
    witness, reading = next(run.pages()).readings
    assert (run.ok, run.cost, reading.cost, reading.replies[0].text) == (1, 2.5, 2.5, raw)
    assert witness.supporting and (leaves.out / "a.txt").read_text("utf-8") == text + "\n"
    assert server.asked[0].headers["authorization"] == "Bearer sk-secret"
    assert not any(b"sk-secret" in path.read_bytes() for path in leaves.out.rglob("*") if path.is_file())
    again = leaves.run("openai:gpt-4.1-mini", witness="builtin", timeout=5)
    assert (again.reused, again.cost, len(server.asked)) == (1, 0, 1)


def test_list_prices_apply_unless_the_model_is_ours(leaves, server, answer, text):
    server.say(answer(text, usage=(1000, 1000)))
    assert 0.0001 < leaves.read("openai:gpt-4.1-mini").cost < 0.1
    assert (leaves.read("vllm:gpt-4.1-mini").cost, leaves.read(CLOUD).cost) == (0, None)


def test_lost_connection_fails_the_page_and_only_what_is_missing_is_asked_again(leaves, server, answer, text):
    first, second = text.split("\n\n")
    server.say(first, answer("scribe", fault="drop"))
    run = leaves.run(by="region", jobs=1)
    assert run.failed == 1 and "connection failed" in run.failures["a"]
    assert next(run.pages()).status == "failed" and not (leaves.out / "a.txt").exists()
    server.asked.clear()
    server.say(second)
    page = next(leaves.run(by="region").pages())
    assert (page.status, page.text, len(server.asked), len(page.readings[-1].replies)) == ("ok", text, 1, 6)
    assert not list((leaves.out / ".collatio" / "replies").iterdir())


def test_max_cost_is_never_passed_and_the_next_run_goes_on(leaves, server, text):
    for name in "bcdef":
        leaves.add(name, text)
    estimate = leaves.run(dry_run=True, **PRICES)
    assert not server.asked and not server.greetings and not leaves.out.exists()
    run = leaves.run(max_cost=55, **PRICES)
    assert "--max-cost 55" in run.stopped and 2 < run.cost <= 55
    assert (run.ok, run.failed, run.waiting) == (len(server.asked), 0, 6 - run.ok)
    assert leaves.run(dry_run=True, **PRICES).cost == pytest.approx(estimate.cost * run.waiting / 6)
    rest = leaves.run(**PRICES)
    assert (rest.ok, len(server.asked)) == (6, 6)
    assert estimate.cost == pytest.approx(run.cost + rest.cost, rel=0.25)


@pytest.mark.parametrize(("limit", "sent"), [(10, 0), (60, 1)])
def test_max_cost_holds_from_the_first_request_however_an_image_is_counted(
    leaves, server, answer, text, limit, sent
):
    leaves.add("b", text)
    server.say(answer(text, usage=(48_500, 200)))
    run = leaves.run("openai:gpt-4o-mini", max_cost=limit, **PRICES)
    assert len(server.asked) == sent and run.cost <= limit and "might cost up to $52" in run.stopped


def test_crops_of_a_page_are_asked_for_together(leaves, server, answer, example_text):
    lines = example_text.split("\n")
    together = threading.Barrier(len(lines), timeout=60)
    server.answer = lambda asked: (together.wait(), answer(next(x for x in lines if x in asked.prompt)))[1]
    reading = leaves.read(by="line", prior="witness")
    assert [reply.text for reply in reading.replies] == reading.text.split("\n") == lines


def test_max_cost_needs_prices(leaves):
    with pytest.raises(UsageError, match="price_input"):
        leaves.run(CLOUD, max_cost=1)


def test_spent_quota_leaves_pages_waiting(leaves, server, answer, text, cli):
    for name in "bcd":
        leaves.add(name, text)
    server.say(text, answer(status=429, body={"error": {"code": "insufficient_quota"}}))
    done = cli("transcribe", "scans", "-o", "out", "--engine", leaves.engine(), "--jobs", "1", "--no-guards")
    assert (done.returncode, len(server.asked)) == (1, 2)
    assert "1 ok, 3 waiting" in done.stdout and "quota is spent" in done.stderr


def test_page_under_way_is_finished_when_the_quota_is_spent(leaves, server, answer, text, monkeypatch):
    leaves.add("b", text)
    stopped, stop = threading.Event(), Ledger.stop
    monkeypatch.setattr(Ledger, "stop", lambda *given: (stop(*given), stopped.set()))
    spent = answer(status=429, body={"error": {"code": "insufficient_quota"}})
    server.answer = lambda asked: (stopped.wait(60), answer(text))[1] if asked is server.asked[0] else spent
    run = leaves.run()
    assert (run.ok, run.waiting) == (1, 1)


def test_more_requests_than_cores_are_under_way_and_two_runs_pay_once(leaves, server, answer, text):
    for name in range(11):
        leaves.add(str(name), text)
    together = threading.Barrier(12, timeout=60)
    server.answer = lambda asked: (together.wait(), answer(text))[1]
    with ThreadPoolExecutor() as threads:
        runs = list(threads.map(lambda _: leaves.run(), range(2)))
    assert ([run.ok for run in runs], len(server.asked)) == ([12, 12], 12)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_interrupted_run_waits_for_what_it_has_paid_for(leaves, server, answer, text):
    signal.signal(
        signal.SIGINT, signal.default_int_handler
    )  # a background job ignores it, as would its child
    asked, released = threading.Event(), threading.Event()
    server.answer = lambda _: (asked.set(), released.wait(60), answer(text))[2]
    engine = leaves.engine("openai:gpt-4.1-mini")
    command = [sys.executable, "-m", "collatio", "transcribe", "scans", "-o", "out", "--no-guards"]
    with subprocess.Popen([*command, "--engine", engine], stderr=subprocess.PIPE, text=True) as process:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        assert "paid replies" in process.stderr.readline()
        released.set()
        assert process.wait(60) == 130
    assert (leaves.run("openai:gpt-4.1-mini", guards=False).ok, len(server.asked)) == (1, 1)


def test_shuffled_prior_is_another_pages(leaves, server):
    leaves.add("b", "Quite other words stand here.")
    leaves.run(prior="witness", ablation="shuffled-prior")
    limits = {"other words" in asked.prompt: asked.body["max_tokens"] for asked in server.asked}
    assert limits[True] > limits[False]  # the long page was shown the short page's text


def test_paid_prior_serves_its_own_run_too(leaves, server, text):
    prior = leaves.engine("vllm:first")
    assert leaves.run(prior=prior).ok == 1
    assert [asked.body["model"] for asked in server.asked] == ["first", "model"]
    assert text in server.asked[1].prompt
    assert (next(leaves.run("vllm:first").pages()).chosen, len(server.asked)) == (prior, 2)


@pytest.mark.parametrize("how", ["option", "mark", "settings", "rights", "earlier run", "prior"])
def test_restricted_collection_stays_here(leaves, server, how):
    engine, options = CLOUD, {"restricted": how in ("option", "prior")}
    if how == "mark":
        (leaves.scans / "RESTRICTED.txt").touch()
    elif how == "settings":
        (leaves.scans / "collatio.toml").write_text("restricted = true")
    elif how == "rights":
        (leaves.root / "m.csv").write_text("document,rights\nscans,Restricted until 2040\n")
        options["metadata"] = leaves.root / "m.csv"
    elif how == "earlier run":
        assert leaves.run(restricted=True).ok == 1
        server.asked.clear()
        server.greetings.clear()
    elif how == "prior":
        engine, options["prior"] = "vllm:model", leaves.engine(CLOUD)
    with pytest.raises(UsageError, match="is restricted by"):
        leaves.run(engine, **options)
    assert not server.asked and not server.greetings


def test_engine_named_in_the_settings(leaves, server, tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf" / "mine.txt").write_text("Read.")
    (tmp_path / "conf" / "s.toml").write_text(
        f'[engines.big]\nengine = "{leaves.engine()}"\nprompt = "mine.txt"\nby = "line"\nextra.seed = 7\n',
        "utf-16",
    )
    assert next(leaves.run("big", settings="conf/s.toml", by="page").pages()).chosen == "big"
    assert [(asked.prompt, asked.body["seed"]) for asked in server.asked] == [("Read.", 7)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("restrcted = true", "restrcted: no such setting; use restricted"),
        ("[engines.x]\nengine = 'builtin'\napi_key = 'sk-secret'", "keys stay in the environment"),
        ("[engines.x]\nengine = 'builtin'\nkey_env = 'sk-secret'", "keys stay in the environment"),
        ("[engines.x]\nby = 'page'", "engines.x.engine: Field required"),
        ("[engines.x]\nengine = 'vllm:m'\nprior = 'x'", "in a circle"),
        ('[engines.x]\nprompt = "C:\\Users"', "single quotes"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * 2**21, "limit of 1 MB"),
    ],
    ids=range(8),
)
def test_bad_settings(tmp_path, content, message):
    (tmp_path / "s.toml").write_text(content)
    with pytest.raises(UsageError, match=message) as refusal:
        load(tmp_path / "s.toml")
    assert "s.toml" in str(refusal.value) and "secret" not in str(refusal.value)


def test_settings_cannot_redefine_a_kind(leaves, tmp_path):
    (tmp_path / "collatio.toml").write_text(f'[engines.builtin]\nengine = "{leaves.engine()}"')
    with pytest.raises(UsageError, match="choose another name"):
        leaves.run("builtin")


def test_listing_says_what_each_engine_lacks(leaves, server, tmp_path, monkeypatch):
    from typer.testing import CliRunner

    from collatio.cli import app

    monkeypatch.setenv("MISTRAL_API_KEY", "k")
    (tmp_path / "collatio.toml").write_text('[engines.x]\nengine = "files:nowhere"')
    found = {
        each["name"]: each for each in json.loads(CliRunner().invoke(app, "engines --json").stdout)["engines"]
    }
    assert found["builtin"]["usable"] and found["vllm"]["usable"] and found["mistral"]["remote"]
    assert "GEMINI_API_KEY" in found["gemini"]["lacks"] and "no such folder" in found["x"]["lacks"]
    assert len(server.greetings) == 3


def test_unmatched_metadata_is_reported(leaves, tmp_path):
    (tmp_path / "m.csv").write_text("page,label\nzz,1r\n")
    said = []
    collatio.transcribe("scans", "out", metadata="m.csv", dry_run=True, report=said.append)
    assert len(said) == 1 and "zz" in said[0]
