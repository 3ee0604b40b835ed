import json
import shutil
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from PIL import Image

import collatio
from collatio.errors import UsageError
from collatio.reader.models import SHIPPED
from collatio.training import __main__ as commands
from collatio.training.convention import ALPHABETS
from collatio.training.data import fonts, render
from collatio.training.data.shards import Sample, ShardWriter
from collatio.training.line_task import ctc_loss

ALPHABET = ALPHABETS["latin"]


@pytest.fixture(scope="module")
def data(tmp_path_factory, example_text):
    path = next(Path("/usr/share/fonts").rglob("OldStandard-Regular.ttf"), None)
    if path is None:
        pytest.skip("Debian's fonts-oldstandard is not installed")
    folder = tmp_path_factory.mktemp("data")
    font = fonts.Font(path, frozenset(ALPHABET))
    compositor = render.Compositor([example_text.split() * 5], {"print": [font]}, Random(0))
    lines, pages = ShardWriter(folder / "latin" / "some"), ShardWriter(folder / "pages" / "some")
    render.render_lines(compositor, "print", 40, lines)
    render.render_pages(compositor, 1, pages)
    assert lines.finish() > 30 and pages.finish() == 1
    return folder


def test_folded_letter_may_be_either():
    scores = torch.zeros(1, 1, len(ALPHABET) + 1)
    scores[..., ALPHABET.index("ſ") + 1] = 20
    strict, lenient = (Sample(np.zeros(0), {"text": "s", "folded": folded}) for folded in ("", "s"))
    assert ctc_loss(scores, [strict], ALPHABET) > 19 and ctc_loss(scores, [lenient], ALPHABET) < 0.01


def test_training_goes_on_from_the_master_weights_and_then_from_its_checkpoint(data, example, tmp_path):
    for model in (commands.Model.layout, commands.Model.latin):
        commands.train(model, data, minutes=1e-6)
        first = torch.load(model.checkpoint(data))
        commands.train(model, data, minutes=first["done"]["seconds"] / 60 + 1e-6)
        second = torch.load(model.checkpoint(data))
        assert (first["done"]["steps"], second["done"]["steps"]) == (1, 2)
        assert not torch.equal(first["network"]["head.weight"], second["network"]["head.weight"])
    commands.export(data, tmp_path / "model")
    [page] = collatio.transcribe(example, tmp_path / "out", engine=f"builtin:{tmp_path / 'model'}").pages()
    assert "copies of one book disagree" in page.text


def test_shipped_models_follow_from_the_master_weights(tmp_path, example):
    commands.export(tmp_path, tmp_path / "model")
    [shipped], [derived] = (
        collatio.transcribe(example, tmp_path / "out", engine=f"builtin:{folder}").pages()
        for folder in (SHIPPED, tmp_path / "model")
    )
    assert derived.text == shipped.text
    assert derived.expected_cer == pytest.approx(shipped.expected_cer, abs=0.002)


def test_users_lines_teach_a_new_character(tmp_path, example, example_text, cli):
    """The gold writes every e as ə, which the shipped model does not know."""
    page = Image.open(example).rotate(-0.7, Image.Resampling.BICUBIC)
    (tmp_path / "gold").mkdir()
    for copy in "ab":
        for row, text in enumerate(example_text.splitlines()[1:]):
            page.crop((90, 190 + 54 * row, 1050, 246 + 54 * row)).save(tmp_path / "gold" / f"{copy}{row}.png")
            (tmp_path / "gold" / f"{copy}{row}.gt.txt").write_text(text.replace("e", "ə"), "utf-8")
    (tmp_path / "gold" / "stray.gt.txt").write_text("no image")
    result = json.loads(cli("train", tmp_path / "gold", "-o", tmp_path / "model", "--json").stdout)
    assert (result["added_characters"], result["lines"], len(result["held_back"])) == ("ə", 16, 4)
    assert result["left_out"] == {"stray": "no image has its name"}
    assert result["cer_after"] < result["cer_before"]
    [read] = collatio.transcribe(example, tmp_path / "out", engine=f"builtin:{tmp_path / 'model'}").pages()
    assert "ə" in read.text


def test_model_that_is_no_better_is_not_written(tmp_path, example):
    for name in "abc":
        shutil.copy(example, tmp_path / f"{name}.jpg")
    out = tmp_path / "out"
    collatio.transcribe(tmp_path, out)
    with pytest.raises(UsageError, match="0 pages have both"):
        collatio.train(out, tmp_path / "model")
    for name in "ab":  # an edit that the strict profile does not count, so the reader is already perfect
        (out / f"{name}.txt").write_text(
            (out / f"{name}.txt").read_text("utf-8").replace("\n", " \n"), "utf-8"
        )
    result = collatio.train(out, tmp_path / "model", minutes=0.01)
    assert (result.model, result.cer_before, result.held_back, result.lines) == (None, 0, ["b"], 11)
    assert not (tmp_path / "model").exists()
