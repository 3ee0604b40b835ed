"""What each family is sent, and what is made of its reply."""

import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from collatio.engines.models.cutting import _crop, cut_page
from collatio.engines.models.family import family_of
from collatio.engines.models.parsing import parse
from collatio.errors import UsageError
from collatio.settings import Tuning
from collatio.sources import find

PAGE = "Head\n\nbody\n\na\tb\n\nmargin\n\n12"
TABLE = "<table><tr><td>a</td><td>b</td></tr></table>"
BLOCKS = [
    ("Page-Header", "Head"),
    ("Text", "body"),
    ("Table", TABLE),
    ("Figure", "A ship."),
    ("Text", "margin"),
]
BLOCKS.append(("Page-Footer", "12"))
JSON = json.dumps([{"bbox": [1, 2, 3, 4], "category": kind, "text": words} for kind, words in BLOCKS])
HTML = "".join(f'<div data-bbox="1 2 3 4" data-label="{kind}">{words}</div>' for kind, words in BLOCKS)


@pytest.mark.parametrize(
    ("model", "family"),
    [
        ("allenai/olmOCR-2-7B-1025-FP8", "olmocr"),
        ("datalab-to/chandra-ocr-2", "chandra"),
        ("infly/Infinity-Parser2-Pro", "infinity"),
        ("zai-org/GLM-OCR", "glm-ocr"),
        ("deepseek-ocr:3b", "deepseek-ocr"),
        ("rednote-hilab/dots.mocr", "dots"),
        ("PaddlePaddle/PaddleOCR-VL-1.6", "paddleocr-vl"),
        ("datalab-to/surya-ocr-2-gguf", "surya"),
        ("stanford-oval/churro-3B", "churro"),
        ("qwen2.5vl:7b", "qwen2.5-vl"),
        ("Qwen/Qwen3-VL-8B-Instruct", "qwen3-vl"),
        ("NAMAA-Space/Qari-OCR-v0.3-VL-2B-Instruct", "qari"),
        ("QCRI/Fanar-2-Oryx-IVU", "fanar"),
        ("magistermilitum/tridis_HTR", "tridis"),
        ("medieval-data/trocr-medieval-base", "trocr"),
        ("gemini-3.5-flash", "gemini-3"),
        ("gpt-4o", "generic"),
    ],
)
def test_family_is_known_by_name(model, family):
    assert family_of(model, Tuning()).name == family


@pytest.mark.parametrize(
    ("parser", "reply", "text"),
    [
        ("json", f"```json\n{JSON}\n```", PAGE),
        ("html", HTML, PAGE),
        ("plain", f"Here it is:\n{HTML}", PAGE),
        (
            "markdown",
            f"---\nprimary_language: en\nis_table: True\n---\n# Head\n\nbody\n{TABLE}\nmargin\n\n12",
            PAGE,
        ),
        ("markdown", "<|ref|>text<|/ref|><|det|>[[1, 2, 3, 4]]<|/det|>\nbody<｜end▁of▁sentence｜>", "body"),
        ("plain", "<fcel>a<fcel>b<nl><ecel><fcel>d<nl>", "a\tb\n\td"),
        ("plain", "<think>hm</think>\n- 1789. <sic> \x1b[2Je\u0301", "- 1789. <sic> [2Jé"),
        (
            "xml",
            "<HistoricalDocument xmlns='x'><Metadata>Latin</Metadata><Page><Header><Line>Head"
            "</Line></Header><Body><Paragraph><Line>a & <Deletion>b</Deletion> <Gap/></Line></Paragraph>"
            "<MarginalNote><Line>margin</Line></MarginalNote></Body></Page></HistoricalDocument>",
            "Head\n\na & b [?]\n\nmargin",
        ),
    ],
)
def test_tables_heads_and_margins_survive(parser, reply, text):
    assert parse(reply, parser)[::2] == (text, None)


def test_broken_json_is_salvaged_and_flagged(leaves, server, text):
    broken = (
        '[{"bbox": [1], "category": "text", "text": "he said "no", \\d \\u00e9"}, {"bbox": [1], "text": "an'
    )
    assert parse(broken, "json")[::2] == ('he said "no", \\d é\n\nan', "the reply's JSON is broken")
    server.say(json.dumps([{"bbox": [1, 2, 3, 4], "category": "text", "text": text}])[:-2])
    reading = leaves.read("vllm:Infinity-Parser2-Pro")
    assert (reading.text, [flag.kind for flag in reading.flags]) == (text, ["malformed"])


PIECES = [
    '[{"bbox"',
    '"text": "',
    '"}',
    "\\",
    "\\ud800",
    "<div data-",
    "<HistoricalDocument>",
    "&#0;",
    "<",
    ">",
    "```",
]


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=4)), st.sampled_from(["plain", "markdown", "json"])
)
def test_any_reply_gives_text_that_can_be_stored(pieces, parser):
    assert b"\0" not in parse("".join(pieces), parser).text.encode()


@given(st.integers(0, len(JSON)))
def test_json_cut_anywhere_keeps_what_came(end):
    text = parse(JSON[:end], "json").text
    assert text.startswith("Head\n\nbody") or end < JSON.index("body") + 4


def test_olmocr_is_sent_its_own_size_order_and_temperature(leaves, server):
    assert leaves.read("vllm:olmocr").prompt == "collatio:front-matter"
    (asked,) = server.asked
    assert (asked.size, asked.body["temperature"], asked.parts[0]["type"]) == ((966, 1288), 0.1, "text")


