import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from collatio.checks import has_ink
from collatio.checks.ink import WORKING_PIXELS
from collatio.sources import find


def leaf(draw=lambda pen: None, grain=3):
    """Grainy, unevenly lit paper, saved as a JPEG."""
    image = Image.new("L", (900, 1200), 220)
    draw(ImageDraw.Draw(image))
    pixels = (
        np.array(image) + np.random.default_rng(0).normal(0, grain, (1200, 900)) - np.linspace(0, 30, 900)
    )
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file := io.BytesIO(), "JPEG", quality=80)
    return np.array(Image.open(file))


def on_a_dark_bed(pen):
    pen.rectangle((0, 0, 899, 1199), outline=30, width=45)


BLANK = {
    "bare": lambda pen: None,
    "dust": lambda pen: pen.point([(99, 99), (500, 720)], 60),
    "fold": lambda pen: pen.line((450, 0, 452, 1199), 190, 3),
    "bed": on_a_dark_bed,
}
WRITTEN = {
    "faint pencil": lambda pen: pen.text((200, 300), "see overleaf", 203, font_size=36),
    "a folio number": lambda pen: pen.text((840, 30), "7", 60, font_size=18),
    "a negative": lambda pen: (
        pen.rectangle((0, 0, 899, 1199), 40),
        pen.text((99, 99), "Anno", 200, font_size=30),
    ),
    "on the bed": lambda pen: (on_a_dark_bed(pen), pen.text((46, 46), "fol. 7", 60, font_size=24)),
}


@pytest.mark.parametrize("name", [*BLANK, *WRITTEN])
def test_only_a_leaf_without_ink_is_blank(name):
    assert has_ink(leaf((BLANK | WRITTEN)[name])) == (name in WRITTEN)


def test_real_lines_bear_ink(corpus, tmp_path):
    scans = find([corpus / "arabic-print-lines", corpus / "handwriting"], cache=tmp_path).scans
    assert all(has_ink(scan.load(max_pixels=WORKING_PIXELS).pixels) for scan in scans)
