import json
import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from email.utils import formatdate
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from collatio.errors import InputError
from collatio.sources import Scan
from collatio.sources.iiif import images

SHARED = Path(__file__).parents[3] / "shared" / "iiif"
IMAGE = "/1/full/max/0/default.jpg"
LEVEL = "http://iiif.io/api/image/2/level{}.json"


def manifest(*bodies, **properties):
    canvases = [{"width": 400, "height": 600, "items": [{"items": [{"body": body}]}]} for body in bodies]
    return {"type": "Manifest", "items": canvases, **properties}


@pytest.fixture
def listed(find, tmp_path):
    def listed(content):
        (tmp_path / "book.json").write_text(json.dumps(content))
        return find(tmp_path / "book.json").scans

    return listed


@pytest.fixture
def book(server, listed):
    """Two pages with version 3 image services, whose answers each test sets."""
    services = [{"id": f"{server.url}/{number}", "type": "ImageService3"} for number in (1, 2)]
    return listed(manifest(*({"service": [service]} for service in services)))


@pytest.fixture
def published(server, find, jpeg):
    """A library's real manifest, with every address turned to the local server."""

    def published(name):
        if not SHARED.is_dir():
            pytest.skip("the libraries' manifests are not at ../shared/iiif")
        text = (SHARED / f"{name}.json").read_text("utf-8")
        server.routes[f"/iiif/{name}/manifest.json"] = re.sub("https?://", f"{server.url}/", text).encode()
        scans = find(f"{server.url}/iiif/{name}/manifest.json").scans
        server.routes |= {scan.stamp.removeprefix(server.url): jpeg for scan in scans}
        return scans

    return published


@pytest.mark.parametrize(
    ("name", "count", "title", "label", "canvas", "request_end"),
    [
        ("v2-nlw-book", 12, "Yr ardd", "[i]", (1677, 2717), "/2373815/full/full/0/default.jpg"),
        ("v2-no-image-service", 1, "Test 1 Manifest", "Test 1 Canvas: 1", (1200, 1800), "/page1-full.png"),
        ("v3-wellcome-report", 10, "[Report 1960]", "", (2670, 4412), "_0001.jp2/full/full/0/default.jpg"),
        ("v3-right-to-left", 5, "Book with", "front cover", (3497, 4823), "_001/full/max/0/default.jpg"),
        ("v3-choice", 1, "John Dee", "", (2000, 1271), "-dee-natural/full/max/0/default.jpg"),
        ("v3-missing-image", 4, "Ethiopic Ms 10", "f. 1r", (1768, 2504), "_master/full/max/0/default.jpg"),
    ],
)
def test_published_manifests(published, server, name, count, title, label, canvas, request_end):
    scans = published(name)
    assert [scan.name for scan in scans] == [f"{name}-p{number:04d}" for number in range(1, count + 1)]
    assert scans[0].document.title.startswith(title)
    assert (scans[0].label, scans[0].source.canvas_size, scans[0].load().size) == (label, canvas, (40, 60))
    assert server.requests[-1].endswith(request_end)
    assert scans[-1].load().size == (40, 60)


def test_rights_are_plain_text_with_the_credit(published, server):
    licence, credit = published("v2-nlw-book")[0].document.rights.split("; ")
    assert licence == f"{server.url}/creativecommons.org/publicdomain/mark/1.0/"
    assert credit.endswith("The National Library of Wales")
    assert "by/4.0/; Wellcome Collection; You have" in published("v3-wellcome-report")[0].document.rights


def test_a_canvas_without_an_image_keeps_its_place(published):
    _, missing, after, _ = published("v3-missing-image")
    assert (missing.label, after.order, after.label) == ("f. 1v — MISSING", 3, "f. 2r")
    with pytest.raises(InputError, match="page 2: the canvas has no image"):
        missing.load()


