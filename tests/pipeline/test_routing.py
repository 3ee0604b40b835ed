"""Routing, with readings from files so that nothing depends on the reader's weights."""

import json
import random
import runpy
from pathlib import Path

import pytest

import collatio
from collatio.errors import UsageError
from collatio.page import Line, Reading, Region, corners
from collatio.pipeline.kinds import kind_of
from collatio.settings.plan import Budget, plan_of

MODELS = runpy.run_path(Path(__file__).parents[1] / "models" / "conftest.py")
answer, server = MODELS["answer"], MODELS["server"]
REFUSAL = "I'm sorry, but I cannot transcribe this image."


class Shelf(MODELS["Leaves"]):
    def fill(self, words, lengths):
        chance = random.Random(0)
        self.texts = {
            f"p{number}": "\n".join(" ".join(chance.sample(words, 7)) for _ in range(lines))
            for number, lines in enumerate(lengths)
        }
        for name, text in self.texts.items():
            self.add(name, text)

    def files(self, name, **changed):
        """An engine that reads every page rightly but those named. None leaves a page out."""
        (self.root / name).mkdir(exist_ok=True)
        for page, text in (self.texts | changed).items():
            if text is not None:
                (self.root / name / f"{page}.txt").write_text(text, "utf-8")
        return f"files:{name}"

    def route(self, engine=(), **options):
        options = {"witness": f"files:{self.alto}", "jobs": 1, **options}
        return collatio.transcribe(self.scans, self.out, engine=engine, **options)

    def page(self, name):
        return collatio.Workspace(self.out).page(name)

    def sent(self, to):
        pages = collatio.Workspace(self.out).pages()
        return {page.name for page in pages if any(s.sent and s.to == to for s in page.route)}


