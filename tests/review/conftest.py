import copy
import shutil
from dataclasses import replace

import httpx
import pytest
from PIL import Image

import collatio
from collatio.page import Line, Reading, Word, corners
from collatio.sources import find
from collatio.workspace.record import choose

PATIENCE = 120  # seconds; only a failing test waits so long
LATIN = ["In principio erat uerbũ", "et uerbũ erat apud deum", "et deus erat uerbum"]


def reading_of(rows, engine="first", doubted=(), direction=None, **more):
    """Words of 100 by 40 pixels, in rows 60 apart."""
    lines = []
    for number, row in enumerate(rows):
        top, texts = 20 + 60 * number, row.split()
        lefts = [480 - 110 * at if direction else 20 + 110 * at for at in range(len(texts))]
        words = [
            Word(
                text=text, box=(left, top, left + 100, top + 40), confidence=0.3 if text in doubted else 0.99
            )
            for text, left in zip(texts, lefts, strict=True)
        ]
        lines.append(
            Line(text=row, polygon=corners((20, top, 580, top + 40)), words=words, direction=direction)
        )
    return Reading(engine=engine, key=engine, text="\n".join(rows), lines=lines, size=(600, 400), **more)


class Library:
    """A workspace whose readings are given outright, and the app on it."""

    reading_of = staticmethod(reading_of)

    def __init__(self, root):
        self.scans, self.out = root / "scans", root / "out"
        self.workspace = collatio.Workspace(self.out)

    def add(self, file, *readings):
        path = self.scans / file
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.effect_noise((600, 400), 20).save(path)
        scan = replace(find([path], cache=self.out).scans[0], name=file.rpartition(".")[0])
        [name] = self.workspace.enrol([scan])

        def change(page):
            page.source, page.document, page.order = scan.source, scan.document, scan.order
            page.digest, page.stamp = scan.digest(), scan.stamp
            for reading in readings:
                choose(page, reading)

        return self.workspace.update(name, change)

    def stranger(self):
        """A client that has no cookie yet. It keeps no connection, which the server might just be closing."""
        limits = httpx.Limits(max_keepalive_connections=0)
        return httpx.Client(
            base_url=self.origin, trust_env=False, verify=False, timeout=PATIENCE, limits=limits
        )

    def get(self, path, **values):
        return self.client.get(f"api/{path}", params=values)

    def post(self, path, body, **values):
        return self.client.post(f"api/{path}", params=values, json=body)

    def tab(self, name="leaf"):
        return Tab(self, name)

    def text(self, name="leaf"):
        return (self.out / f"{name}.txt").read_text("utf-8").splitlines()


class Tab:
    """What the browser does, less the typing."""

    def __init__(self, library, name):
        self.library = library
        self.take(library.get("page", name=name).json())

    def take(self, page):
        self.page, self.draft = page, copy.deepcopy(page["draft"])
        self.rows = self.draft["rows"]

    def put(self, row, word, text):
        words = self.rows[row]["words"]
        words[word] = {"text": text, "box": words[word].get("box"), "source": "person"}
        self.rows[row]["text"] = " ".join(word["text"] for word in words)
        return self

    def send(self):
        body = {"revision": self.page["revision"], "base": self.page["draft"], "draft": self.draft}
        return self.library.post("page", body, name=self.page["name"], workspace=self.page["workspace"])

    def save(self, **changes):
        self.draft |= changes
        answer = self.send().raise_for_status().json()
        self.take(self.library.get("page", name=self.page["name"]).json())
        return answer

    def doubts(self):
        return [word["text"] for row in self.rows for word in row["words"] if word["doubt"]]


@pytest.fixture
def library(tmp_path):
    library = Library(tmp_path)
    library.add("leaf.jpg", reading_of(LATIN, doubted=["principio", "deum"], expected_cer=0.1))
    with collatio.review(library.out, port=0, browser=False, wait=False) as app:
        library.url, library.origin = app.url, app.url.partition("?")[0]
        with library.stranger() as library.client:
            library.client.get(app.url).raise_for_status()
            yield library


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def window(chromium):
    """Fails the test on any error in a script, or any request beyond the app."""
    # Without motion, a place on the scan cannot glide away between measuring it and clicking it.
    context = chromium.new_context(permissions=["clipboard-read", "clipboard-write"], reduced_motion="reduce")
    context.set_default_timeout(1000 * PATIENCE)
    faults = []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("request", lambda asked: "://127.0.0.1:" in asked.url or faults.append(asked.url))
    yield context.new_page()
    context.close()
    assert not faults
