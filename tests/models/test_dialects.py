"""Each server's dialect, over real HTTP."""

import socket

import pytest

from collatio.engines import Options, make_engine
from collatio.errors import StopError, UsageError
from collatio.llm.address import Address
from collatio.llm.faults import complaint
from collatio.llm.pacing import Pace

STREAMING = ["vllm:m", "llamacpp:m", "openai:m", "ollama:m", "gemini:m"]


def kinds(reading):
    return [flag.kind for flag in reading.flags]


@pytest.mark.parametrize(
    ("engine", "path"),
    [
        ("vllm:m", "/v1/chat/completions"),
        ("llamacpp:m", "/v1/chat/completions"),
        ("openai:m", "/v1/chat/completions"),
        ("ollama:m:8b", "/api/chat"),
        ("gemini:m", "/v1beta/models/m:streamGenerateContent?alt=sse"),
        ("mistral:mistral-ocr-latest", "/v1/ocr"),
    ],
)
def test_sound_page(leaves, server, text, engine, path):
    reading = leaves.read(engine)
    (asked,) = server.asked
    assert (reading.text, reading.finish, reading.flags, asked.path) == (text, "stop", [], path)
    assert asked.image.startswith(b"\xff\xd8") and reading.replies[0].text == text
    assert (reading.tokens_in, reading.tokens_out) == ((0, 0) if "ocr" in path else (1000, asked.sent))


def test_ollama_gets_a_context_that_holds_the_page(leaves, server):
    leaves.read("ollama:glm-ocr", by="page")
    options = server.asked[0].body["options"]
    assert (options["num_ctx"], options["temperature"], options["repeat_penalty"]) == (16_384, 0, 1.1)


def test_reasoning_models_get_only_fields_that_they_take(leaves, server):
    leaves.read("openai:gpt-5-mini")
    assert {"temperature", "max_tokens"}.isdisjoint(server.asked[0].body)
    assert server.asked[0].body["max_completion_tokens"] > 4096


def test_limit_stays_within_the_servers_context(leaves, server, answer):
    server.greeting = answer(body={"data": [{"id": "model", "max_model_len": 4000}]})
    leaves.run(guards=False)
    assert 2500 < server.asked[0].body["max_tokens"] < 4000 - 600 * 800 / 28**2