def test_version_2_languages_shelfmark_and_choice(listed, server):
    choice = {
        "@type": "oa:Choice",
        "item": [{"@id": f"{server.url}/uv"}],
        "default": {"@id": f"{server.url}/a"},
    }
    (scan,) = listed(
        {
            "@type": "sc:Manifest",
            "label": [{"@value": "Psautier", "@language": "fr"}, {"@value": "Psalter", "@language": "en-GB"}],
            "metadata": [{"label": "Shelfmark:", "value": "<span>MS <b>12</b></span>"}],
            "sequences": [{"canvases": [{"label": 7, "images": [{"resource": choice}]}]}],
        }
    )
    assert (scan.document.title, scan.document.shelfmark, scan.label) == ("Psalter", "MS 12", "7")
    assert scan.source.image_url == f"{server.url}/a"


def test_a_manifest_cannot_name_a_local_file(listed, write, server):
    file = write("private.png")
    server.routes["/moved"] = [(302, {"Location": file.as_uri()}, b"")]
    service = {"service": {"id": file.as_uri(), "type": "ImageService3"}}
    for scan in listed(manifest({"id": file.as_uri()}, {"id": str(file)}, service, f"{server.url}/moved")):
        with pytest.raises(InputError, match=r"no image with an http|cannot be fetched"):
            scan.load()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"<!doctype html>", "a web page"),
        (b'{"type": "Mani', "JSON is invalid"),
        ({"type": "Collection", "items": [{"id": "first.json"}]}, "a IIIF collection.*first.json"),
        ({"type": "Manifest"}, "no pages"),
        ({"width": 3}, "not a IIIF manifest"),
        ([(404, {}, b"")], "404 Not Found"),
        ([(503, {}, b"")], r"503 Service Unavailable \(4 tries\)"),
    ],
)
def test_an_address_that_gives_no_manifest(find, server, tmp_path, answer, cause):
    server.routes["/m"] = answer
    with pytest.raises(InputError, match=f"^{server.url}/m: .*{cause}"):
        find(f"{server.url}/m")
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    ("path", "stem"),
    [("/ark:/12148/btv1b/manifest.json", "btv1b"), ("/MS%2012.json?v=2", "MS 12"), ("/manifest", "manifest")],
)
def test_pages_are_named_after_the_address(find, server, path, stem):
    server.routes[path] = manifest({})
    (scan,) = find(server.url + path).scans
    assert (scan.name, scan.input_name, scan.suffix) == (f"{stem}-p0001", "127.0.0.1", "")


@pytest.mark.parametrize(
    ("version", "info", "size"),
    [
        (2, {"profile": [LEVEL.format(1)]}, "full"),
        (2, {"profile": [LEVEL.format(1), {"maxWidth": 1500, "maxHeight": 9000}]}, "1500,"),
        (2, {"profile": [LEVEL.format(1), {"maxWidth": 1500}]}, "1000,"),
        (2, {"profile": [LEVEL.format(2), {"maxArea": 6_000_000}]}, "2000,"),
        (2, {"profile": [LEVEL.format(0), {"maxWidth": 999}], "sizes": [{"width": 40, "height": 60}]}, "40,"),
        (3, {"profile": "level1", "maxWidth": 1500}, "max"),
        (3, {"profile": "level1", "width": 20_000, "height": 20_000}, "10000,10000"),
    ],
)
def test_the_size_asked_for_follows_info_json(book, server, jpeg, version, info, size):
    context = f"http://iiif.io/api/image/{version}/context.json"
    server.routes["/1/info.json"] = {"@context": context, "width": 4000, "height": 6000, **info}
    server.routes[f"/1/full/{size}/0/default.jpg"] = jpeg
    assert book[0].load().size == (40, 60)
    assert server.requests == ["/1/info.json", f"/1/full/{size}/0/default.jpg"]


def test_a_listed_size_is_tried_when_the_full_one_is_not_there(book, server, jpeg):
    sizes = [{"width": 20, "height": 30}, {"width": 40, "height": 60}]
    server.routes["/1/info.json"] = {
        "profile": "level0",
        "id": "x",
        "width": 80,
        "height": 120,
        "sizes": sizes,
    }
    server.routes["/1/full/40,60/0/default.jpg"] = jpeg
    assert (book[0].load().size, book[0].source.canvas_size) == ((40, 60), (400, 600))