@pytest.fixture
def shelf(tmp_path, server, example_text, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = Shelf(tmp_path, server)
    made.fill(sorted({word for word in example_text.split() if word.isalpha()}), [4, 12, 5, 6, 9])
    return made


def test_the_budget_goes_where_most_errors_are_and_holds_across_runs(shelf):
    cheap, dear = shelf.files("cheap", p0=None, p4=None), shelf.files("dear")
    run = shelf.route(cheap, escalate=dear, budget=0.2)
    assert shelf.sent(dear) == {"p4"}  # the longer of the two
    assert (shelf.page("p4").chosen, shelf.page("p4").text) == (dear, shelf.texts["p4"])
    assert run.failed == 1 and run.escalated == {dear: 1} and list(run.for_person) == ["p0"]
    assert [(step.to, step.sent) for step in shelf.page("p0").route] == [
        (cheap, True),
        (dear, False),
        ("person", True),
    ]
    assert "went to others" in shelf.page("p0").route[1].why

    before = {path: path.read_bytes() for path in shelf.out.glob("p*")}
    assert shelf.route(cheap, escalate=dear, budget="20%").cost == 0
    assert {path: path.read_bytes() for path in shelf.out.glob("p*")} == before
    shelf.route(cheap, escalate=dear, budget=0.5, pages="1-2")  # half of all five, less the one spent
    assert shelf.sent(dear) == {"p0", "p4"} and not shelf.sent("person")


def test_crossed_outline_gives_way_to_its_box_and_is_flagged(shelf):
    bow_tie = '<Coords points="20,20 420,50 420,20 20,50"/>'
    line = f"<TextLine>{bow_tie}<TextEquiv><Unicode>rex</Unicode></TextEquiv></TextLine>"
    (shelf.root / "drawn").mkdir()
    (shelf.root / "drawn" / "p0.xml").write_text(
        f"<PcGts><Page><TextRegion>{line}</TextRegion></Page></PcGts>"
    )
    shelf.route("files:drawn", guards=False)
    page = shelf.page("p0")
    assert sorted(page.lines[0].polygon) == sorted(corners((20, 20, 420, 50)))
    assert (page.text, [flag.kind for flag in page.flags]) == ("rex", ["outline"])


def test_tiers_chain_and_a_page_that_all_fail_goes_to_a_person(shelf):
    first = shelf.files("first", p0=None, p1=None, p2=None)
    second, third = shelf.files("second", p0=REFUSAL, p1=None), shelf.files("third", p0=REFUSAL)
    run = shelf.route(first, escalate=[second, third, "person"], budget=[0.6, 0.4])
    assert shelf.sent(second) == {"p0", "p1", "p2"} and shelf.sent(third) == {"p0", "p1"}
    assert [shelf.page(name).chosen for name in ("p1", "p2", "p3")] == [third, second, first]
    assert "holds no transcription" in shelf.page("p1").route[1].why
    assert run.failed == 0 and list(run.for_person) == ["p0"]


def test_a_worse_reading_and_a_correction_are_not_overruled(shelf):
    cheap, dear = shelf.files("cheap"), shelf.files("dear", p1=REFUSAL)
    shelf.route(cheap)
    (shelf.out / "p2.txt").write_text("mine", "utf-8")
    for _ in range(2):
        shelf.route(cheap, escalate=dear, budget=1)
        assert shelf.sent(dear) == {"p0", "p1", "p3", "p4"}
        assert shelf.page("p1").chosen == cheap and "was kept" in shelf.page("p1").route[1].why
    assert shelf.page("p2").text == "mine"


def test_a_target_stops_the_spending_once_it_is_met(shelf):
    cheap, dear = shelf.files("cheap", p1=None), shelf.files("dear")
    run = shelf.route(cheap, escalate=dear, target="25%")
    assert shelf.sent(dear) == {"p1"} and run.expected_cer <= 0.25
    assert "target is met" in shelf.page("p0").route[1].why


def test_a_person_can_have_a_budget(shelf):
    cheap = shelf.files("cheap")
    for _ in range(2):
        run = shelf.route(cheap, escalate="person", budget=0.4)
        assert set(run.for_person) == shelf.sent("person") and len(run.for_person) == 2


def test_money_holds_across_runs(shelf, server, answer):
    cheap, dear = shelf.files("cheap", p1=None, p3=None), shelf.engine()
    server.answer = lambda _: answer(shelf.texts["p1" if len(server.asked) == 1 else "p3"])
    options = {"escalate": dear, "price_page": 1, "guards": False}
    assert shelf.route(cheap, budget="$2.5", dry_run=True, **options).cost == 2
    assert [shelf.route(cheap, budget="$2.5", **options).cost for _ in range(2)] == [2, 0]
    assert shelf.sent(dear) == {"p1", "p3"} and len(server.asked) == 2

    options["escalate"] += "/v1"  # another address is the same engine
    assert shelf.route(cheap, budget="$2.5", **options).cost == 0
    run = shelf.route(cheap, budget="9usd", max_cost=1, **options)
    assert run.cost == 1 and "--max-cost 1" in run.stopped and len(server.asked) == 3


def test_a_page_too_dear_for_the_budget_is_passed_over(shelf, server, answer):
    server.say(answer(shelf.texts["p0"], usage=(0, 1000)))
    cheap = shelf.files("cheap", p0=None, p1=None)
    options = {"escalate": shelf.engine(), "price_output": 1000}
    shelf.route(cheap, budget=1, **options)
    limits = sorted({asked.body["max_tokens"] for asked in server.asked})
    shelf.out = shelf.root / "again"
    shelf.route(cheap, budget=f"${limits[0] / 1000}", **options)
    assert shelf.sent(shelf.engine()) == {"p0"}


def test_a_plan_chooses_by_style_and_shows_the_prior_only_there(shelf, server, cli):
    server.say(shelf.texts["p0"])
    witness = f"files:{shelf.alto.as_posix()}"
    Path("plan.toml").write_text(
        f"""engine = "plain"
        styles = {{ Naskh = "P0", maghribi = ["p1"] }}
        rules = [{{ style = "naskh", engine = "corrector" }}, {{ type = "table", engine = "corrector" }}]
        engines.plain = {{ engine = "{shelf.files("cheap")}", witness = "{witness}" }}
        engines.corrector = {{ engine = "{shelf.engine()}", witness = "{witness}", prior = "plain" }}""",
        "utf-16",
    )
    done = cli("transcribe", shelf.scans, "-o", shelf.out, "--plan", "plan.toml", "--json", "--jobs", 1)
    assert json.loads(done.stdout)["total"] == 5
    assert shelf.sent("corrector") == {"p0"} and len(server.asked) == 1
    assert shelf.texts["p0"] in server.asked[0].prompt
    assert "rule 1" in shelf.page("p0").route[0].why and "maghribi" in shelf.page("p1").route[0].why


def test_several_engines_are_collated(shelf):
    words = shelf.texts["p0"].split(" ")
    engines = [
        shelf.files(f"reader{at}", p0=" ".join([*words[:at], "zzzzzz", *words[at + 1 :]])) for at in (1, 3, 9)
    ]
    shelf.route(engines, pages="1")
    assert shelf.page("p0").text == shelf.texts["p0"] and shelf.page("p0").chosen == " + ".join(engines)


def test_a_restricted_collection_refuses_a_remote_tier(shelf, server, monkeypatch):
    monkeypatch.setattr("collatio.llm.address.Address.remote", True)  # though it is the stand-in
    with pytest.raises(UsageError, match="restricted"):
        shelf.route(shelf.files("cheap"), escalate=shelf.engine(), budget=1, restricted=True)
    assert not server.greetings


@pytest.mark.parametrize(
    "options", [{"engine": "dear"}, {"engine": "mender"}, {"prior": "dear"}, {"batch": True}]
)
def test_shards_take_no_batches(shelf, server, options):
    model = shelf.engine("openai:gpt-4.1-mini")
    Path("collatio.toml").write_text(
        f'engines.dear = {{ engine = "{model}", batch = true }}\n'
        f'engines.mender = {{ engine = "{model}", prior = "dear" }}'
    )
    with pytest.raises(UsageError, match="--batch takes neither"):
        shelf.route(shard="1/2", **{"engine": model, **options})
    assert not server.greetings and not shelf.out.exists()


def test_restricted_rights_follow_scans_that_have_moved(shelf, server, monkeypatch):
    monkeypatch.setattr("collatio.llm.address.Address.remote", True)
    Path("rights.csv").write_text("rights\nRestricted until 2040\n")
    shelf.route(shelf.files("cheap"), metadata="rights.csv")
    shelf.scans = shelf.scans.rename(shelf.root / "elsewhere")
    with pytest.raises(UsageError, match="restricted by the rights"):
        shelf.route(shelf.engine())
    assert not server.greetings


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("0,2", Budget(0.2)), ("20 %", Budget(0.2)), (1e-5, Budget(1e-5)), ("5 USD", Budget(dollars=5))],
)
def test_budgets_as_people_type_them(typed, meant):
    assert plan_of(None, escalate="b", budget=typed).escalate[0].budget == meant


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"escalate": "b"}, "needs a limit"),
        ({"budget": 0.2}, "need --escalate"),
        ({"escalate": "b", "budget": 5}, "5usd"),
        ({"escalate": "b", "budget": "$1,000"}, "5usd"),
        ({"escalate": "b", "target": 3}, "3%"),
        ({"escalate": ["person", "b"], "budget": [0.1, 0.1]}, "last"),
        ({"escalate": "builtin", "budget": 0.1}, "twice"),
        ({"escalate": ["a", "b", "c"], "budget": [0.1, 0.1]}, "once for each"),
    ],
)
def test_unsound_options_are_refused(options, cause):
    with pytest.raises(UsageError, match=cause):
        plan_of(None, **options)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a plan"),
        ("format = 2", "format"),
        ('[[rules]]\nengine = "a"\nstile = "x"', "rules.1.stile: no such setting; use style"),
        ('[[rules]]\nengine = "a"\ntype = "poem"', "'print', 'columns'"),
    ],
)
def test_a_faulty_plan_names_its_fault(tmp_path, text, cause):
    (tmp_path / "plan.toml").write_text(text, "utf-8")
    with pytest.raises(UsageError, match=f"plan.toml: .*{cause}"):
        plan_of(tmp_path / "plan.toml")


