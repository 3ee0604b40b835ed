import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def corpus():
    folder = ROOT.parent / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("the test pages in ../shared/corpus are absent")
    return folder


@pytest.fixture(scope="session")
def yardstick(corpus):
    """The independent scorer: from a folder of gold and one of texts to CER and word F1, in percent."""
    return runpy.run_path(corpus.parent / "tools" / "yardstick.py")["measure"]


@pytest.fixture(scope="session")
def example():
    return ROOT / "examples" / "page.jpg"


@pytest.fixture(scope="session")
def example_text(example):
    return example.with_suffix(".gt.txt").read_text("utf-8").strip()


@pytest.fixture(scope="session")
def tesseract():
    if not shutil.which("tesseract"):
        pytest.skip("Tesseract is not installed")


@pytest.fixture(scope="session")
def cli():
    def run(*arguments, **options):
        command = [sys.executable, "-m", "collatio", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)

    return run
