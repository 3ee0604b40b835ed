import io
import struct
import sys
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from collatio.errors import InputError
from collatio.imaging import decode, flatten, page_frames

INK, PAPER = 30, 220
FORMATS = ["JPEG", "PNG", "TIFF", "JPEG2000", "WEBP", "HEIF", "BMP", "GIF"]


def sheet(width=120, height=80):
    """Paper with ink in its top left quarter."""
    pixels = np.full((height, width), PAPER, np.uint8)
    pixels[: height // 2, : width // 2] = INK
    return Image.fromarray(pixels)


def noise(mode="L"):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (160, 160), np.uint8)).convert(mode)


def saved(image, format, **options):
    buffer = io.BytesIO()
    if format == "HEIF":
        heif = pytest.importorskip("pillow_heif", reason="needs the heic extra")
        heif.from_pillow(image).save(buffer, enc_params={"preset": "ultrafast"}, **options)
    else:
        image.save(buffer, format, **options)
    return buffer.getvalue()


def quarters(picture):
    height, width = picture.pixels.shape[:2]
    return [picture.pixels[y * height // 4, x * width // 4].tolist() for y in (1, 3) for x in (1, 3)]


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags


def assert_sheet(picture):
    assert quarters(picture) == pytest.approx([INK, PAPER, PAPER, PAPER], abs=4)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_decodes_to_grey_and_to_colour(format, tmp_path):
    image = sheet().convert("RGB")
    image.paste((200, 40, 20), (60, 40, 120, 80))
    file = tmp_path / "page.bin"
    file.write_bytes(saved(image, format))
    grey, colour = decode(file, "page"), decode(file.read_bytes(), "page", grey=False)
    assert (grey.size, grey.pixels.shape, colour.pixels.shape) == ((120, 80), (80, 120), (80, 120, 3))
    assert quarters(grey) == pytest.approx([INK, PAPER, PAPER, 86], abs=4)
    assert quarters(colour)[3] == pytest.approx([200, 40, 20], abs=5)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_exif_orientation_is_applied_once(format, orientation):
    stored = sheet()
    stored.info["exif"] = exif(orientation).tobytes()
    expected = ImageOps.exif_transpose(stored)
    picture = decode(saved(sheet(), format, exif=exif(orientation)), "photo")
    assert picture.size == expected.size
    assert np.abs(picture.pixels.astype(int) - np.asarray(expected)).mean() < 2


def test_each_frame_of_a_compressed_tiff_is_turned_once():
    options = {"compression": "tiff_lzw", "save_all": True, "append_images": [sheet(60, 40)]}
    picture = decode(saved(sheet(), "TIFF", exif=exif(6), **options), "book", frame=1)
    assert (picture.size, quarters(picture)) == ((40, 60), [PAPER, INK, PAPER, PAPER])


def test_a_turned_heic_photo_is_not_turned_twice():
    picture = decode(saved(sheet().convert("RGB"), "HEIF", exif=exif(6).tobytes()), "photo")
    assert picture.size == (80, 120)
    assert quarters(picture) == pytest.approx([PAPER, INK, PAPER, PAPER], abs=4)


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
@pytest.mark.parametrize("orientation", [0, 9, 65535])
def test_an_invalid_orientation_is_ignored(format, orientation):
    assert_sheet(decode(saved(sheet(), format, exif=exif(orientation)), "photo"))


def test_damaged_exif_does_not_spoil_the_image():
    assert_sheet(decode(saved(sheet(), "JPEG", exif=b"Exif\0\0MM\0*\xff\xff\xff"), "photo"))


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("format", ["TIFF", "PNG", "JPEG2000"])
def test_deep_grey_is_rescaled(format, bits):
    deep = (np.asarray(sheet()) / 255 * (2**bits - 1)).round().astype(np.uint16)
    assert quarters(decode(saved(Image.fromarray(deep), format), "deep")) == [INK, PAPER, PAPER, PAPER]


@pytest.mark.parametrize(("type", "white"), [(">u2", 65535), ("i4", 65535), ("f4", 1), ("f4", 255)])
def test_other_sample_types_are_rescaled(type, white):
    assert_sheet(
        decode(saved(Image.fromarray((np.asarray(sheet()) / 255 * white).astype(type)), "TIFF"), "x")
    )


def test_missing_float_values_are_paper():
    values = np.array([[0, np.nan, 0.5, np.inf]], np.float32)
    assert decode(saved(Image.fromarray(values), "TIFF"), "x").pixels.tolist() == [[0, 255, 128, 255]]


def test_16_bit_tiff_in_which_zero_is_white():
    data = saved(Image.fromarray((255 - np.asarray(sheet())).astype(np.uint16) * 257), "TIFF")
    tag = struct.pack("<HHI", 262, 3, 1)
    assert_sheet(decode(data.replace(tag + b"\1", tag + b"\0"), "x"))


@pytest.mark.parametrize("bits", [12, 16])
@pytest.mark.parametrize("suffix", [".tif", ".png"])
def test_deep_colour_is_rescaled(suffix, bits):
    deep = (np.asarray(sheet().convert("RGB")) / 255 * (2**bits - 1)).astype(np.uint16)
    picture = decode(cv2.imencode(suffix, deep)[1].tobytes(), "deep")
    assert quarters(picture) == pytest.approx([INK, PAPER, PAPER, PAPER], abs=16 if bits == 12 else 1)


def test_a_fax_is_averaged_when_reduced():
    stripes = Image.fromarray(np.tile([True, False], (8, 4)))
    data = saved(stripes, "TIFF", compression="group4")
    assert decode(data, "fax").pixels[0, :2].tolist() == [255, 0]
    assert decode(data, "fax", max_pixels=16).pixels.tolist() == [[128] * 4] * 4


@pytest.mark.parametrize(
    ("mode", "format"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "PNG"), ("P", "TIFF")]
)
def test_cmyk_and_palettes(mode, format):
    assert_sheet(decode(saved(sheet().convert(mode), format), "x"))


@pytest.mark.parametrize(
    ("mode", "format"), [("LA", "PNG"), *(("RGBA", f) for f in ("PNG", "TIFF", "WEBP", "JPEG2000", "HEIF"))]
)
def test_transparency_is_flattened_onto_white(mode, format):
    image = Image.new(mode, (120, 80))
    image.putalpha(sheet().point(lambda value: 255 * (value == INK)))
    data = saved(image, format)
    assert quarters(decode(data, "x")) == pytest.approx([0, 255, 255, 255], abs=3)
    assert quarters(decode(data, "x", grey=False))[3] == pytest.approx([255, 255, 255], abs=3)


def test_a_transparent_palette_entry_is_white():
    data = saved(sheet().convert("P"), "PNG", transparency=PAPER)
    assert quarters(decode(data, "x")) == [INK, 255, 255, 255]


@pytest.mark.parametrize("max_pixels", [40_000, 12_000, 5000, 700, 100])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "JPEG2000", "WEBP"])
def test_the_working_size_is_capped_and_the_full_size_kept(format, max_pixels):
    picture = decode(saved(sheet(257, 161).convert("RGB"), format), "x", max_pixels=max_pixels)
    assert picture.size == (257, 161)
    assert max_pixels / 4 <= picture.pixels.size <= max_pixels
    assert quarters(picture) == pytest.approx([INK, PAPER, PAPER, PAPER], abs=12)


