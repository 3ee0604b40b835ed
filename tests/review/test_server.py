import io
import json
import queue
import shutil
import signal
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from PIL import Image

import collatio
from collatio.page import Reading, Step
from collatio.reviewing import server as serving


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "archive.example"},
        {"Host": "localhost.archive.example:80"},
        {"Origin": "http://archive.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_are_refused(library, headers):
    tab = library.tab().put(0, 0, "Jn")
    library.client.headers.update(headers)
    answers = [tab.send(), library.get("page", name="leaf"), library.get("image", name="leaf")]
    assert [answer.status_code for answer in answers] == [403] * 3
    assert library.workspace.page("leaf").correction is None


@pytest.mark.parametrize("token", ["", "guess", "é"])
def test_another_account_gets_nothing_without_the_token(library, token):
    tab = library.tab().put(0, 0, "Jn")
    with library.stranger() as library.client:
        assert "set-cookie" not in library.client.get("", params={"token": token}).headers
        library.client.headers = {"Cookie": f"collatio-{httpx.URL(library.url).port}={token}".encode()}
        asked = [library.get(path, name="leaf") for path in ("page", "image", "thumbnail", "pages", "search")]
        asked += [tab.send(), library.post("export", {"format": "txt"})]
    assert {answer.status_code for answer in asked} == {403}
    assert library.workspace.page("leaf").correction is None


def test_the_browsers_command_line_admits_once_and_two_apps_share_a_browser(library, monkeypatch):
    started = queue.Queue()
    monkeypatch.setattr(serving, "_open", started.put)
    with collatio.review(library.out, port=0, wait=False) as second, library.stranger() as late:
        address, api = started.get(), second.url.partition("?")[0] + "api/formats"
        for client in (library.client, late):
            client.get(address)
        assert [client.get(api).status_code for client in (library.client, late)] == [200, 403]
    assert library.get("formats").status_code == 200


def test_only_the_workspaces_own_pages_are_served(library, tmp_path):
    shutil.copy(library.out / "leaf.json", tmp_path / "beside.json")
    for name in ("../beside", str(tmp_path / "beside"), ".collatio/pages", "", "a\0"):
        assert (
            library.get("page", name=name).status_code == library.get("image", name=name).status_code == 404
        )
    assert library.client.get("static/%2e%2e/app.py").status_code == 404

    # A workspace may come from someone else, and name any file as a scan.
    (tmp_path / "notes.jpg").write_text("private notes")
    record = json.loads((library.out / "leaf.json").read_text("utf-8"))
    record["source"]["location"] = str(tmp_path / "notes.jpg")
    (library.out / "leaf.json").write_text(json.dumps(record))
    answer = library.get("image", name="leaf")
    assert (answer.status_code, "private" in answer.text) == (400, False)


def test_bad_requests_say_why_and_change_nothing(library):
    tab = library.tab()
    for rows, cause in [
        ([{"text": "x" * 500_001}], "limit of 500,000"),
        ([{"text": "x", "region": 3}], "region"),
        ([{"text": "x", "gap": "y"}], "gap"),
    ]:
        tab.draft["rows"] = rows
        assert cause in tab.send().text
    tab.draft["rows"], tab.page["workspace"] = [], "another"
    assert tab.send().status_code == 409
    assert library.client.post("api/page?name=leaf", content="{}").status_code == 415
    assert library.get("pages", offset=10**30).status_code == 400
    assert library.workspace.page("leaf").correction is None
    (library.out / "leaf.json").write_text("{")
    assert "leaf.json: is damaged" in library.get("page", name="leaf").text


def test_the_worst_come_first(library):
    library.add("bad.jpg", library.reading_of(["a"], expected_cer=0.3))
    library.add("sent.jpg", library.reading_of(["a"], expected_cer=0.01))
    library.workspace.update(
        "sent", lambda page: setattr(page, "route", [Step(to="person", why="it is odd")])
    )

    def order():
        return [row["name"] for row in library.get("pages").json()["rows"]]

    assert order() == ["sent", "bad", "leaf"]
    assert library.tab("sent").page["notices"] == ["Sent to you: it is odd"]
    library.tab("sent").save(checked=True)
    assert order() == ["bad", "leaf", "sent"]


def test_scans_come_in_the_frame_of_their_lines(library):
    assert library.get("image", name="leaf").content == (library.scans / "leaf.jpg").read_bytes()
    image = Image.new("L", (600, 400), 255)
    image.paste(0, (0, 0, 100, 100))
    image.save(library.scans / "turned.tif")
    library.add("turned.tif", library.reading_of(["a"], rotation=90))
    shown = Image.open(io.BytesIO(library.get("image", name="turned").content)).convert("L")
    assert (shown.size, shown.getpixel((350, 50)), shown.getpixel((50, 50))) == ((400, 600), 0, 255)
    image.save(library.scans / "book.pdf")
    library.add("book.pdf", library.reading_of(["a"]))
    assert Image.open(io.BytesIO(library.get("thumbnail", name="book").content)).width == 400


def test_a_iiif_page_is_shown_once_its_server_is_gone(library, tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=library.scans)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        image = {"resource": {"@id": f"http://127.0.0.1:{server.server_port}/leaf.jpg"}}
        manifest = {"@type": "sc:Manifest", "sequences": [{"canvases": [{"images": [image]}]}]}
        (tmp_path / "book.json").write_text(json.dumps(manifest))
        [name] = collatio.transcribe(tmp_path / "book.json", library.out).names
        server.shutdown()
    assert Image.open(io.BytesIO(library.get("image", name=name).content)).size == (600, 400)


def test_a_changed_scan_is_pointed_out(library):
    Image.new("L", (600, 400)).save(library.scans / "leaf.jpg")
    assert "scan has changed" in library.tab().page["notices"][0]


def test_moved_scans_are_relinked_by_their_content(library, tmp_path):
    for file in ("box/1.png", "box/2.png"):
        library.add(file, library.reading_of(["a"]))
    collatio.catalogue(library.out, document="scans", confirm=["scribe=Johannes"])
    moved = library.scans.rename(tmp_path / "elsewhere")
    Image.new("L", (9, 9)).save(moved / "box" / "2.png")
    answer = library.get("image", name="box/1")
    assert (answer.status_code, str(library.scans / "box" / "1.png") in answer.text) == (410, True)
    assert "holds no 2.png" in library.post("relink", {"folder": str(moved)}, name="box/2").text
    assert library.post("relink", {"folder": f'"{moved / "box"}"'}, name="box/1").json() == {"relinked": 2}
    assert [library.get("image", name=name).status_code for name in ("leaf", "box/1", "box/2")] == [
        200,
        200,
        410,
    ]
    assert library.workspace.page("leaf").document.location == str(moved)
    assert library.get("catalogue", name="leaf").json()["scribe"] == "Johannes"
    assert library.workspace.names() == ["leaf", "box/1", "box/2"]


def test_reading_again_keeps_the_correction(library, tmp_path):
    library.tab().put(0, 0, "Jn").save()
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "leaf.txt").write_text("In prinzipio erat uerbum")
    engine = f"files:{tmp_path / 'texts'}"
    library.post("read", {"engine": engine}, name="leaf").raise_for_status()
    assert library.text()[0] == "Jn principio erat uerbũ"
    assert library.tab().rows[0]["words"][1]["readings"][engine] == "prinzipio"
    assert "Unknown engine" in library.post("read", {"engine": "oracle"}, name="leaf").text


def test_an_export_says_which_pages_it_lacks(library):
    library.add("torn.jpg", Reading(finish="error", error="no luck"))
    library.tab().put(0, 0, "Jn").save()
    answer = library.post("export", {"format": "txt"}).raise_for_status()
    with zipfile.ZipFile(io.BytesIO(answer.content)) as archive:
        assert archive.read("leaf.txt").startswith(b"Jn principio")
        assert archive.read("LEFT OUT.log").startswith(b"torn: ")
    assert "no page that is checked" in library.post("export", {"format": "txt", "pages": "checked"}).text


def test_the_command(library, cli, tmp_path):
    taken = httpx.URL(library.url).port
    assert f"--port {taken}: cannot be used" in cli("review", library.out, "--port", taken).stderr
    with pytest.raises(collatio.CollatioError, match="not a Collatio workspace"):
        collatio.review(tmp_path / "nothing")
    command = [sys.executable, "-m", "collatio", "review", library.out, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[3]
            assert url.startswith("http://127.0.0.1:")
            assert "<title>Collatio" in library.client.get(url).text
            assert library.client.get(httpx.URL(url).join("api/pages")).json()["total"] == 1
        finally:
            process.send_signal(signal.SIGTERM)
