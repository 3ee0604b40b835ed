"""Scripts, languages and conventions, on pages that are set in type here."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from collatio.checks import can_read
from collatio.imaging import Picture
from collatio.reader.reading import Reader

RUSSIAN = "Когда два списка одной книги расходятся, читатель должен спросить, какой из них старше"
GREEK = "ὅταν δύο ἀντίγραφα τοῦ αὐτοῦ βιβλίου διαφέρῃ, ζητητέον πότερον ἐκ ποτέρου γέγονεν"


def font(name="OldStandard-Regular.ttf", size=40):
    path = next(Path("/usr/share/fonts").rglob(name), None)
    if path is None:
        pytest.skip(f"the font {name} is not installed")
    return ImageFont.truetype(path, size)


def read(lines, face, head=""):
    image = Image.new("L", (1900, 1100), 230)
    draw = ImageDraw.Draw(image)
    draw.text((950, 90), head, 30, face, "ma")
    for row, line in enumerate(lines):
        draw.text((150, 200 + 1.4 * face.size * row), line, 30, face)
    return Reader().page(Picture(np.asarray(image), image.size))


@pytest.mark.parametrize("line", [RUSSIAN, GREEK])
def test_unknown_script_is_not_passed_off_as_a_reading(line):
    reading = read([line] * 8, font())
    assert [flag.kind for flag in reading.flags] == ["unreadable"]
    assert reading.script is None and not can_read(reading)
    assert sum(map(str.isalpha, reading.text)) < 0.1 * len(reading.text)


def test_quoted_greek_is_marked_and_the_rest_is_read(example_text):
    reading = read(
        [*example_text.splitlines()[1:6], "the Greeks call it ἀντιβολή βιβλίων, and we collation"], font()
    )
    [flag] = reading.flags
    assert flag.kind == "unread" and set(reading.text[flag.start : flag.end]) <= {"\ufffd", " "}
    assert reading.text[: flag.start].endswith("the Greeks call it ") and can_read(reading)


def test_old_spelling_and_long_s_are_kept():
    lines = [
        "It is a moſt vſefull thing to haue the booke it ſelfe",
        "open before vs, and to beleeue no worde, howſoeuer",
        "fairely it be written, vnleſſe the inke doe ſhew it.",
    ]
    reading = read(lines, font())
    assert reading.text.splitlines() == lines
    assert (reading.script, reading.language, reading.writing) == ("Latn", "eng", "print")


def test_page_number_is_kept_and_labelled(example_text):
    first = read([line + " " + line[:40] for line in example_text.splitlines()[1:]], font(), head="27")
    assert (first.lines[0].text, first.regions[first.lines[0].region].kind) == ("27", "furniture")


def test_latin_word_does_not_turn_an_arabic_line():
    line = "وصل هذا الكتاب من مدينة london في سنة 1906 إلى المكتبة"
    reading = read([line] * 5, font("Amiri-Regular.ttf", 52))
    assert [(each.text, each.direction) for each in reading.lines] == [(line, "rtl")] * 5
    assert (reading.script, reading.language, reading.writing) == ("Arab", "ara", "print")
