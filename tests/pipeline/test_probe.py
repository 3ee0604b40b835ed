"""The probe, on a stand-in model whose errors depend on what it is shown."""

import io
import json
import runpy
import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import collatio
from collatio.errors import StopError, UsageError
from collatio.pipeline.probing.sampling import Sighting, most_useful
from collatio.scoring.choosing import Way, choose
from collatio.settings.plan import Kind

ROUTING = runpy.run_path(Path(__file__).with_name("test_routing.py"))
answer, server, shelf = ROUTING["answer"], ROUTING["server"], ROUTING["shelf"]
PRINT, HAND = Kind("print", "Latn"), Kind("hand", "Latn")


def spoilt(text, every):
    return "".join("x" if at % every == 0 and c.isalpha() else c for at, c in enumerate(text))


def probe(shelf, **options):
    options = {"witness": f"files:{shelf.alto}", "jobs": 1, "gold": "gold", **options}
    return collatio.probe(shelf.scans, "PLAN.toml", **options)


def test_a_prior_is_planned_only_for_the_style_where_it_is_recoverable(shelf, server, answer):
    shelf.fill(sorted(set(" ".join(shelf.texts.values()).split())), [3] * 10)
    shelf.files("gold")
    first = shelf.files("first", **{name: spoilt(text, 5) for name, text in shelf.texts.items()})
    images = [Image.open(shelf.scans / f"{name}.png") for name in shelf.texts]

    def reply(asked):
        shown = Image.open(io.BytesIO(asked.image)).convert("L").resize(images[0].size)
        number = np.argmin([np.square(np.asarray(shown, float) - np.asarray(each)).sum() for each in images])
        text = shelf.texts[f"p{number}"]
        if spoilt(text, 5) not in asked.prompt:
            return answer(spoilt(text, 10), usage=(1000, 100))
        return answer(text if number < 5 else spoilt(text, 3), usage=(1100, 100))

    server.answer = reply
    styles = [f"{'naskh' if at < 5 else 'maghribi'}={name}" for at, name in enumerate(shelf.texts)]
    options = {"engine": shelf.engine(), "prior": first, "style": styles, "preprocess": (), "price_input": 2}
    found = probe(shelf, guards=False, **options)
    assert {each.kind: each.verdict for each in found.recoveries} == {
        "naskh": "recoverable",
        "maghribi": "harmful",
    }
    assert [(each.improved, each.worsened) for each in found.recoveries] == [(1, 0), (0, 1)]
    assert found.chosen == shelf.engine() and [rule.kind for rule in found.rules] == ["naskh"]
    assert found.candidates[0].projected_cost == pytest.approx(10 * 0.002)
    assert found.projected_cost == pytest.approx(5 * 0.002 + 5 * 0.0022)

    asked = len(server.asked)
    again = probe(shelf, guards=False, **options)
    assert len(server.asked) == asked and again.candidates == found.candidates

    run = collatio.transcribe(shelf.scans, shelf.out, plan="PLAN.toml", jobs=1)
    assert [page.text == shelf.texts[page.name] for page in run.pages()] == [True] * 5 + [False] * 5


def test_variants_are_tried_and_the_unchanged_engine_wins_a_tie(shelf, server):
    shelf.files("gold", p1=None, p2=None, p4=None)
    server.say(shelf.texts["p0"])
    Path("terse.txt").write_text("Copy the page.", "utf-8")
    options = {"engine": shelf.engine(), "prompt": "terse.txt", "max_pixels": 50_000, "guards": False}
    found = probe(shelf, gpu_hour=3.6, **options)
    assert [each.name.removeprefix(shelf.engine()) for each in found.candidates] == [
        "",
        ", prompt terse.txt",
        ", sharpen",
        ", 50,000 pixels",
    ]
    assert len({asked.image for asked in server.asked}) == 6
    assert sum(asked.prompt.startswith("Copy the page.") for asked in server.asked) == 2
    assert found.chosen == shelf.engine() and found.candidates[0].cost > 0
    assert not found.sure and "too small" in found.verdict and list(found.to_transcribe) == ["p1", "p2", "p4"]
    with pytest.raises(StopError, match="--max-cost"):
        probe(shelf, cache="other", price_page=1, max_cost=3, **options)


def test_without_gold_it_picks_pages_and_then_learns_from_those_checked(shelf):
    engines = [shelf.files("poor", p1=None), shelf.files("good")]
    found = probe(shelf, gold=None, engine=engines)
    assert found.chosen == engines[1] and not found.sure and found.cer is None
    assert list(found.to_transcribe) == list(shelf.texts)

    def check(page):
        page.correction = collatio.page.Correction(text=shelf.texts["p1"], checked=True)

    collatio.Workspace(found.cache).update("p1", check)
    Path("PLAN.toml").write_text("# mine", "utf-8")
    found = probe(shelf, gold=None, engine=engines)
    assert [(page.name, page.rates) for page in found.pages] == [("p1", [1, 0])]
    assert list(found.to_transcribe) == ["p0", "p2", "p3", "p4"]
    assert Path("PLAN-old1.toml").read_text("utf-8") == "# mine"