@pytest.mark.parametrize(
    ("second", "kind", "writing", "expected"),
    [
        ((0, 200), "text", "print", "print"),
        ((120, 0), "text", "print", "columns"),
        ((120, 0), "margin", "print", "print"),
        ((120, 0), "text", "hand", "hand"),
        ((0, 200), "table", "hand", "table"),
    ],
)
def test_the_type_of_a_page(second, kind, writing, expected):
    lines = [
        Line(text="words", region=region, polygon=corners((x, y + 20 * row, x + 100, y + 20 * row + 18)))
        for region, (x, y) in enumerate([(0, 0), second])
        for row in range(6 + region)
    ]
    witness = Reading(lines=lines, regions=[Region(), Region(kind=kind)], writing=writing)
    assert kind_of(witness, "other").type == expected


@pytest.mark.parametrize("budget", [0.4, "$2.5"])
def test_shards_spend_a_budget_as_a_single_run_does(shelf, server, answer, budget):
    server.say(answer(shelf.texts["p1"]))
    cheap = shelf.files("cheap", p0=None, p1=None, p4=None)
    options = {"escalate": shelf.engine(), "budget": budget, "price_page": 1, "guards": False}
    for _ in range(2):
        costs = [shelf.route(cheap, shard=f"{number}/3", **options).cost for number in (2, 3, 1)]
        assert len(server.asked) == 2 and costs[:2] == [0, 0]
    overview, routes = collatio.status(shelf.out), [shelf.page(name).route for name in shelf.texts]
    assert (overview.cost, list(overview.for_person)) == (2, ["p0"])
    shelf.out = shelf.root / "single"
    shelf.route(cheap, **options)
    assert routes == [shelf.page(name).route for name in shelf.texts]


def test_a_settled_run_opens_only_the_failed_pages_and_says_the_same(shelf, monkeypatch):
    cheap, dear = shelf.files("cheap", p4=None), shelf.files("dear")
    (shelf.scans / "bad.png").write_bytes(b"no image")
    warnings, opened, update = [], set(), collatio.Workspace.update
    options = {"escalate": dear, "budget": 0.2, "target": 0, "report": warnings.append}
    first = shelf.route(cheap, **options)
    monkeypatch.setattr(collatio.Workspace, "update", lambda *given: opened.add(given[1]) or update(*given))
    again = shelf.route(cheap, **options)
    assert opened == {"bad"} and again == first.model_copy(update={"reused": 5})
    assert len(warnings) == 2 and warnings[0] == warnings[1]

    (shelf.out / "p1.txt").write_text("mine", "utf-8")
    assert shelf.route(cheap, **options).corrected == 1 and len(opened) == 6
