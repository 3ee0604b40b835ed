import hashlib
import io
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from collatio.errors import InputError
from collatio.sources import pdf

SCAN = np.random.default_rng(0).integers(0, 256, (150, 100), np.uint8)
DRAW_SCAN = "q 72 0 0 108 0 0 cm /Scan Do Q "
WORD = "BT /Font 20 Tf 5 40 Td (Word) Tj ET "


@pytest.fixture
def make(tmp_path, find):
    """A one-page PDF of 1 by 1.5 inches, which SCAN fills at 100 dpi."""

    def make(content=DRAW_SCAN, *, page="", data=None, filter="FlateDecode", catalog="", trailer=""):
        def stream(entries, body):
            return f"<<{entries}/Length {len(body)}>>stream\n".encode() + body + b"\nendstream"

        image = "/Subtype/Image/Width 100/Height 150/ColorSpace/DeviceGray/BitsPerComponent 8"
        font = "/Font<</Font<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
        resources = f"/Resources<</XObject<</Scan 5 0 R/Form 6 0 R>>{font}>>"
        objects = [
            f"<</Type/Catalog/Pages 2 0 R{catalog}>>".encode(),
            b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 72 108]/Contents 4 0 R{resources}{page}>>".encode(),
            stream("", content.encode()),
            stream(f"{image}/Filter/{filter}", data or zlib.compress(SCAN.tobytes())),
            stream(f"/Subtype/Form/BBox[0 0 1 1]{resources}", b"/Scan Do"),
            b"<</Title(Annals)>>",
        ]
        body, table = b"%PDF-1.5\n", "xref\n0 8\n0000000000 65535 f \n"
        for number, item in enumerate(objects, 1):
            table += f"{len(body):010d} 00000 n \n"
            body += b"%d 0 obj\n%s\nendobj\n" % (number, item)
        table += f"trailer<</Size 8/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
        path = tmp_path / "book.pdf"
        path.write_bytes(body + table.encode())
        return find(path).scans[0]

    return make


def encoded(format):
    buffer = io.BytesIO()
    Image.fromarray(SCAN).save(buffer, format)
    return buffer.getvalue()


@pytest.mark.parametrize("content", [DRAW_SCAN, "72 0 0 108 0 0 cm /Form Do"])
def test_a_scan_comes_back_pixel_for_pixel(make, content):
    picture = make(content).load()
    assert picture.size == (100, 150)
    assert np.array_equal(picture.pixels, SCAN)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_the_rotation_flag_is_honoured(make, degrees):
    picture = make(page=f"/Rotate {degrees}").load()
    assert np.array_equal(picture.pixels, np.rot90(SCAN, -degrees // 90))
    assert picture.size == picture.pixels.shape[::-1]


@pytest.mark.parametrize("content", [DRAW_SCAN + "3 Tr " + WORD * 9, WORD * 9 + DRAW_SCAN])
def test_an_old_ocr_layer_changes_nothing(make, content):
    assert np.array_equal(make(content).load().pixels, SCAN)


def test_a_stray_letter_does_not_hide_the_scan(make):
    assert np.array_equal(make(DRAW_SCAN + WORD).load().pixels[:50], SCAN[:50])


@pytest.mark.parametrize(
    "content",
    [WORD, WORD + "5 0 0 5 0 0 cm /Scan Do", DRAW_SCAN + WORD * 9, DRAW_SCAN * 2],
    ids=["type", "type and logo", "type on a background", "layers"],
)
def test_what_is_not_a_plain_scan_gets_300_dpi(make, content):
    picture = make(content).load()
    assert picture.size == (300, 450)
    assert picture.pixels.min() < 50


def test_colour(make):
    assert make("1 0.2 0 rg 0 0 72 108 re f").load(grey=False).pixels[9, 9].tolist() == [255, 51, 0]


def test_a_huge_page_is_capped(make):
    picture = make(WORD, page="/MediaBox[0 0 14400 14400]").load(max_pixels=10_000)
    assert (picture.size, picture.pixels.shape) == ((20_000, 20_000), (100, 100))


def test_thousands_of_dpi_keep_the_size_of_the_scan(make):
    picture = make("2 0 0 3 0 0 cm /Scan Do", page="/MediaBox[0 0 2 3]").load(max_pixels=4000)
    assert (picture.size, picture.pixels.shape) == ((100, 150), (75, 50))


def test_title_and_labels(make):
    scan = make(catalog="/PageLabels<</Nums[0<</S/r/St 4>>]>>", trailer="/Info 7 0 R")
    assert (scan.name, scan.label, scan.document.title) == ("book-p0001", "iv", "Annals")


@pytest.mark.parametrize(
    ("filter", "data"),
    [
        ("DCTDecode", b"not a JPEG"),
        ("DCTDecode", encoded("JPEG")[:4000]),
        ("JPXDecode", b"not JPEG 2000"),
        ("JPXDecode", encoded("JPEG2000")[:4000]),
        ("FlateDecode", b"not deflated"),
        ("FlateDecode", zlib.compress(SCAN.tobytes())[:7000]),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_a_damaged_image_is_an_error_and_not_a_blank_page(make, filter, data):
    with pytest.raises(InputError, match=r"book\.pdf, page 1: "):
        make(filter=filter, data=data).load()


def test_a_scan_that_was_lost_from_the_file_is_an_error(make):
    scan = make()
    path = Path(scan.source.location)
    data = path.read_bytes()
    path.write_bytes(data[: data.index(b"5 0 obj")] + data[data.index(b"6 0 obj") :])
    with pytest.raises(InputError, match=r"book\.pdf, page 1: the PDF is damaged"):
        scan.load()


def test_blank_pages_are_no_error(make):
    assert make("").load().pixels.min() == 255
    assert make(data=zlib.compress(b"\xff" * SCAN.size)).load().pixels.min() == 255


def test_a_jpeg_without_its_end_marker_is_read(make):
    assert make(filter="DCTDecode", data=encoded("JPEG")[:-2]).load().size == (100, 150)


def test_a_password_is_named_as_the_cause(make):
    key = "<" + "ab" * 32 + ">"
    scan = make(trailer=f"/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O{key}/U{key}>>")
    with pytest.raises(InputError, match=r"book\.pdf: the PDF is protected by a password"):
        scan.load()


def test_a_corrupt_pdf_fails_alone_whatever_pages_were_asked_for(find, write, tmp_path):
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-1.4 and no more")
    bad, good = find(tmp_path / "bad.pdf", write("good.pdf", 10, 20), pages="2").scans
    with pytest.raises(InputError, match=r"bad\.pdf: the PDF is truncated or corrupt"):
        bad.load()
    assert (bad.name, good.name, good.load().pixels[0, 0]) == ("bad-p0001", "good-p0002", 20)


def test_a_long_file_is_hashed_once_and_seldom_reopened(find, write, monkeypatch):
    scans = find(write("long.pdf", *range(40))).scans
    calls = []
    for module, name in [(pdf, "_open"), (hashlib, "file_digest")]:
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, real=real, name=name: calls.append(name) or real(*a))
    assert [scan.load().pixels[0, 0] for scan in scans] == list(range(40))
    assert len({scan.digest() for scan in scans}) == 40
    assert calls == ["_open"] * 3 + ["file_digest"]


def test_a_replaced_file_is_read_afresh(find, write):
    first = find(write("a.pdf", 10, 20)).scans[0]
    assert first.load().pixels[0, 0] == 10
    write("a.pdf", 50, 60, 70)
    assert first.load().pixels[0, 0] == 50
