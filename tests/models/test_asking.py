import pytest
from pydantic import BaseModel

from collatio.engines.models.asking import Assistant
from collatio.errors import InputError, StopError, UsageError
from collatio.llm import Blind
from collatio.workspace import Workspace


class Title(BaseModel):
    title: str | None


@pytest.fixture
def opened(leaves):
    leaves.run(f"files:{leaves.alto}", witness=None, jobs=1)
    workspace = Workspace(leaves.out)
    pages = list(workspace.pages())

    def open_(engine="vllm:model", **options):
        return Assistant(leaves.engine(engine), workspace, pages, **options)

    open_.page = pages[0]
    return open_


def test_each_dialect_gets_the_image_and_the_shape_and_is_paid_once(opened, server):
    server.say('<think>{"title": "no"}</think>Here {it} is:\n```json\n{"title": "De anima \\ud800"}\n```')
    for kind, field in (("vllm", "response_format"), ("ollama", "format"), ("gemini", "responseJsonSchema")):
        server.asked.clear()
        for _ in range(2):
            model = opened(f"{kind}:model")
            answer = model.ask("Title?", Title, model.images.page(opened.page))
            assert answer.value == Title(title="De anima ?")
        (asked,) = server.asked
        assert asked.image.startswith(b"\xff\xd8") and field in asked.body.get("generationConfig", asked.body)
        assert model.ledger.tokens_in == 0


@pytest.mark.parametrize("first", ["no idea", '{"title": "' + "et cetera " * 200, "cut"])
def test_a_bad_reply_is_asked_for_once_more(opened, server, answer, first):
    bad = answer(first, finish="length" if first == "cut" else "stop")
    server.say(bad, '{"title": null}')
    assert opened().ask("Title?", Title).value == Title(title=None)
    server.say(bad)
    failed = opened().ask("Another?", Title)
    assert failed.value is None and len(failed.replies) == 2


def test_servers_that_take_no_shape_or_no_image(opened, server, answer):
    def reply(asked):
        if asked.image:
            return answer("image input is not supported", status=500)
        return (
            answer("unknown field", status=400)
            if "response_format" in asked.body
            else answer('{"title": "A"}')
        )

    server.answer, model = reply, opened()
    with pytest.raises(Blind):
        model.ask("Title?", Title, model.images.page(opened.page))
    assert [model.ask(prompt, Title).value.title for prompt in "12"] == ["A", "A"]
    assert not model.sees and len(server.asked) == 4


def test_limits_and_refusals(opened, leaves, server):
    with pytest.raises(StopError, match="max-cost"):
        opened(price_output=1000, max_cost=0.01).ask("Title?", Title)
    for engine, message in (("builtin", "only reads"), ("vllm:olmOCR-2", "only reads"), ("x", "not a known")):
        with pytest.raises(UsageError, match=message):
            opened(engine)
    for folder in (leaves.out, leaves.scans):
        (folder / "RESTRICTED").touch()
        with pytest.raises(UsageError, match="restricted by"):
            opened("ollama:model-cloud")
        with pytest.raises(UsageError, match="restricted by"):
            Assistant(leaves.engine("ollama:model-cloud"), [folder / "a.txt"])
        opened()
        (folder / "RESTRICTED").unlink()
    leaves.add("a", "another page")
    with pytest.raises(InputError, match="no longer"):
        opened().images.page(opened.page)
    assert not server.asked