def test_the_run_takes_over_the_pages_that_were_checked_for_the_probe(shelf):
    poor, dear = shelf.files("poor", p1=None, p4=None), shelf.files("dear")
    cache = collatio.Workspace(probe(shelf, gold=None, engine=poor).cache)

    def correct(workspace, name, text, checked=True):
        correction = collatio.page.Correction(text=text, checked=checked)
        workspace.update(name, lambda page: setattr(page, "correction", correction))

    correct(cache, "p1", shelf.texts["p1"])
    correct(cache, "p2", "half done", checked=False)
    assert any(
        "p2" in each and "not marked" in each for each in probe(shelf, gold=None, engine=poor).warnings
    )
    shelf.route(plan="PLAN.toml", escalate=dear, budget=0.2)
    assert (shelf.page("p1").text, shelf.page("p1").correction.checked) == (shelf.texts["p1"], True)
    assert (shelf.page("p2").text, shelf.sent(dear)) == ("half done", {"p4"})
    correct(collatio.Workspace(shelf.out), "p1", "better still")
    shelf.route(plan="PLAN.toml")
    assert shelf.page("p1").text == "better still"


def test_the_command_writes_a_plan_and_a_report(tmp_path, example, cli):
    folder = tmp_path / '<b>"\n'
    folder.mkdir()
    (folder / "page.txt").write_text(example.with_suffix(".gt.txt").read_text("utf-8"), "utf-8")
    engine = f"files:{folder}"
    arguments = ["probe", example, "--gold", example.parent, "--engine", engine, "--jobs", 1]
    found = json.loads(cli(*arguments, "--json", cwd=tmp_path).stdout)
    assert found["cer"] == 0
    assert tomllib.loads((tmp_path / "PLAN.toml").read_text("utf-8")) == {"format": 1, "engine": engine}
    report = (tmp_path / "PLAN.html").read_text("utf-8")
    assert "&lt;b&gt;" in report and "<b>" not in report
    assert "cannot tell" in cli(*arguments, cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"prior": "builtin"}, "is a model"), ({"style": "naskh"}, "pattern"), ({"gold": "scans"}, "holds no")],
)
def test_unsound_options_are_refused(shelf, options, cause):
    with pytest.raises(UsageError, match=cause):
        probe(shelf, **options)


def test_gold_from_a_restricted_workspace_restricts_the_probe(shelf, server, monkeypatch):
    monkeypatch.setattr("collatio.llm.address.Address.remote", True)  # though it is the stand-in
    shelf.route(shelf.files("cheap"), restricted=True)
    with pytest.raises(UsageError, match="restricted"):
        probe(shelf, gold=shelf.out, engine=shelf.engine())
    assert not server.greetings


def errors(*means, pages=12, seed=0):
    edits = np.random.default_rng(seed).poisson(means, (pages, len(means)))
    return edits.astype(float), np.full(pages, 1000.0)


def test_the_simpler_way_wins_only_within_the_noise():
    ways = [Way((0,)), Way((1,))]
    close, clear = choose(*errors(50, 49), [PRINT] * 12, ways), choose(*errors(50, 30), [PRINT] * 12, ways)
    assert (close.usual, clear.usual, clear.is_sure) == (0, 1, True)
    assert not choose(*errors(50, 30, pages=4), [PRINT] * 4, ways).is_sure
    assert sum(choose(*errors(3, 3, seed=seed), [PRINT] * 12, ways).is_sure for seed in range(20)) <= 6


def test_each_kind_of_page_gets_its_own_best_way():
    (printed, lengths), (written, _) = errors(10, 20), errors(300, 100)
    choice = choose(
        np.vstack([printed, written]), np.tile(lengths, 2), [PRINT] * 12 + [HAND] * 12, [Way()] * 2
    )
    assert (choice.way(PRINT), choice.way(HAND), choice.way(Kind("table"))) == (0, 1, 1)


def test_the_pages_to_transcribe_cover_kinds_and_difficulties():
    seen = {f"print{at}": Sighting(PRINT, 1000, at / 100) for at in range(90)}
    seen |= {"letter": Sighting(HAND, 2000, 0.2), "blank": Sighting(Kind(), 0, 0)}
    chosen = most_useful(seen)
    assert chosen == [*(f"print{at}" for at in range(5, 90, 10)), "letter"]
