import json
import re
import runpy
import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

import collatio
from collatio.llm import client
from collatio.text.cache import cache_folder

STANDIN = runpy.run_path(Path(__file__).parents[1] / "models" / "standin.py")

PAGES = {
    "f1": "In nomine dñi nostri. Notum sit omnibus\nquod ego Willelmus dedi ecclesie beate\n"
    "Marie terram que est iuxta molendinum et",
    "f2": "pratum cum omnibus pertinentiis suis.\nHuius rei testes sunt Robertus et Hugo.",
}


def given(asked, tag):
    found = re.search(rf"<{tag}>\s*(.*?)\s*</{tag}>", asked.prompt, re.DOTALL)
    return found and found[1]


def faithful(asked):
    """A reply that no guard objects to, and that shows which passage it is for."""
    original = given(asked, "transcription") or "the picture of some old writing " * 2
    return json.dumps({"translation": " ".join(original[::-1].split()), "notes": ""})


@pytest.fixture(scope="session")
def own_cache(tmp_path_factory):
    """Empty but for the compiled dictionary, which is slow to make."""
    from collatio.translation.expansion import dictionary

    dictionary.installed()
    compiled = list(cache_folder().glob("latin-*.json"))

    def make():
        folder = tmp_path_factory.mktemp("cache")
        for file in compiled:
            shutil.copy(file, folder)
        return str(folder)

    return make


@pytest.fixture
def server(monkeypatch, tmp_path, own_cache):
    monkeypatch.setenv("COLLATIO_CACHE", own_cache())
    monkeypatch.setattr(client, "_FIRST_WAIT", 0.001)
    monkeypatch.chdir(tmp_path)
    with STANDIN["StandIn"]() as standing:

        def reply(make):
            standing.answer = lambda asked: said if not isinstance(said := make(asked), str) else answer(said)

        answer = STANDIN["Answer"]
        standing.engine, standing.Answer = f"vllm:model@{standing.url}", answer
        standing.reply, standing.given, standing.faithful = reply, given, faithful
        reply(faithful)
        yield standing


@pytest.fixture(scope="session")
def charter_made(tmp_path_factory):
    """Two pages, read from ALTO so that nothing depends on the reader's weights."""
    root = tmp_path_factory.mktemp("charter")
    for folder in ("scans", "alto"):
        (root / folder).mkdir()
    for name, text in PAGES.items():
        image, lines = Image.new("L", (600, 300), 235), ""
        for at, line in enumerate(text.split("\n")):
            top, width = 20 + 40 * at, 12 * len(line)
            ImageDraw.Draw(image).text((20, top), line, fill=0, font_size=22)
            place = f'HPOS="20" VPOS="{top}" WIDTH="{width}" HEIGHT="30"'
            lines += f'<TextLine {place}><String CONTENT="{line}"/></TextLine>'
        image.save(root / "scans" / f"{name}.png")
        page = f'<Page WIDTH="600" HEIGHT="300"><TextBlock>{lines}</TextBlock></Page>'
        (root / "alto" / f"{name}.xml").write_text(f"<alto><Layout>{page}</Layout></alto>", "utf-8")
    collatio.transcribe(root / "scans", root / "out", engine=f"files:{root / 'alto'}", jobs=1)
    return root


@pytest.fixture
def charter(charter_made, tmp_path):
    return shutil.copytree(charter_made / "out", tmp_path / "out")


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """An untaught ByT5, which loops."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    sizes = {"d_model": 48, "d_ff": 96, "d_kv": 12, "num_heads": 4, "num_layers": 1, "dropout_rate": 0.0}
    config = transformers.T5Config(vocab_size=384, decoder_start_token_id=0, **sizes)
    transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    transformers.ByT5Tokenizer().save_pretrained(folder)
    return folder
