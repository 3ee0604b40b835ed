import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collatio.errors import InputError, UsageError
from collatio.sources import Scan
from collatio.sources.ranges import parse_ranges


def names(listing):
    return [scan.name for scan in listing.scans]


def link(path, target):
    try:
        path.symlink_to(target, target.is_dir())
    except OSError:
        pytest.skip("this account cannot make symbolic links")


def test_folders_are_walked_in_natural_order(find, write, tmp_path):
    for name in ["f10.png", "F2.JPG", "f2-verso.tif", "vol10/a.png", "vol9/deep/er/1.5.webp"]:
        write(f"box/{name}")
    listing = find(tmp_path / "box")
    assert names(listing) == ["F2", "f2-verso", "f10", "vol9/deep/er/1.5", "vol10/a"]
    assert [scan.order for scan in listing.scans] == [1, 2, 3, 1, 1]
    assert [scan.document.title for scan in listing.scans] == ["box", "box", "box", "er", "vol10"]
    first = listing.scans[0]
    assert (first.input_name, first.suffix, first.source.frame) == ("box", "JPG", None)
    assert first.source.location == str(tmp_path / "box" / "F2.JPG")
    assert not (tmp_path / "cache").exists()


def test_stray_files_are_passed_over(find, write, tmp_path):
    write("box/a.jpg")
    write("box/.thumbnails/a.png")
    write("box/__MACOSX/a.png")
    write("box/a.nef", format="TIFF")
    strays = ["Thumbs.db", "._a.jpg", "a.xml", "a.gt.txt", "a.json", "README"]
    for name in strays:
        (tmp_path / "box" / name).write_text("{}")
    listing = find(tmp_path / "box")
    assert names(listing) == ["a"]
    assert {path.name for path in listing.passed_over} == {*strays, ".thumbnails", "__MACOSX", "a.nef"}
    expanded_by_a_shell = find(*(tmp_path / "box" / name for name in ["a.jpg", *strays]))
    assert (names(expanded_by_a_shell), len(expanded_by_a_shell.passed_over)) == (["a"], 6)


def test_images_without_an_extension_are_known_by_content(find, write, tmp_path):
    write("box/scan.001", format="TIFF")
    write("box/scan.002", format="TIFF")
    write("box/cover", format="JPEG")
    assert names(find(tmp_path / "box")) == ["cover", "scan.001", "scan.002"]


def test_a_page_is_the_same_however_it_is_reached(find, write, tmp_path, monkeypatch):
    write("box/1.png")
    file = write("box/2.png")
    monkeypatch.chdir(tmp_path / "box")
    assert find("2.png").scans == find(".").scans[1:] == find("../box", pages="2").scans
    assert names(find(".", tmp_path / "box", file, tmp_path)) == ["1", "2"]


def test_links_are_followed_without_loops(find, write, tmp_path):
    write("box/real/a.png")
    write("elsewhere/b.png")
    box = tmp_path / "box"
    link(box / "alias", box / "real")
    link(box / "real" / "up", tmp_path)
    link(box / "self", box / "self")
    link(box / "more", tmp_path / "elsewhere")
    link(tmp_path / "elsewhere" / "again", tmp_path / "elsewhere")
    link(box / "gone.jpg", tmp_path / "gone")
    listing = find(box)
    assert names(listing) == ["gone", "more/b", "real/a"]
    with pytest.raises(InputError, match=r"gone\.jpg: cannot be read"):
        listing.scans[0].load()


