"""The boxes and the rotation that page models give."""

import io
import json

import pytest
from PIL import Image

GREEK = "ἐν ἀρχῇ ἦν ὁ λόγος"
BOXES = [(0, 0, 1000, 140), (0, 140, 1000, 500)]


def html(texts):
    rows = zip(BOXES, ("Title", "Text"), (text.replace("\n", "<br>") for text in texts), strict=True)
    block = '<div data-bbox="{} {} {} {}" data-label="{}"><p>{}</p></div>'
    return "".join(block.format(*box, label, text) for box, label, text in rows)


def blocks(texts, across=1000, down=1000):
    scaled = [
        [a * across // 1000, b * down // 1000, c * across // 1000, d * down // 1000] for a, b, c, d in BOXES
    ]
    rows = zip(scaled, ("Title", "Text"), texts, strict=True)
    return json.dumps([{"bbox": box, "category": label, "text": text} for box, label, text in rows])


def grounded(texts):
    rows = zip(BOXES, ("title", "text"), texts, strict=True)
    return "".join(
        f"<|ref|>{label}<|/ref|><|det|>[{list(box)}]<|/det|>\n{text}\n\n" for box, label, text in rows
    )


@pytest.mark.parametrize(
    ("model", "reply"),
    [
        ("chandra", html),
        ("infinity-parser2", lambda texts: f"```json\n{blocks(texts)}\n```"),
        ("dots.ocr", lambda texts: blocks(texts, 588, 812)),
        ("deepseek-ocr", grounded),
    ],
)
def test_blocks_become_regions_in_the_scans_pixels(leaves, server, text, model, reply):
    server.say(reply(text.split("\n\n")))
    reading = leaves.read(f"vllm:{model}")
    assert (reading.text, reading.size, [each.kind for each in reading.regions]) == (
        text,
        (600, 800),
        ["title", "text"],
    )
    assert reading.regions[1].polygon[0] == pytest.approx((0, 112), abs=1)
    assert reading.regions[1].polygon[2] == pytest.approx((600, 400), abs=1)
    assert [line.region for line in reading.lines] == [0] * 4 + [1] * 7
    assert all(line.polygon and line.words[0].check for line in reading.lines)


def test_boxes_stand_where_the_witness_cannot_read_and_bad_ones_are_left_out(leaves, server):
    bad = '<div data-bbox="0 0 5000 9" data-label="Text">τέλος</div>'
    server.say(html([GREEK, "καὶ ὁ λόγος"]) + bad)
    reading = leaves.read("vllm:chandra", witness="builtin", lang=["grc"])
    assert ([line.region for line in reading.lines[:2]], len(reading.regions)) == ([0, 1], 2)
    assert "τέλος" in reading.text


@pytest.mark.parametrize("can_read", [True, False])
def test_olmocr_turns_a_page_that_the_witness_cannot_read(leaves, server, text, can_read):
    matter = "---\nprimary_language: en\nis_rotation_valid: False\nrotation_correction: 90\n---\n"
    server.say(matter + text)
    (leaves.alto / "a.xml").write_text(
        (leaves.alto / "a.xml").read_text() if can_read else "<alto><Layout><Page/></Layout></alto>"
    )
    reading = leaves.read("vllm:olmocr")
    images = [Image.open(io.BytesIO(asked.image)) for asked in server.asked]
    assert [image.width > image.height for image in images] == [False] + [True] * (not can_read)
    assert (reading.rotation, reading.size) == ((0, (600, 800)) if can_read else (270, (800, 600)))
    if not can_read:  # turned anticlockwise, the writing at the top is now at the left
        assert images[1].convert("L").crop((644, 0, 1288, 966)).getextrema()[0] > 200