def test_server_that_cannot_stream(leaves, server, answer, text):
    server.say(answer(body={"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}))
    assert leaves.read().text == text


@pytest.mark.parametrize("engine", STREAMING)
@pytest.mark.parametrize("fault", ["drop", "stall"])
def test_broken_stream_is_asked_for_again(leaves, server, answer, text, engine, fault):
    server.say(answer(text[:90], fault=fault), text)
    reading = leaves.read(engine, timeout=1 if fault == "stall" else 60)
    assert (reading.text, reading.flags) == (text, [])
    broken, *_, sound = reading.replies  # on a busy machine, any request may outlast the short timeout
    assert (broken.finish, sound.finish) == ("error", "stop")
    assert broken.text == text[:90] or fault == "stall"


@pytest.mark.parametrize("engine", STREAMING)
def test_no_finish_reason_is_no_success(leaves, server, answer, text, engine):
    server.say(answer(text, finish=None))
    reading = leaves.read(engine)
    assert (reading.text, reading.finish, kinds(reading), len(server.asked)) == (
        text,
        "length",
        ["truncated"],
        2,
    )


@pytest.mark.parametrize(
    ("engine", "reason"),
    [
        ("gemini:m", "RECITATION"),
        ("gemini:m", "SAFETY"),
        ("gemini:m", "prompt:PROHIBITED_CONTENT"),
        ("openai:m", "content_filter"),
        ("openai:m", "content_filter: RECITATION"),
    ],
)
def test_block_is_a_refusal_that_the_witness_makes_good(leaves, server, answer, example_text, engine, reason):
    server.say(answer(finish=reason))
    reading = leaves.read(engine)
    assert (reading.text, reading.finish, kinds(reading)) == (example_text, "refused", ["refusal", "filled"])
    assert reason.removeprefix("prompt:") in reading.flags[0].note and len(server.asked) == 1


@pytest.mark.parametrize("engine", ["vllm:m", "ollama:m", "gemini:m", "mistral:m"])
def test_busy_server_is_waited_for(leaves, server, answer, text, engine):
    server.say(answer(status=429, headers={"Retry-After": "0"}), answer(status=500), text)
    assert (leaves.read(engine).text, len(server.asked)) == (text, 3)


@pytest.mark.parametrize(
    ("headers", "body", "wait"),
    [
        ({"retry-after": "7"}, None, 7),
        ({"retry-after": "7", "retry-after-ms": "6500"}, None, 6.5),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, None, 0),
        ({"retry-after": "soon"}, None, None),
        ({}, {"error": {"details": [{"retryDelay": "12.5s"}]}}, 12.5),
    ],
)
def test_wait_is_the_servers(headers, body, wait):
    assert complaint(429, body, headers, "").wait == wait


@pytest.mark.parametrize(
    ("engine", "status", "error", "cause"),
    [
        ("openai:m", 401, {"message": "Incorrect key sk-secret"}, "refuses the key"),
        ("openai:m", 429, {"code": "insufficient_quota", "message": "for sk-secret"}, "quota is spent"),
        ("gemini:m", 400, {"message": "API key not valid."}, "refuses the key"),
        ("gemini:m", 429, {"details": [{"violations": [{"quotaId": "RequestsPerDay"}]}]}, "quota is spent"),
        ("ollama:m", 404, "model 'm' not found", "no such model"),
    ],
)
def test_what_no_retry_can_mend_stops_at_once(
    leaves, server, answer, monkeypatch, engine, status, error, cause
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    server.say(answer(status=status, body={"error": error}))
    with pytest.raises(StopError, match=cause) as stop:
        leaves.read(engine)
    assert len(server.asked) == 1 and "sk-secret" not in str(stop.value)


@pytest.mark.parametrize("engine", ["vllm:m", "gemini:m"])
def test_redirect_is_not_followed(leaves, server, answer, engine):
    server.say(answer(status=307, headers={"Location": f"{server.url}/elsewhere"}))
    with pytest.raises(StopError, match="redirects"):
        leaves.read(engine)
    assert len(server.asked) == 1


@pytest.mark.parametrize("body", [[1], {"choices": [7]}, {"choices": [{"delta": {"content": 7}}]}, {"x": 1}])
def test_nonsense_fails_the_page(leaves, server, answer, body):
    server.say(answer(body=body))
    reading = leaves.read()
    assert (reading.finish, reading.text) == ("error", "") and "a.png" in reading.error


@pytest.mark.parametrize("kind", ["vllm", "ollama", "gemini", "mistral"])
def test_check_before_the_first_page(leaves, server, answer, kind):
    server.greeting = answer(status=401)
    with pytest.raises(UsageError, match=r"refuses the key.*_API_KEY"):
        leaves.run(f"{kind}:m")
    assert not server.asked and not leaves.out.exists()


def test_server_that_is_not_running(server):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(UsageError, match="Is the server running"):
            make_engine(f"vllm:m@127.0.0.1:{silent.getsockname()[1]}", Options()).check()


@pytest.mark.parametrize(
    ("kind", "argument", "url", "remote"),
    [
        ("vllm", "Qwen/Qwen3-VL-8B", "http://localhost:8000/v1", False),
        ("vllm", "m@http://[::1]:9/", "http://[::1]:9/v1", False),
        ("vllm", "m@node7.example:8000", "http://node7.example:8000/v1", True),
        ("vllm", "m@http://localhost.example/v1/chat/completions", "http://localhost.example/v1", True),
        ("ollama", "qwen3-vl:235b-cloud", "http://localhost:11434", True),
        ("openai", "@cf/m@https://host.example/ai", "https://host.example/ai", True),
        ("openai", "gpt-4.1", "https://api.openai.com/v1", True),
    ],
)
def test_address(kind, argument, url, remote):
    address = Address.parse(kind, argument)
    assert (address.url, address.remote) == (url, remote)


@pytest.mark.parametrize("kind", ["vllm", "openai"])
@pytest.mark.parametrize(
    "argument", ["", "m@http://u:secret@h.example", "m@https://h.example?key=secret", "m@h"]
)
def test_bad_address_is_refused_without_repeating_it(kind, argument):
    with pytest.raises(UsageError) as refusal:
        Address.parse(kind, argument)
    assert "secret" not in str(refusal.value)


def test_keys(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(UsageError, match="set OPENAI_API_KEY"):
        Address.parse("openai", "m").key()
    monkeypatch.setenv("OPENAI_API_KEY", " sk-1\n")
    monkeypatch.setenv("OTHER", "2")
    assert Address.parse("openai", "m").key() == "sk-1"
    assert Address.parse("openai", "m@http://host.example").key() == ""
    assert Address.parse("openai", "m@http://host.example", "OTHER").key() == "2"


def test_pace_grows_with_use_and_halves_once_for_a_burst_of_refusals():
    pace = Pace(2, 8)
    with pace.slot(bool), pace.slot(bool):
        pace.kept_up()
        pace.kept_up()
        with pace.slot(bool), pace.slot(bool):
            pace.overloaded(sent_at=0)
            pace.overloaded(sent_at=0)
        assert pace.limit == 2
        pace.kept_up()
    assert pace.limit == 2.5
