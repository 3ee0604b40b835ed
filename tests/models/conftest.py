import runpy
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

import collatio
from collatio.engines import Options, make_engine
from collatio.llm import address, client
from collatio.settings import tuning_of
from collatio.sources import find

STANDIN = runpy.run_path(Path(__file__).with_name("standin.py"))


@pytest.fixture
def answer():
    return STANDIN["Answer"]


@pytest.fixture
def server(monkeypatch):
    """Also stands at each kind's default address, so that no test can reach anything else."""
    monkeypatch.setattr(client, "_FIRST_WAIT", 0.001)
    with STANDIN["StandIn"]() as standing:
        for name, kind in list(address.KINDS.items()):
            monkeypatch.setitem(address.KINDS, name, replace(kind, url=f"{standing.url}/default{kind.path}"))
            for variable in kind.key_variables:
                monkeypatch.delenv(variable, raising=False)
        yield standing


class Leaves:
    """Pages whose witness is an ALTO file, so that nothing depends on the reader's weights."""

    def __init__(self, root, server):
        self.root, self.server = root, server
        self.scans, self.alto, self.out = root / "scans", root / "alto", root / "out"
        self.scans.mkdir()
        self.alto.mkdir()

    def add(self, name, text, size=(600, 800)):
        """A blank line in `text` begins a new region."""
        image, blocks, top = Image.new("L", size, 235), [], 20
        for block in filter(None, text.split("\n\n")):
            lines = ""
            for line in block.split("\n"):
                ImageDraw.Draw(image).text((20, top), f"{name} {line}", fill=0, font_size=14)
                place = f'HPOS="20" VPOS="{top}" WIDTH="{9 * len(line)}" HEIGHT="18"'
                lines += f'<TextLine {place}><String CONTENT="{line}"/></TextLine>'
                top += 24
            blocks.append(f"<TextBlock>{lines}</TextBlock>")
        image.save(self.scans / f"{name}.png")
        page = f'<Page WIDTH="{size[0]}" HEIGHT="{size[1]}">{"".join(blocks)}</Page>'
        (self.alto / f"{name}.xml").write_text(f"<alto><Layout>{page}</Layout></alto>", "utf-8")

    def engine(self, name="vllm:model"):
        return f"{name}@{self.server.url}" if ":" in name and not name.startswith("files:") else name

    def read(self, engine="vllm:model", page="a", lang=(), jobs=None, **tuning):
        """One page, with no workspace and no workers."""
        options = Options(lang, tuning=tuning_of(**{"witness": f"files:{self.alto}", **tuning}), jobs=jobs)
        scan = find([self.scans / f"{page}.png"], cache=self.root).scans[0]
        return make_engine(self.engine(engine), options).read(scan)

    def run(self, engine="vllm:model", **options):
        options = {"witness": f"files:{self.alto}", **options}
        return collatio.transcribe(self.scans, self.out, engine=self.engine(engine), **options)


@pytest.fixture
def text(example_text):
    return example_text.replace("other. A\n", "other. A\n\n")


@pytest.fixture
def leaves(tmp_path, server, text, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = Leaves(tmp_path, server)
    made.add("a", text)
    server.say(text)
    return made
