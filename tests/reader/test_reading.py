import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps
from rapidfuzz.distance import Levenshtein

from collatio.imaging import Picture
from collatio.reader.reading import Reader


@pytest.fixture(scope="module")
def page(example):
    return Image.open(example).convert("L")


def read(image, size=None):
    return Reader().page(Picture(np.asarray(image), size or image.size))


def errors(reading, text):
    return Levenshtein.normalized_distance(reading.text, text)


def assert_first_word_in_place(reading, zoom=1):
    word = reading.lines[1].words[0]
    assert word.text == "When" and word.confidence > 0.8
    assert np.allclose(np.array(word.box) / zoom, (108, 200, 205, 246), atol=14)


@pytest.mark.parametrize("turns", range(4))
def test_page_is_read_whichever_way_it_lies(page, example_text, turns):
    reading = read(page.rotate(90 * turns, expand=True))
    assert errors(reading, example_text) < 0.01
    assert (reading.rotation, reading.size, reading.flags) == (90 * turns, page.size, [])
    assert_first_word_in_place(reading)


def test_coordinates_are_those_of_the_full_size_source(page):
    assert_first_word_in_place(read(page, (page.width * 8, page.height * 8)), zoom=8)


@pytest.mark.parametrize("zoom", [0.45, 4])
def test_any_resolution(page, example_text, zoom):
    resized = page.resize((int(page.width * zoom), int(page.height * zoom)), Image.Resampling.LANCZOS)
    assert errors(read(resized), example_text) < 0.02


def test_skewed_page(page, example_text):
    turned = page.rotate(5, Image.Resampling.BICUBIC, expand=True, fillcolor=220)
    assert errors(read(turned), example_text) < 0.02


def test_negative_microfilm(page, example_text):
    assert errors(read(ImageOps.invert(page)), example_text) < 0.01


def test_writing_that_shows_through_the_leaf_is_not_read(page, example_text):
    front = np.asarray(page)
    back = np.asarray(ImageOps.mirror(page).filter(ImageFilter.GaussianBlur(1.2)))
    leaf = np.vstack([front, (0.75 * np.median(front) + 0.25 * back).astype(np.uint8)])
    assert errors(read(Image.fromarray(leaf)), example_text) < 0.02


def test_cutting_that_lies_upside_down_does_not_vanish(page, example_text):
    front = np.asarray(page)
    reading = read(Image.fromarray(np.vstack([front, front[:185:-1, ::-1][-170:]])))
    assert reading.rotation == 0 and reading.text.count(example_text.splitlines()[2]) == 2


def test_columns_are_read_one_after_the_other(page, example_text):
    spread = np.hstack([np.asarray(page)[:, 60:1020]] * 2)
    assert errors(read(Image.fromarray(spread)), f"{example_text}\n{example_text}") < 0.02


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (40_000, 5), (1400, 1000)])
@pytest.mark.parametrize("grey", [0, 225])
def test_bare_paper_gives_no_text(shape, grey):
    paper = np.random.default_rng(0).normal(grey, 4, shape).clip(0, 255).astype(np.uint8)
    reading = read(Image.fromarray(paper))
    assert reading.text == ""
    assert not reading.flags or min(shape) < 10  # a sliver may be called unreadable
    assert Reader().line(Picture(paper, shape[::-1])).text == ""


def test_image_of_one_line(page, example_text):
    line = page.rotate(-0.7, Image.Resampling.BICUBIC).crop((90, 190, 1050, 248))
    reading = Reader().line(Picture(np.asarray(line), line.size))
    assert reading.text == example_text.splitlines()[1]
