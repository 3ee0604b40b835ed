import re
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from rapidfuzz.distance import Levenshtein

import collatio
from collatio.errors import UsageError

pytestmark = pytest.mark.usefixtures("tesseract")


def packs_folder():
    return Path(re.search('"(.*)"', subprocess.check_output(["tesseract", "--list-langs"], text=True))[1])


@pytest.mark.parametrize("engine", ["tesseract", "tesseract:block"])
def test_page(tmp_path, example, example_text, engine):
    [page] = collatio.transcribe(example, tmp_path, engine=engine, lang="en").pages()
    assert Levenshtein.normalized_distance(page.text, example_text) < 0.02
    left, top, right, bottom = page.lines[1].words[0].box
    assert 100 < left < right < 230 and 190 < top < bottom < 250


def test_line_with_own_traineddata(tmp_path, example):
    model = shutil.copy(packs_folder() / "eng.traineddata", tmp_path / "my model.traineddata")
    Image.open(example).crop((90, 190, 1050, 248)).save(tmp_path / "line.png")
    run = collatio.transcribe(tmp_path / "line.png", tmp_path / "out", engine=f"tesseract:line,{model}")
    assert next(run.pages()).text.startswith("When two copies of one book")


def test_broken_traineddata_fails_the_page(tmp_path, example):
    (tmp_path / "bad.traineddata").write_bytes(b"not a model")
    run = collatio.transcribe(example, tmp_path / "out", engine=f"tesseract:{tmp_path / 'bad.traineddata'}")
    assert "Tesseract failed" in run.failures["page"]


def test_missing_pack_and_program_give_the_install_command(tmp_path, example, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    with pytest.raises(UsageError, match="apt install tesseract-ocr-deu"):
        collatio.transcribe(example, tmp_path, engine="tesseract", lang="ger")
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    with pytest.raises(UsageError, match=r"apt install tesseract-ocr$"):
        collatio.transcribe(example, tmp_path, engine="tesseract")


def test_arabic(tmp_path, corpus, yardstick):
    if not (packs_folder() / "ara.traineddata").exists():
        pytest.skip("Tesseract's Arabic pack is not installed")
    collatio.transcribe(corpus / "arabic-print", tmp_path, engine="tesseract", lang="ara")
    assert yardstick(corpus / "arabic-print", tmp_path)[0] < 22
