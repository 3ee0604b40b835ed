import json
import shutil

import pytest

import collatio
from collatio.errors import UsageError


def test_the_command_reports_doubts_and_changes_nothing(tmp_path, cli, example, example_text):
    scans, texts, out = (tmp_path / name for name in ("scans", "texts", "out"))
    scans.mkdir()
    texts.mkdir()
    for name in "ab":
        shutil.copy(example, scans / f"{name}.jpg")
    text = example_text.replace("reader", "leader")[:220] + " and so on" * 99
    (texts / "a.txt").write_text(text, "utf-16")
    done = cli("verify", scans, "--text", texts, "-o", out, "--jobs", 1)
    assert done.returncode == 1 and "no transcription named b" in done.stderr
    assert 'unsupported "leader" (ink: "reader")' in done.stdout
    record = json.loads((out / "a.json").read_bytes())
    assert record["text"] == text and record["status"] == "flagged" and record["expected_cer"] > 0.3
    assert {"unsupported", "unmatched"} <= {flag["kind"] for flag in record["flags"]}


def test_one_file_is_checked_again_only_when_it_changes(tmp_path, example, example_text):
    text, out = tmp_path / "chat.md", tmp_path / "out"
    text.write_text(f"# {example_text}")
    assert collatio.verify(example, out, text=text).ok == 1
    assert collatio.verify(example, out, text=text).reused == 1
    text.write_text(example_text.replace("reader", "leader"))
    assert collatio.verify(example, out, text=text).flagged == 1


def test_the_text_is_never_written_over(tmp_path, example):
    (tmp_path / "page.txt").write_text("mine")
    with pytest.raises(UsageError, match="holds the text"):
        collatio.verify(example, tmp_path, text=tmp_path)
    with pytest.raises(UsageError, match="no such file"):
        collatio.verify(example, tmp_path / "out", text=tmp_path / "absent")
