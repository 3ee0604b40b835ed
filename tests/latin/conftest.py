import runpy
from pathlib import Path

import pytest
from PIL import Image

import collatio
from collatio.workspace import Workspace

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def shared_latin():
    folder = ROOT.parent / "shared" / "latin"
    if not folder.is_dir():
        pytest.skip("the Latin data in ../shared/latin is absent")
    return folder


@pytest.fixture(scope="session")
def measures():
    return runpy.run_path(ROOT / "benchmarks" / "latin.py")


@pytest.fixture
def workspace_of(tmp_path):
    """A workspace of pages with these texts, named DOCUMENT/PAGE. A page whose text is None has failed."""

    def make(texts):
        for number, (name, text) in enumerate(texts.items()):
            for folder in ("scans", "texts"):
                (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            Image.new("L", (60 + number, 80), 235).save(tmp_path / "scans" / f"{name}.png")
            if text is not None:
                (tmp_path / "texts" / f"{name}.txt").write_text(text, "utf-8")
        collatio.transcribe(
            tmp_path / "scans", tmp_path / "out", engine=f"files:{tmp_path / 'texts'}", witness=None, jobs=1
        )
        return Workspace(tmp_path / "out")

    return make