def test_churro_is_sent_the_image_alone(leaves, server):
    leaves.read("vllm:churro-3B")
    assert [message["role"] for message in server.asked[0].body["messages"]] == ["system", "user"]
    assert (server.asked[0].prompt, server.asked[0].size) == ("", (600, 800))


def test_makers_prompt_is_used_when_installed_and_still_steered(leaves, server, tmp_path, monkeypatch):
    (tmp_path / "site" / "chandra").mkdir(parents=True)
    (tmp_path / "site" / "chandra" / "prompts.py").write_text("OCR_LAYOUT_PROMPT = 'Theirs.'")
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert leaves.read("vllm:chandra", period=1650).prompt == "maker:chandra.prompts:OCR_LAYOUT_PROMPT"
    prompt = server.asked[0].prompt
    assert prompt.startswith("Theirs.") and "Do not modernise" in prompt and "never write f" in prompt
    assert min(server.asked[0].size) == 1536


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        ("m", {"lang": ("lat",), "period": "medieval"}, "⁊"),
        ("m", {"lang": ("ara",)}, "shadda"),
        ("m", {"lang": ("grc",)}, "breathings"),
        ("fanar", {}, "shadda"),
    ],
)
def test_conventions_follow_script_and_period(leaves, server, model, options, words):
    leaves.read(f"vllm:{model}", **options)
    assert words in server.asked[0].prompt


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_users_prompt_replaces_all(leaves, server, tmp_path, encoding):
    (tmp_path / "mine.txt").write_text("Lisez {ça}.\n", encoding)
    assert leaves.read(prompt=tmp_path / "mine.txt").prompt == "file:mine.txt"
    assert server.asked[0].prompt == "Lisez {ça}."


def test_by_line_keeps_each_lines_place_and_prior(leaves, server, answer, example_text):
    lines = example_text.split("\n")
    server.say(*lines)
    reading = leaves.read(by="line", prior="witness", jobs=1)
    assert (reading.text, reading.flags) == (example_text, [])
    assert [line.polygon[0] for line in reading.lines[:2]] == [(20, 20), (20, 44)]
    assert all(f"-\n{line}\n-" in asked.prompt for line, asked in zip(lines, server.asked, strict=True))
    assert {asked.size[1] for asked in server.asked} == {32}


def test_crop_is_level_and_hides_its_neighbours():
    page = np.full((300, 500, 3), 200, np.uint8)
    page[118:122, 60:80] = 0  # within the line's box, but not the line
    page[68:72, 90:110] = 0
    crop = _crop(page, [np.array([[50, 50], [450, 100], [446, 130], [46, 80]], np.float32)])
    assert crop.shape[0] < 48 < 400 < crop.shape[1]
    assert 60 <= (crop[..., 0] < 100).sum() <= 100


@pytest.mark.parametrize(
    ("ablation", "has_prior", "has_image"),
    [(None, True, True), ("no-image", True, False), ("no-prior", False, True)],
)
def test_correction_and_its_ablations(leaves, server, tmp_path, text, ablation, has_prior, has_image):
    (tmp_path / "draft").mkdir()
    (tmp_path / "draft" / "a.txt").write_text(text.replace("scribe", "fcribc"))
    assert leaves.read(prior=f"files:{tmp_path / 'draft'}", ablation=ablation).text == text
    assert ("fcribc" in server.asked[0].prompt, bool(server.asked[0].image)) == (has_prior, has_image)


def test_each_preprocessing_variant_sends_another_image(leaves, server):
    variants = [
        "raw",
        "binarise",
        "contrast",
        "denoise",
        "sharpen",
        "contrast+sharpen",
        "denoise+contrast",
        "all",
    ]
    for variant in (None, *variants):
        leaves.read(preprocess=variant)
    images = [asked.image for asked in server.asked]
    assert images[0] == images[1] and len(set(images)) == 8


@pytest.mark.parametrize(
    ("engine", "options", "message"),
    [
        ("vllm:olmocr", {"prior": "witness"}, "cannot correct"),
        ("vllm:m", {"ablation": "no-image"}, "needs --prior"),
        ("vllm:m", {"family": "x"}, "no family 'x'"),
        ("vllm:m", {"by": "word"}, "--by: Input should be 'page'"),
        ("vllm:m", {"period": "old"}, "give a year"),
        ("vllm:m", {"prompt": "absent.txt"}, "absent.txt: cannot be read"),
        ("builtin", {"prior": "tesseract"}, "builtin takes no prior"),
    ],
)
def test_request_that_makes_no_sense(leaves, engine, options, message):
    with pytest.raises(UsageError, match=message):
        leaves.read(engine, **options)


@pytest.mark.parametrize(("orientation", "progressive"), [(1, False), (6, False), (1, True)])
def test_jpeg_goes_without_its_metadata_and_unharmed_if_it_can(tmp_path, example, orientation, progressive):
    exif = Image.Exif()
    exif.update({0x0112: orientation, 0x010E: "secret"})
    with Image.open(example) as page:
        page.save(tmp_path / "a.jpg", exif=exif, comment="secret", progressive=progressive)
    scan = find([tmp_path / "a.jpg"], cache=tmp_path).scans[0]
    data = cut_page(scan, family_of("m", Tuning()), 0, as_it_is=True).image
    sent, upright = np.array(Image.open(io.BytesIO(data)).convert("RGB")), scan.load(grey=False).pixels
    assert b"secret" not in data and sent.shape == upright.shape
    assert np.array_equal(sent, upright) == (orientation == 1 and not progressive)
