"""What a second run keeps, reuses and renews."""

import os
import shutil

import pytest
from PIL import Image

import collatio


def test_nothing_is_read_or_written_twice(desk):
    desk.fill(3)
    desk.run()
    written = {path: path.stat().st_mtime_ns for path in desk.out.glob("*.*") if path.is_file()}
    assert desk.run().reused == 3
    assert written == {path: path.stat().st_mtime_ns for path in written}
    os.utime(desk.scans / "1.png", (1, 1))
    assert desk.run().reused == 3
    assert len(desk.calls()) == 3


def test_blank_page_has_an_empty_text(desk):
    desk.add("leaf.png", 255)
    assert desk.run().blank == 1
    assert desk.texts() == {"leaf": ""}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_edit_survives_a_new_image(desk, encoding):
    desk.fill(1)
    desk.run()
    edit = "corrigé\r\nà la main\r\n".encode(encoding)
    (desk.out / "1.txt").write_bytes(edit)
    assert collatio.status(desk.out).corrected == 1
    desk.add("1.png", 50)
    desk.run()
    page = desk.page("1")
    assert (desk.out / "1.txt").read_bytes() == edit
    assert page.text == page.correction.text == "corrigé\nà la main"
    assert page.correction.began_from == desk.engine
    assert [reading.text for reading in page.readings] == ["grey 1", "grey 50"]
    (desk.out / "1.txt").unlink()
    desk.run()
    assert desk.texts() == {"1": "corrigé\nà la main\n"}


def test_edit_made_while_the_page_is_being_read_survives(desk):
    desk.fill(1)
    desk.run()
    desk.add("1.png", 50)
    (desk.control / "calls").unlink()
    (desk.control / "hang-1").touch()
    process = desk.start()
    desk.wait_for_call("1")
    (desk.out / "1.txt").write_text("mine\n")
    (desk.control / "hang-1").unlink()
    process.communicate(timeout=60)
    assert desk.texts() == {"1": "mine\n"}


def test_going_back_to_an_older_reading_by_hand_is_an_edit(desk):
    desk.fill(1)
    desk.run()
    desk.add("1.png", 50)
    desk.run()
    (desk.out / "1.txt").write_text("grey 1\n")
    assert desk.run().corrected == 1
    (desk.out / "1.txt").write_text("grey 50\n")
    assert desk.run().corrected == 0


def test_failed_rerun_keeps_the_earlier_text(desk):
    desk.fill(1)
    desk.run()
    (desk.scans / "1.png").write_bytes(b"ruined")
    assert desk.run().failed == 1
    assert desk.texts() == {"1": "grey 1\n"}
    assert [flag.kind for flag in desk.page("1").flags] == ["outdated"]


def test_moved_scans_keep_their_pages(desk):
    expected = desk.fill(2)
    desk.run()
    moved = desk.scans.rename(desk.root / "elsewhere")
    assert desk.run(moved).reused == 2
    assert desk.texts() == expected
    assert desk.page("1").source.location == str(moved / "1.png")


def test_other_images_under_old_names_do_not_replace_pages(desk):
    desk.fill(1)
    desk.run()
    shutil.rmtree(desk.scans)
    desk.run(desk.add("1.png", 70, "box2").parent)
    assert desk.texts() == {"1": "grey 1\n", "box2/1": "grey 70\n"}


def test_workspace_copied_without_its_hidden_folder(desk):
    expected = desk.fill(2)
    desk.run()
    shutil.rmtree(desk.out / ".collatio")
    assert collatio.status(desk.out).ok == 2
    assert desk.run().reused == 2
    assert desk.texts() == expected


def test_users_own_text_beside_the_scans_is_not_overwritten(desk):
    desk.fill(1)
    desk.out = desk.scans
    (desk.out / "1.txt").write_text("my notes")
    for _ in range(2):
        desk.run()
        assert desk.texts() == {"1": "my notes", "1.png": "grey 1\n"}


def test_metadata_outlasts_a_run_without_it_and_order_follows_the_folder(desk):
    desk.add("b.png", 1)
    desk.run()
    desk.add("a.png", 2)
    desk.run()
    assert desk.page("b").order == 2
    table = desk.root / "metadata.csv"
    table.write_text("page,shelfmark,label,order\nb,MS 7,12v,24\n")
    desk.run(metadata=table)
    desk.run()
    page = desk.page("b")
    assert (page.document.shelfmark, page.label, page.order) == ("MS 7", "12v", 24)


def test_newer_format_is_refused(desk):
    desk.fill(1)
    desk.run()
    (desk.out / "1.json").write_text('{"format": 99}')
    assert "newer version" in desk.run().failures["1"]


def test_mended_tiff_replaces_its_failure(desk):
    path = desk.add("book.tif", 1)
    path.write_bytes(path.read_bytes()[:6])
    assert desk.run().failed == 1
    first, second = (Image.new("L", (8, 8), grey) for grey in (1, 2))
    first.save(path, save_all=True, append_images=[second])
    desk.run()
    assert collatio.Workspace(desk.out).names() == ["book-p0001", "book-p0002"]