def test_jpeg_2000_with_too_few_resolution_levels():
    picture = decode(saved(sheet(), "JPEG2000", num_resolutions=1), "x", max_pixels=600)
    assert picture.pixels.shape == (20, 30)
    assert_sheet(picture)


def test_bands_leave_no_seams(monkeypatch):
    monkeypatch.setattr(flatten, "BAND_PIXELS", 1000)
    picture = decode(saved(noise(), "PNG"), "x", max_pixels=3000)
    assert np.array_equal(picture.pixels, np.asarray(noise().reduce(3)))


@pytest.mark.parametrize("side", [21_000, 200_000])
def test_an_image_over_the_limit_is_refused_from_its_header(side):
    data = saved(sheet(), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(InputError, match=r"map\.png: .*limit of 400 megapixels"):
        decode(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:], "map.png")


@pytest.mark.parametrize("kept", [0.02, 0.5, 0.9])
@pytest.mark.parametrize("format", FORMATS)
def test_a_truncated_file_is_an_error(format, kept):
    data = saved(noise("RGB"), format)
    with pytest.raises(InputError, match=r"^cut: "):
        decode(data[: int(len(data) * kept)], "cut")


@pytest.mark.parametrize("ending", [b"\xff\xd9", bytes(100_000)], ids=["end marker", "zeros"])
def test_a_cut_jpeg_that_libjpeg_would_fill_in_is_an_error(ending):
    data = saved(noise("RGB"), "JPEG")
    with pytest.raises(InputError, match="ends before the image does"):
        decode(data[: len(data) // 2] + ending, "cut")


def test_a_whole_jpeg_may_end_in_grey_or_in_zeros():
    image = ImageOps.expand(noise(), 16, fill=128)
    assert decode(saved(image, "JPEG") + bytes(100), "x").pixels[-1, 0] == 128


def test_what_is_no_image_is_named_with_its_cause(tmp_path):
    for file, cause in [
        (b"", "empty"),
        (b"<html>", "not a known image"),
        (tmp_path / "no", "cannot be read"),
    ]:
        with pytest.raises(InputError, match=f"^a.jpg: .*{cause}"):
            decode(file, "a.jpg")


def test_heic_without_the_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(InputError, match=r'pip install "\.\[heic\]"'):
        decode(b"\0\0\0\x18ftypheic" + bytes(40), "photo.heic")


@pytest.mark.parametrize("big", [False, True])
def test_tiff_frames_leave_out_thumbnails(tmp_path, big):
    thumbnail = sheet(12, 8)
    thumbnail.encoderinfo = {"tiffinfo": {254: 1}}
    file = tmp_path / "book.tif"
    sheet().save(file, save_all=True, append_images=[thumbnail, sheet(60, 90)], big_tiff=big)
    assert page_frames(file) == [0, 2]
    assert decode(file, "book", frame=2).size == (60, 90)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["JPEG", "PNG", "TIFF", "WEBP", "JPEG2000"]), st.integers(0, 5000), st.integers(0, 255)
)
def test_a_changed_byte_gives_a_picture_or_an_input_error(format, place, value):
    data = bytearray(saved(sheet(24, 16), format))
    data[place % len(data)] = value
    try:
        assert 0 < decode(bytes(data), "x", max_pixels=1000).pixels.size <= 1000
    except InputError as error:
        assert str(error).startswith("x: ")
