"""`--batch`, with the makers' SDKs against the stand-in."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import collatio
from collatio.errors import UsageError
from collatio.llm import batch_services, batches

OPENAI, GEMINI = "openai:gpt-4.1-mini", "gemini:gemini-3.5-flash"
PRICES = {"price_input": 1000, "price_output": 1000}  # a reply costs $0.55 in a batch
WIDTHS = {"a": 600, "b": 601, "c": 602}  # by which the server tells the pages apart
both = pytest.mark.parametrize("engine", [OPENAI, GEMINI])


@pytest.fixture
def run(leaves, text):
    for name, width in WIDTHS.items():
        leaves.add(name, text, (width, 800))
    return lambda engine=OPENAI, **options: leaves.run(
        engine, **{"batch": True, "jobs": 1, **PRICES, **options}
    )


def sizes(server):
    return [len(batch.asked) for batch in server.batches.values()]


@both
def test_submit_wait_collect(run, leaves, server, text, engine, monkeypatch):
    monkeypatch.setattr(batch_services.Service, "most_requests", 2)
    first = run(engine)
    assert (first.waiting, first.failed, first.cost, sizes(server)) == (3, 0, 0, [2, 1])
    assert "3 requests are awaited" in first.deferred and not list(leaves.out.glob("*.txt"))
    assert (run(engine).waiting, sizes(server)) == (3, [2, 1])
    server.finish()
    last = run(engine)
    assert (last.ok, last.deferred, last.cost) == (3, None, pytest.approx(1.65))
    assert {(page.text, page.readings[-1].cost) for page in last.pages()} == {(text, 0.55)}
    assert not server.asked and not server.files
    assert not list((leaves.out / ".collatio" / "batches").rglob("*.*"))


def test_batches_keep_within_the_size_limit(run, server, monkeypatch):
    monkeypatch.setattr(batch_services.Service, "most_bytes", 100_000)
    run(by="line")
    assert len(server.files) > 1 and max(map(len, server.files.values())) <= 100_000
    assert sum(sizes(server)) == 3 * 11


@both
def test_request_is_the_one_that_would_be_streamed(leaves, server, engine):
    leaves.run(engine, batch=True, family="churro")
    leaves.read(engine, family="churro")
    (batched,), (streamed,) = server.batches["batch0"].asked.values(), server.asked
    assert (batched.image, batched.prompt) == (streamed.image, streamed.prompt)
    for asked in (batched, streamed):
        for name in ("contents", "stream", "stream_options"):
            asked.body.pop(name, None)
        asked.body.get("systemInstruction", {}).pop("role", None)
    assert batched.body == streamed.body


@both
def test_only_what_failed_or_expired_goes_again(run, server, answer, text, engine):
    run(engine)
    server.say(text, answer("busy", status=500), text)
    server.finish("expired", most=2)
    again = run(engine)
    assert (again.ok, again.waiting, sizes(server)) == (1, 2, [3, 2]) and "2 unanswered" in again.deferred
    server.finish()
    assert (run(engine).ok, sizes(server)) == (3, [3, 2])


@both
def test_guards_apply(run, server, answer, text, engine):
    run(engine)
    blocked = answer("", finish="content_filter" if engine == OPENAI else "RECITATION")
    looping = answer(text[:80] + " the same again," * 99, finish="length")
    answers = dict(zip(WIDTHS.values(), (looping, blocked, answer("bad", status=400)), strict=True))
    server.answer = lambda asked: answers[asked.size[0]]
    server.finish()
    second = run(engine)
    assert (second.waiting, second.flagged, second.failed, sizes(server)) == (1, 1, 1, [3, 1])
    assert "400: bad" in second.failures["c"]
    server.say(text)
    server.finish()
    looped, refused, _ = run(engine).pages()
    assert (looped.text, [reply.finish for reply in looped.readings[-1].replies]) == (
        text,
        ["length", "stop"],
    )
    assert refused.flags[0].kind == "refusal"
    assert (run(engine).deferred is not None, sizes(server)) == (True, [3, 1, 1])


def test_page_too_large_goes_by_region(leaves, server, answer, text):
    server.say(answer("context_length_exceeded", status=400), *text.split("\n\n"))
    for _ in range(2):
        assert leaves.run(OPENAI, batch=True, jobs=1).waiting == 1
        server.finish()
    assert (next(leaves.run(OPENAI, batch=True).pages()).text, sizes(server)) == (text, [1, 2])


@both
def test_lost_answer_starts_no_second_batch(run, server, engine):
    server.starting = lambda _: "drop"
    assert "not known whether" in run(engine).deferred
    server.finish()
    assert (run(engine).ok, sizes(server)) == (3, [3])


def test_killed_run_starts_no_second_batch(leaves, server):
    command = [sys.executable, "-m", "collatio", "transcribe", "scans", "-o", "out", "--no-guards", "--batch"]
    started, unlisted = threading.Event(), []
    server.starting = lambda batch: (unlisted.append(batch), started.set(), server.closing.wait())
    with subprocess.Popen([*command, "--engine", leaves.engine(OPENAI)]) as process:
        assert started.wait(60)
        process.kill()
    assert "seems not to have started" in leaves.run(OPENAI, guards=False, batch=True).deferred
    (server.batches["batch0"],) = unlisted
    assert leaves.run(OPENAI, guards=False, batch=True).waiting == 1
    server.finish()
    assert (leaves.run(OPENAI, guards=False, batch=True).ok, sizes(server)) == (1, [1])


def test_batch_that_never_started_goes_again(run, server, answer, monkeypatch):
    server.starting = lambda _: answer(status=500)
    run()
    server.starting = lambda _: None
    monkeypatch.setattr(batches, "_IN_DOUBT", -1)
    assert (run().waiting, sizes(server), len(server.files)) == (3, [3], 1)


@both
def test_refused_batch_stops_the_run(run, server, answer, engine):
    server.starting = lambda _: answer("no room", status=429)
    assert "no room" in run(engine).stopped and not server.files
    server.starting = lambda _: None
    assert (run(engine).stopped, sizes(server)) == (None, [3])


def test_full_queue_makes_smaller_batches(run, server):
    run()
    batch = server.batches["batch0"]
    batch.state, batch.fault = "failed", {"code": "token_limit_exceeded", "message": "Enqueued token limit"}
    assert "2 requests are not sent: the account's batch queue is full" in run().deferred
    server.finish()
    assert (run().ok, sizes(server)) == (1, [3, 1, 1])


def test_batch_of_another_key_is_not_sent_again(run, server):
    run()
    server.batches.clear()
    assert "not known to this key" in run().deferred and not server.batches


def test_max_cost_covers_all_the_runs(run, server, answer, text):
    assert run(dry_run=True).cost == pytest.approx(run(dry_run=True, batch=False).cost / 2)
    for _ in range(2):
        assert "raise --max-cost" in run(max_cost=4).deferred and sizes(server) == [1]
    server.say(answer(text, usage=(4000, 100)))
    server.finish()
    for cost in (2.05, 0):
        again = run(max_cost=4)
        assert (again.ok, again.cost, sizes(server)) == (1, cost, [1]) and "--max-cost" in again.stopped
    assert (run(max_cost=20).stopped, sizes(server)) == (None, [1, 2])


@pytest.mark.parametrize(("budget", "sent"), [(1, 3), ("$2.2", 2)])
def test_escalation(run, leaves, server, budget, sent):
    (leaves.root / "cheap").mkdir()
    for name in "abc":
        (leaves.root / "cheap" / f"{name}.txt").write_text("I'm sorry, but I cannot transcribe this image.")
    (leaves.root / "collatio.toml").write_text(
        f'[engines.dear]\nengine = "{leaves.engine(OPENAI)}"\nbatch = true\nprice_page = 2\n'
    )
    for _ in range(4):
        last = leaves.run("files:cheap", escalate="dear", budget=budget)
        server.finish()
    assert [page.chosen for page in last.pages()].count("dear") == sum(sizes(server)) == sent
    assert (last.stopped, last.deferred) == (None, None)


def test_run_without_the_option_pays_for_nothing_twice(run, server):
    run()
    assert (run(batch=False).waiting, server.asked) == (3, [])
    server.finish("expired", most=2)
    last = run(batch=False)
    assert (last.ok, len(server.asked), sizes(server)) == (3, 1, [3])
    assert sorted(page.readings[-1].cost > 1 for page in last.pages()) == [False, False, True]


def test_two_runs_at_once_submit_once(run, server):
    with ThreadPoolExecutor() as threads:
        assert [each.waiting for each in threads.map(lambda _: run(), range(2))] == [3, 3]
    assert sum(sizes(server)) == 3


def test_collated_engines_submit_in_one_run(leaves, server, text):
    options = {"engine": [leaves.engine(OPENAI), leaves.engine(GEMINI)], "witness": f"files:{leaves.alto}"}
    assert (collatio.transcribe("scans", "out", batch=True, **options).waiting, sizes(server)) == (1, [1, 1])
    server.finish()
    assert (
        next(collatio.transcribe("scans", "out", batch=True, **options).pages()).text.split() == text.split()
    )


def test_what_cannot_go_in_a_batch(run, server):
    with pytest.raises(UsageError, match="needs an engine with a batch API"):
        run("vllm:model")
    with pytest.raises(UsageError, match="is restricted by"):
        run("openai:model-cloud", restricted=True)
    assert not server.files and not server.greetings


@both
def test_translation(leaves, server, engine, cli):
    leaves.add("a", "Gallia est omnis divisa in partes tres.")
    collatio.transcribe("scans", "out", engine=f"files:{leaves.alto}", guards=False)
    english = "All Gaul is divided into three parts."
    server.say(json.dumps({"translation": english}))
    first = collatio.translate("out", engine=leaves.engine(engine), batch=True)
    assert (first.waiting, first.failed, sizes(server)) == (1, 0, [1]) and "1 request is" in first.deferred
    waiting = cli("translate", "out/a", "--engine", leaves.engine(engine), "--batch")
    assert (waiting.returncode, waiting.stdout) == (1, "") and "Run the same command" in waiting.stderr
    server.finish()
    done = cli("translate", "out/a", "--engine", leaves.engine(engine), "--batch")
    assert (done.returncode, done.stdout.strip(), sizes(server), server.asked) == (0, english, [1], [])
