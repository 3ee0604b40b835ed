"""Two real models, which take minutes and 2 GB of downloads. Run with COLLATIO_REAL_MODELS=1 and -s."""

import os
import socket
import subprocess
import sys
import time

import pytest
from PIL import Image
from rapidfuzz.distance import Levenshtein

import collatio

SMOL = "HuggingFaceTB/SmolVLM-256M-Instruct"

pytestmark = pytest.mark.skipif(
    not os.environ.get("COLLATIO_REAL_MODELS"),
    reason="set COLLATIO_REAL_MODELS=1, with transformers[serving] and num2words installed",
)


def read(image, out, **options):
    page = next(collatio.transcribe(image, out, **options).pages())
    print(page.status, page.error, page.flags, page.text, *page.readings[-1].replies, sep="\n")
    return page


@pytest.fixture
def opening(tmp_path, example):
    with Image.open(example) as page:
        page.crop((0, 0, page.width, 290)).save(tmp_path / "opening.png")
    return tmp_path / "opening.png"


@pytest.fixture
def served():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    arguments = ["serve", "--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with subprocess.Popen([sys.executable, "-m", "transformers.cli.transformers", *arguments]) as server:
        try:
            for _ in range(240):
                with socket.socket() as probe:
                    if server.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def test_small_model_behind_a_server_is_right_or_flagged(served, tmp_path, example, example_text):
    page = read(example, tmp_path / "out", engine=f"openai:{SMOL}@{served}")
    assert page.readings[-1].replies[0].text
    assert Levenshtein.normalized_distance(page.text.split(), example_text.split()) < 0.2 or page.flags


def test_small_model_in_process(opening, tmp_path):
    page = read(opening, tmp_path / "out", engine=f"local:{SMOL}", max_tokens=80)
    assert "copies" in page.text.lower() and page.readings[-1].tokens_out > 0


def test_description_is_caught(corpus, tmp_path):
    with Image.open(corpus / "handwriting" / "douglass-1867.jpg") as page:
        page.crop((0, 693, page.width, 988)).save(tmp_path / "hand.png")
    (tmp_path / "ask.txt").write_text("What is on this page?")
    page = read(tmp_path / "hand.png", tmp_path / "out", engine=f"local:{SMOL}", prompt=tmp_path / "ask.txt")
    assert page.flags[0].note == "the model described the image"


def test_trocr_reads_our_line_crops(opening, tmp_path):
    page = read(opening, tmp_path / "out", engine="trocr:microsoft/trocr-base-handwritten")
    assert "copies of one book" in page.readings[-1].replies[1].text.lower()
    assert all(line.polygon for line in page.lines)
