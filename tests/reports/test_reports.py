import csv
import io
import shutil

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from rich.console import Console

import collatio
from collatio.page import Reading
from collatio.reports import terminal
from collatio.reports.diff import diff
from collatio.reports.html import write_html
from collatio.reports.spreadsheet import write_csv
from collatio.scoring import GoldPage, Options, Study, System, evaluate

HOSTILE = '=1+1 <script>document.title="x"</script> [bold]\x1b[2J'


@pytest.fixture
def folders(tmp_path):
    pages = {
        "letter": ("the bloud of Zanzibar", "the blood of Zanzibar"),
        "risala": ("Nr ذهب الولد", "Nr ذهب البلد"),
    }
    gold, texts = tmp_path / "gold", tmp_path / "engine"
    for side, folder in enumerate((gold, texts)):
        folder.mkdir()
        for name, pair in pages.items():
            (folder / f"{name}.txt").write_text(pair[side], "utf-8")
    for name in pages:
        Image.new("RGB", (300, 200), "tan").save(gold / f"{name}.png")
    return gold, texts


@pytest.fixture
def hostile():
    gold = [GoldPage(HOSTILE, Reading(text=f"a {HOSTILE}"), group=HOSTILE), GoldPage("b", Reading(text="b"))]
    systems = [
        System(name, {HOSTILE: Reading(text=f"{HOSTILE} <img src=x>", cost=cost, seconds=2)})
        for name, cost in ((HOSTILE, 0.01), ("free", 0))
    ]
    return evaluate(Study(gold, systems, Options(measures={"errors", "words"})))


def test_diff_keeps_lines_and_cuts_loops():
    pieces = diff("one two\nthree", "one too three" + " la" * 1000)
    assert [(piece.kind, piece.text[:9]) for piece in pieces if piece.text.strip(" ")] == [
        ("same", "one "),
        ("gold", "two"),
        ("read", "too"),
        ("same", "\n"),
        ("same", "three\n"),
        ("read", "la la la "),
        ("cut", "2,199 mor"),
    ]


def test_names_stay_text_in_the_terminal_and_in_spreadsheets(hostile, tmp_path):
    console = Console(file=io.StringIO())
    terminal.show(hostile, console)
    assert "[bold]\\x1b[2J" in console.file.getvalue()
    assert "\x1b" not in console.file.getvalue()
    assert "10.00" in console.file.getvalue()  # dollars per 1,000 pages
    write_csv(hostile, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 8
    assert rows[0]["system"] == rows[0]["page"] == rows[0]["group"] == f"'{HOSTILE}"
    assert (rows[2]["page"], rows[2]["cer"], rows[2]["label"]) == ("b", "1.0", "no-output")


@pytest.mark.parametrize("marked_by", ["option", "file", "column"])
def test_private_gold_shows_figures_only(folders, tmp_path, marked_by):
    gold, texts = folders
    (tmp_path / "pages.csv").write_text("page,private\nletter,yes\nrisala,no")
    if marked_by == "file":
        (gold / "gold.toml").write_text("private = true")
    options = {"option": {"private": True}, "file": {}, "column": {"metadata": tmp_path / "pages.csv"}}[
        marked_by
    ]
    scores = collatio.score(gold, texts, measure=["errors", "words"], **options)
    write_html(scores, tmp_path / "a.html")
    output = (tmp_path / "a.html").read_text("utf-8") + scores.model_dump_json()
    assert not any(word in output for word in ("bloud", "blood", "Zanzibar"))
    assert "CER 4.8%" in output
    assert output.count("data:image") == ("الولد" in output) == (marked_by == "column")


def test_a_damaged_image_and_the_limit_on_pages(folders, tmp_path):
    (folders[0] / "risala.png").write_bytes(b"\x89PNG\r\n\x1a\nbroken")
    write_html(collatio.score(*folders), tmp_path / "a.html", pages=1)
    report = (tmp_path / "a.html").read_text("utf-8")
    assert "The 1 hardest of 2 pages" in report
    assert "risala.png" in report
    assert "Zanzibar" not in report


def test_in_a_browser(cli, folders, hostile, tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    assert cli("score", *folders, "--report", tmp_path / "a.html").returncode == 0
    write_html(hostile, tmp_path / "b.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "a.html").as_uri())
        assert page.locator("tbody tr").first.inner_text().split()[:3] == ["1.", "engine", "6.1%"]
        assert page.locator("#spread .dot").count() == 2

        arabic, english = page.locator(".page").all()
        image, text = arabic.locator("img"), arabic.locator(".diff")
        assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") == 300
        assert image.bounding_box()["x"] + image.bounding_box()["width"] < text.bounding_box()["x"]
        assert text.locator("ins").bounding_box()["x"] < text.locator("del").bounding_box()["x"]
        english.locator("summary").first.click()
        assert english.locator("del, ins").all_inner_texts() == ["bloud", "blood"]

        page.goto((tmp_path / "b.html").as_uri())
        assert page.locator("script, img").count() == 0
        assert page.locator(".scatter .pooled").count() == 4
        assert len([url for url in requests if not url.startswith("data:")]) == 2
