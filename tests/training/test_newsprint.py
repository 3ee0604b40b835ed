from pathlib import Path
from random import Random

import pytest

from collatio.reader.models import SHIPPED
from collatio.training import weights
from collatio.training.convention import ALPHABETS
from collatio.training.data.fonts import Font
from collatio.training.data.newsprint import render_newsprint
from collatio.training.data.render import Compositor
from collatio.training.data.shards import ShardWriter, read_shards
from collatio.training.line_task import LineTask
from collatio.training.networks import LineNetwork


def test_rendered_lines_show_their_labels(tmp_path, example_text):
    path = next(Path("/usr/share/fonts").rglob("OldStandard-Regular.ttf"), None)
    if path is None:
        pytest.skip("the font Old Standard is not installed")
    fonts = {"print": [Font(path, frozenset(ALPHABETS["latin"]))]}
    writer = ShardWriter(tmp_path / "lines")
    render_newsprint(Compositor([example_text.split() * 3], fonts, Random(0)), 60, writer)
    assert writer.finish() == 60
    lines, network = list(read_shards(tmp_path)), LineNetwork(len(ALPHABETS["latin"]) + 1)
    weights.load_master(network, SHIPPED / "latin.safetensors")
    assert LineTask(lines, lines, ALPHABETS["latin"]).validate(network.eval())["newsprint"] < 0.2