def test_the_output_folder_and_the_cache_are_left_out(find, write, tmp_path):
    write("a.png")
    write("out/crop.png")
    write("cache/download", format="JPEG")
    assert names(find(tmp_path, ignore=tmp_path / "out")) == ["a"]
    assert names(find(tmp_path, ignore=tmp_path)) == ["a", "out/crop"]
    assert names(find(tmp_path / "out", ignore=tmp_path)) == ["crop"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("suffix", ["png", "pdf"])
def test_a_name_that_is_not_unicode(find, write, tmp_path, suffix):
    write(os.fsdecode(b"caf\xe9/r\xe9cit.") + suffix, title="A tale")
    (scan,) = find(tmp_path).scans
    assert scan.name.startswith("caf%E9/r%E9cit")
    assert "caf%E9" in scan.source.model_dump_json() + scan.document.model_dump_json()
    assert scan.load().size == (40, 60)


def test_wildcards_that_the_shell_left(find, write, tmp_path):
    for name in ["p10.jpg", "p9.jpg", "p1.png"]:
        write(f"MS [12]/{name}")
    assert names(find(str(tmp_path / "MS [12]" / "*.jpg"))) == ["p9", "p10"]
    with pytest.raises(UsageError, match=r"\*\.tif: no file matches"):
        find(str(tmp_path / "*.tif"))
    with pytest.raises(UsageError, match="nowhere: no such file or folder"):
        find(tmp_path / "nowhere")


def test_an_unreadable_folder_fails_alone(find, write, tmp_path, monkeypatch):
    write("box/locked/a.png")
    write("box/open/b.png")
    scandir = os.scandir

    def refuse(path):  # permissions would not stop an administrator
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    locked, other = find(tmp_path / "box").scans
    with pytest.raises(InputError, match="locked: cannot be read: Permission denied"):
        locked.load()
    assert other.load().size == (40, 60)


def test_a_folder_too_deep_fails_alone(find, write, tmp_path, monkeypatch):
    monkeypatch.setattr("collatio.sources.folders.MAX_DEPTH", 2)
    write("box/a/b/c/lost.png")
    write("box/a/b/kept.png")
    deep, kept = find(tmp_path / "box").scans
    with pytest.raises(InputError, match="c: cannot be read: it lies over 2 folders deep"):
        deep.load()
    assert kept.name == "a/b/kept"


def test_every_frame_of_a_tiff_is_a_page(find, write, tmp_path):
    write("box/a.png")
    book = write("box/book.tif", 10, 20, 30, compression="tiff_lzw")
    write("box/c.tif")
    listing = find(tmp_path / "box")
    assert names(listing) == ["a", "book-p0001", "book-p0002", "book-p0003", "c"]
    assert [scan.order for scan in listing.scans] == [1, 1, 2, 3, 2]
    pages = listing.scans[1:4]
    assert [(scan.source.frame, scan.load().pixels[0, 0]) for scan in pages] == [(1, 10), (2, 20), (3, 30)]
    assert {scan.document.location for scan in pages} == {str(book)}
    assert len({scan.digest() for scan in pages}) == 3


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_a_cut_tiff_keeps_its_whole_pages_and_fails_at_the_cut(find, write, compression):
    book = write("book.tif", 10, 20, 30, 40, compression=compression)
    book.write_bytes(book.read_bytes()[: book.stat().st_size * 6 // 10])
    first, second, *lost = find(book).scans
    assert (first.load().pixels[0, 0], second.load().pixels[0, 0]) == (10, 20)
    assert lost
    for scan in lost:
        with pytest.raises(InputError, match=r"book\.tif, page \d: .*truncated or corrupt"):
            scan.load()


def test_the_digest_follows_content_and_the_stamp_follows_the_file(find, write):
    (before,), (copy,) = find(write("a.png")).scans, find(write("b.png")).scans
    digest = before.digest()
    assert digest == copy.digest()
    os.utime(write("a.png", 10), (1, 1))
    (after,) = find(before.source.location).scans
    assert after.stamp != before.stamp
    assert after.digest() != digest


def test_scans_load_in_a_spawned_worker(find, write):
    scans = find(write("a.png", 10), write("b.tif", 20, 30), write("c.pdf", 40)).scans
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert [picture.pixels[0, 0] for picture in pool.map(Scan.load, scans)] == [10, 20, 30, 40]


def test_a_folder_of_images_needs_no_heavy_library(write):
    code = (
        "import sys, pathlib; from collatio.sources import find\n"
        "find([sys.argv[1]], cache=pathlib.Path()).scans[0].load()\n"
        "print(sorted({'pypdfium2', 'httpx', 'pillow_heif', 'cv2'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, write("a.png").parent]).strip() == b"[]"


def test_pages_count_within_each_input(find, write, tmp_path):
    write("box/a.png")
    write("box/b.tif", 1, 2, 3)
    listing = find(tmp_path / "box", write("c.pdf", 1, 2, 3, 4, 5), pages="1,4-")
    assert names(listing) == ["a", "b-p0003", "c-p0001", "c-p0004", "c-p0005"]
    assert [scan.order for scan in listing.scans] == [1, 3, 1, 4, 5]
    with pytest.raises(UsageError, match="selects nothing: the longest input ends at page 4"):
        find(tmp_path / "box", pages="10-20")


@pytest.mark.parametrize("text", ["", "-", "0", "0-3", "5-2", "a", "1,,2", "1-2-3", "1 2", "1.5"])
def test_bad_page_ranges_are_refused(text):
    with pytest.raises(UsageError, match="--pages"):
        parse_ranges(text)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(1, 20), st.integers(0, 5)), min_size=1), st.sampled_from(["-", " – "]))
def test_page_ranges_select_what_they_spell(spans, dash):
    ranges = parse_ranges(", ".join(f"{a}{dash}{a + more}" if more else str(a) for a, more in spans))
    assert {n for n in range(30) if n in ranges} == {a + n for a, more in spans for n in range(more + 1)}
