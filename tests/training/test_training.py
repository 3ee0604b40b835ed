from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch

import collatio
from collatio.reader.models import SHIPPED
from collatio.training import __main__ as commands
from collatio.training.convention import ALPHABET
from collatio.training.data import fonts, render
from collatio.training.data.shards import Sample, ShardWriter
from collatio.training.line_task import ctc_loss


@pytest.fixture(scope="module")
def data(tmp_path_factory, example_text):
    path = next(Path("/usr/share/fonts").rglob("OldStandard-Regular.ttf"), None)
    if path is None:
        pytest.skip("Debian's fonts-oldstandard is not installed")
    folder = tmp_path_factory.mktemp("data")
    font = fonts.Font(path, frozenset(ALPHABET))
    compositor = render.Compositor([example_text.split() * 5], {"print": [font]}, Random(0))
    lines, pages = ShardWriter(folder / "lines" / "some"), ShardWriter(folder / "pages" / "some")
    render.render_lines(compositor, "print", 40, lines)
    render.render_pages(compositor, 1, pages)
    assert lines.finish() > 30 and pages.finish() == 1
    return folder


def test_folded_letter_may_be_either():
    scores = torch.zeros(1, 1, len(ALPHABET) + 1)
    scores[..., ALPHABET.index("ſ") + 1] = 20
    strict, lenient = (Sample(np.zeros(0), {"text": "s", "folded": folded}) for folded in ("", "s"))
    assert ctc_loss(scores, [strict]) > 19 and ctc_loss(scores, [lenient]) < 0.01


def test_training_goes_on_from_the_master_weights_and_then_from_its_checkpoint(data, example, tmp_path):
    for model in commands.Model:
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
