"""The command and the Python function, as a new user meets them."""

import json
import subprocess
import sys

import pytest


def test_command_reports_on_standard_output(desk, cli):
    desk.fill(3)
    (desk.scans / "Thumbs.db").touch()
    result = json.loads(cli(*desk.arguments(), "--pages", "2-3", "--json").stdout)
    assert (result["ok"], result["names"], len(result["passed_over"])) == (2, ["2", "3"], 1)
    assert "Passed over 1 other file" in cli(*desk.arguments()).stdout
    assert cli("status", desk.out).stdout.startswith("3 pages: 3 ok\n")  # a slow run adds its rate
    record = json.loads((desk.out / "1.json").read_text("utf-8"))
    assert (record["format"], record["status"], record["text"]) == (1, "ok", "grey 1")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["absent.jpg"], "absent.jpg: no such file"),
        (["\x1b[2J.jpg"], "\\x1b[2J.jpg: no such file"),
        (["--engine", "oracle"], "Unknown engine 'oracle'"),
        (["--engine", "builtin", "--lang", "heb"], "--engine tesseract --lang heb"),
        (["--engine", "builtin", "--lang", "xyzzy"], "ISO 639 code or name"),
        (["--engine", "builtin:nowhere"], "no such folder"),
        (["--jobs", "0"], "at least 1"),
    ],
)
def test_nothing_starts_on_a_bad_request(desk, cli, more, message):
    desk.fill(1)
    done = cli(*desk.arguments(), *more)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and "Traceback" not in done.stderr
    assert not desk.out.exists()


def test_output_that_is_a_file(desk, cli):
    desk.fill(1)
    desk.out.touch()
    done = cli(*desk.arguments())
    assert done.returncode == 2 and "cannot be written" in done.stderr


def test_script_needs_no_main_guard_under_spawn_and_no_torch(tmp_path, example):
    script = tmp_path / "script.py"
    script.write_text(
        "import multiprocessing, sys, collatio\n"
        "multiprocessing.set_start_method('spawn')\n"
        "print('started')\n"
        "run = collatio.transcribe(sys.argv[1], 'out')\n"
        "print(next(run.pages()).lines[1].words[2].text, 'torch' in sys.modules)\n"
    )
    done = subprocess.run([sys.executable, script, example], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["started", "copies False"], done.stderr


def test_help_loads_no_heavy_library():
    code = "import sys, collatio.cli; print(sorted({'numpy', 'pydantic', 'cv2', 'lxml'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
