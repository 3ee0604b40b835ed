"""Render page.jpg from page.gt.txt. Give the path of a font; the committed page is set in Old Standard."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

here = Path(__file__).parent
title, *lines = (here / "page.gt.txt").read_text("utf-8").splitlines()
page = Image.new("L", (1100, 900), 232)
draw = ImageDraw.Draw(page)
draw.text((550, 130), title, 40, ImageFont.truetype(sys.argv[1], 44), "ms")
for number, line in enumerate(lines):
    draw.text((110, 230 + 54 * number), line, 45, ImageFont.truetype(sys.argv[1], 38), "ls")
page = page.rotate(0.7, Image.Resampling.BICUBIC, fillcolor=232).filter(ImageFilter.GaussianBlur(0.6))
grain = np.random.default_rng(0).normal(0, 3, (page.height, page.width, 1))
tinted = (np.asarray(page)[..., None] + grain) * [1, 0.95, 0.84]
Image.fromarray(tinted.clip(0, 255).astype(np.uint8)).save(here / "page.jpg", quality=70)
