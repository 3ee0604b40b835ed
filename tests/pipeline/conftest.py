import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

import collatio


class Desk:
    """A folder of scans, a workspace, and the scripted engine between them."""

    def __init__(self, root):
        self.root, self.scans, self.out, self.control = root, root / "scans", root / "out", root / "control"
        self.control.mkdir()
        self.engine = f"scripted:{self.control}"

    def add(self, name, grey, folder="scans"):
        path = self.root / folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 8), grey).save(path)
        return path

    def fill(self, count):
        for number in range(1, count + 1):
            self.add(f"{number}.png", number)
        return {str(number): f"grey {number}\n" for number in range(1, count + 1)}

    def run(self, *inputs, **options):
        return collatio.transcribe(inputs or self.scans, self.out, **{"engine": self.engine, **options})

    def arguments(self):
        return ["transcribe", str(self.scans), "-o", str(self.out), "--engine", self.engine]

    def start(self, *more):
        command = [sys.executable, "-m", "collatio", *self.arguments(), *more]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")

    def calls(self):
        path = self.control / "calls"
        return [row.rsplit(" ", 2) for row in path.read_text("utf-8").splitlines()] if path.exists() else []

    def wait_for_call(self, page):
        deadline = time.monotonic() + 180
        while page not in [call[0] for call in self.calls()]:
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def texts(self):
        paths = self.out.rglob("*.txt")
        return {path.relative_to(self.out).as_posix()[:-4]: path.read_text("utf-8") for path in paths}

    def files(self, out=None):
        """All that a user sees of a workspace, but for how long each reading took."""
        out = out or self.out
        paths = [path for path in out.rglob("*") if path.is_file() and ".collatio" not in path.parts]
        return {p.relative_to(out): re.sub(r'"seconds":[\d.]+', "", p.read_text("utf-8")) for p in paths}

    def page(self, name):
        return collatio.Workspace(self.out).page(name)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    plugin = str(Path(__file__).with_name("plugin"))
    monkeypatch.syspath_prepend(plugin)
    monkeypatch.setenv("PYTHONPATH", plugin, prepend=os.pathsep)
    # A shell starts background jobs with Ctrl-C ignored. Children inherit that, but not a handler.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield Desk(tmp_path)
    signal.signal(signal.SIGINT, before)
