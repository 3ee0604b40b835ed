"""Damaged and oversized files are read or refused by name, and never crash a run.

COLLATIO_FUZZ sets how many damaged copies of each file are tried.
"""

import io
import json
import os
import re
import subprocess
import sys
import zipfile
from contextlib import suppress
from random import Random

import pytest
from PIL import Image

import collatio
from collatio.errors import CollatioError
from collatio.formats.files import read_pages
from collatio.settings.file import read
from collatio.settings.plan import Plan
from collatio.sources import apply_metadata, find

ROUNDS = int(os.environ.get("COLLATIO_FUZZ", 100))
ODD = [b"", b"-1", b"0", b"1e999", b"nan", b"9" * 5000, b"1.5", b"null", b"[]", b"{}", b'"x"', "٣²".encode()]
TOKEN = re.compile(rb'\d+|"[^"<>\n]*"|<[^<>]*>|\[[^\[\]]*\]|\{[^{}]*\}')
PLAN = """format = 1
engine = ["builtin", "tesseract"]
target = "3%"
styles = {naskh = ["box1/*"]}
rules = [{type = "hand", script = "Arab", engine = "mine"}]
escalate = [{engine = "mine", budget = "$5"}, {engine = "person", budget = 0.1}]
engines = {mine = {engine = "ollama:model", max_tokens = 900, price_input = 1}}
"""


def damaged(data, random):
    if zipfile.is_zipfile(io.BytesIO(data)) and random.random() < 0.8:
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
            chosen = random.choice(["word/document.xml", random.choice(old.namelist())])
            for name in old.namelist():
                new.writestr(name, damaged(old.read(name), random) if name == chosen else old.read(name))
        return packed.getvalue()
    for _ in range(random.choice([1, 1, 2, 6])):
        tokens, at = list(TOKEN.finditer(data)), int(len(data) * random.random() ** 3)
        if tokens and random.random() < 0.75:
            token = random.choice(tokens)
            data = (
                data[: token.start()] + random.choice([*ODD, random.choice(tokens)[0]]) + data[token.end() :]
            )
        else:
            data = data[:at] + random.randbytes(1) + data[at + 1 :] * (random.random() < 0.9)
    return data


def load_scans(path):
    for scan in find([path], cache=path.parent / "cache").scans:
        if not scan.source.image_url:  # nothing is fetched
            scan.load(max_pixels=100_000)


@pytest.fixture(scope="module")
def samples(tmp_path_factory, example):
    folder = tmp_path_factory.mktemp("samples")
    small = Image.open(example).reduce(2)
    small.save(folder / "page.jpg")
    collatio.transcribe(folder / "page.jpg", folder / "out", jobs=1)
    found = {
        name: collatio.export(folder / "out", name, folder / name).files[0]
        for name in ("alto", "page", "hocr", "tei", "md", "docx", "csv", "pdf", "iiif")
    }
    for suffix in ("jpg", "png", "tif", "webp", "jp2"):
        small.reduce(4).save(path := folder / f"small.{suffix}")
        found[suffix] = path
    for name, text in (("plan.toml", PLAN), ("metadata.csv", "document,page,label,order\n,page.jpg,1r,2\n")):
        (folder / name).write_text(text)
        found[name] = folder / name
    return found


READERS = {
    **dict.fromkeys(("alto", "page", "hocr", "tei", "md", "docx", "csv"), read_pages),
    **dict.fromkeys(("pdf", "iiif", "jpg", "png", "tif", "webp", "jp2"), load_scans),
    "plan.toml": lambda path: read(path, Plan),
    "metadata.csv": lambda path: apply_metadata(
        find([path.with_name("page.jpg")], cache=path).scans, path, str
    ),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", READERS)
def test_damaged_file_is_read_or_refused(samples, kind):
    sound = samples[kind].read_bytes()
    READERS[kind](samples[kind])
    for seed in range(ROUNDS):
        path = samples[kind].with_name(f"{seed}-{samples[kind].name}")
        path.write_bytes(damaged(sound, Random(seed)))
        with suppress(CollatioError):
            READERS[kind](path)
        path.unlink()


def office_bomb():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", b" " * 200_000_000)
    return packed.getvalue()


def image_bomb():
    Image.new("1", (40_000, 40_000)).save(packed := io.BytesIO(), "tiff", compression="group4")
    return packed.getvalue()


LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
BOMBS = {
    "laughs.xml": lambda: f'<!DOCTYPE TEI [<!ENTITY e0 "ha">{LAUGHS}]><TEI><text>&e11;</text></TEI>'.encode(),
    "deep.xml": lambda: b"<TEI>" + b"<p>" * 1_000_000,
    "deep.html": lambda: b"<div>" * 1_000_000,
    "deep.json": lambda: b"[" * 1_000_000,
    "long.txt": lambda: b"word " * 15_000_000,
    "large.docx": office_bomb,
    "large.xlsx": office_bomb,
    "manifest.json": lambda: (
        b'{"@context": "http://iiif.io/api/presentation/3/context.json", "items": ' + b"[" * 10**6
    ),
    "large.tif": image_bomb,
}
CAPPED = """
import json, resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
from collatio.errors import CollatioError
from collatio.formats.files import read_pages
from collatio.sources import find
causes = {}
for path in Path(sys.argv[1]).iterdir():
    try:
        if path.name in ("manifest.json", "large.tif"):
            find([path], cache=path.parent).scans[0].load()
        else:
            read_pages(path)
    except CollatioError as error:
        causes[path.name] = str(error)
print(json.dumps(causes))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_oversized_files_are_refused_within_a_gigabyte(tmp_path):
    for name, make in BOMBS.items():
        (tmp_path / name).write_bytes(make())
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, tmp_path], capture_output=True, text=True, timeout=120
    )
    causes = json.loads(done.stdout or "{}")
    assert causes.keys() == BOMBS.keys(), done.stderr
    assert all(name in cause for name, cause in causes.items())