def test_an_image_is_downloaded_once(book, server, jpeg, tmp_path):
    server.routes[IMAGE] = jpeg
    assert not (tmp_path / "cache").exists()
    assert book[0].digest() == book[0].digest()
    assert book[0].load().pixels[0, 0] == 200
    assert server.requests == ["/1/info.json", IMAGE]
    assert server.times[1] - server.times[0] == 0.25


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed_and_the_pace_slows(book, server, jpeg, as_date):
    start = server.clock.now
    after = formatdate(start + 40, usegmt=True) if as_date else "40"
    server.routes |= {"/1/info.json": [(429, {"Retry-After": after}, b""), (200, {}, {})], IMAGE: jpeg}
    book[0].load()
    assert [moment - start for moment in server.times] == [0, 40, 40.5]


def test_a_long_pause_binds_other_processes_too(book, server):
    server.clock.now = time.time()
    server.routes["/1/info.json"] = [(429, {"Retry-After": "3600"}, b"")]
    with pytest.raises(InputError, match="no more requests in the next 60 minutes"):
        book[0].load()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert "no more requests" in str(pool.submit(Scan.load, book[1]).exception())
    assert server.requests == ["/1/info.json"]


def test_a_timeout_and_a_dropped_connection_are_retried(book, server, jpeg):
    dropped = (200, {"Content-Length": len(jpeg)}, jpeg[:100])
    server.routes[IMAGE] = [(504, {}, b""), dropped, (200, {}, jpeg)]
    assert book[0].load().size == (40, 60)
    assert server.requests.count(IMAGE) == 3


@pytest.mark.parametrize(
    ("answer", "tries", "cause"),
    [
        ((504, {}, b""), 4, "504 Gateway Timeout"),
        ((200, {"Content-Length": 500}, b"\xff\xd8\xff"), 4, "the connection failed"),
        ((403, {}, b""), 1, "refuses access .403 Forbidden.*ask it for the files"),
        ((401, {}, b""), 1, "may need a login"),
        ((404, {}, b""), 1, "404 Not Found"),
        ((200, {}, b"<html>Sign in"), 1, "sent no image"),
        ((200, {}, b"\xff\xd8\xff\xe0"), 1, "corrupt"),
        ((200, {}, bytes(2000)), 1, "over the limit"),
        ((200, {"Content-Length": None}, bytes(2000)), 1, "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_is_explained_and_not_cached(
    book, server, jpeg, tmp_path, monkeypatch, answer, tries, cause
):
    monkeypatch.setattr(images, "MAX_IMAGE_BYTES", 1000)
    server.routes[IMAGE] = [answer]
    with pytest.raises(InputError, match=f"{IMAGE}: .*{cause}"):
        book[0].load()
    assert server.requests.count(IMAGE) == tries
    assert {file.suffix for file in (tmp_path / "cache").iterdir()} <= {".pace", ".lock"}
    server.routes[IMAGE] = jpeg
    assert book[0].load().size == (40, 60)


KEYS = "id type label items body service width height sizes profile maxArea maxWidth images metadata @value"
JSON = st.recursive(
    st.none() | st.integers(-1, 9) | st.floats() | st.sampled_from(["Choice", "<>", "\ud800", "level0", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=10,
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
@given(JSON)
def test_any_json_in_any_place_is_tolerated(listed, value):
    content = manifest(value, label=value, metadata=value, rights=value, requiredStatement=value)
    content["items"].append(value)
    scans = listed(content)
    assert [scan.order for scan in scans] == [1, 2]
    assert all(scan.document.model_dump_json() and scan.source.model_dump_json() for scan in scans)
    assert images.sizes_to_ask({"width": 9, "height": 5000, "profile": value, "maxArea": value}, 2)
