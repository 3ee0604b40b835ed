import re

from PIL import Image, ImageFilter
from playwright.sync_api import expect

import collatio
from collatio.page import Layer, Span
from collatio.workspace.record import text_hash

ARABIC = ["بسم الله الرحمن", "الحمد لله رب العالمين"]


def opened(window, library, name="leaf"):
    window.goto(f"{library.url}#/page?name={name}")
    expect(window.locator(".stage.loaded")).to_be_visible()
    return window.get_by_role("textbox", name=re.compile(r"^Line"))


def press(window, *keys):
    for key in keys:
        window.keyboard.press(key)


def button(window, name):
    return window.get_by_role("button", name=name, exact=True)


def saved(window):
    expect(window.locator(".saved")).to_have_text("Saved")


def on_screen(window, x, y):
    """Where a pixel of the 600 by 400 scan is."""
    box = window.locator(".stage").bounding_box()
    return box["x"] + x * box["width"] / 600, box["y"] + y * box["height"] / 400


def test_a_correction_outlasts_a_reload_and_a_rerun_and_is_found_and_exported(window, example, tmp_path):
    scan, out = tmp_path / "worn.jpg", tmp_path / "out"
    image = Image.open(example)
    stain = (image.width // 3, image.height // 3, image.width // 2, image.height // 2)
    image.paste(image.crop(stain).filter(ImageFilter.GaussianBlur(image.width / 190)), stain)
    image.save(scan)
    collatio.transcribe(scan, out)
    with collatio.review(out, port=0, browser=False, wait=False) as app:
        window.goto(app.url)
        window.get_by_role("link", name="worn").click()
        expect(window.locator(".stage.loaded")).to_be_visible()
        press(window, "n")
        expect(window.locator(".lines .doubt.chosen")).to_be_visible()
        expect(window.get_by_role("img", name="The word on the scan")).to_be_visible()
        press(window, "e")
        window.keyboard.type("Zanzibar\n")
        window.on("dialog", lambda dialog: dialog.accept())
        window.reload()  # before the autosave's pause is over
        expect(window.locator(".lines .settled")).to_have_text("Zanzibar")

        rerun = collatio.transcribe(scan, out, preprocess="contrast")
        assert (rerun.reused, len(next(rerun.pages()).readings)) == (0, 2)
        window.reload()
        expect(window.locator(".lines .settled")).to_have_text("Zanzibar")

        press(window, "/")
        window.keyboard.type("zanzibar\n")
        window.locator(".match mark").click()
        expect(window.locator(".lines .found")).to_have_text("Zanzibar")

        button(window, "Export").click()
        window.get_by_label("Format").select_option("alto")
        with window.expect_download() as download:
            button(window, "Download").click()
        assert download.value.suggested_filename.startswith("worn.")
        assert 'CONTENT="Zanzibar"' in download.value.path().read_text("utf-8")
    assert "Zanzibar" in (out / "worn.txt").read_text("utf-8")


def test_doubts_by_keyboard_then_checking_and_citing(window, library):
    library.add(
        "leaf.jpg",
        library.reading_of(["In prinzipio erat uerbũ", "apud deum"], "second", ["prinzipio", "deum"]),
    )
    lines = opened(window, library)
    press(window, "n")
    expect(window.locator(".choice")).to_have_text(["1prinzipiosecond", "2principiofirst"])
    press(window, "2", "Enter")
    expect(window.get_by_text("No words are in doubt")).to_be_visible()
    expect(lines).to_have_text(["In principio erat uerbũ", "apud deum"])

    window.get_by_role("tab", name="Catalogue").click()
    window.get_by_label("Folio or page").fill("12v")
    window.get_by_label("Shelfmark").fill("MS Lat. 1")
    button(window, "Save").click()
    expect(window.get_by_role("heading", level=1)).to_have_text("12v")
    button(window, "Mark as checked").click()
    expect(window.locator("#toast")).to_contain_text("Checked.")  # or it could replace the next message
    window.get_by_role("tab", name="Diplomatic").click()
    lines.first.get_by_text("principio").dblclick()
    expect(window.locator(".lines .chosen")).to_have_text("principio")
    button(window, "Copy citation").click()
    expect(window.locator("#toast")).to_contain_text("Copied")
    citation = window.evaluate("navigator.clipboard.readText()")
    assert re.fullmatch(
        r"“principio” \(.*MS Lat\. 1, fol\. 12v, line 1; transcription checked by a person\)", citation
    )
    assert library.workspace.page("leaf").correction.began_from == "second"


def test_typing_signs_lines_undo_and_history(window, library):
    lines = opened(window, library)
    window.mouse.click(*on_screen(window, 290, 100))
    expect(window.locator(".current .chosen")).to_have_text("erat")
    press(window, "t")
    window.keyboard.type(" iam ")
    button(window, "Signs").click()
    button(window, "per, par").click()
    expect(lines.nth(1)).to_have_text("et uerbũ erat iam ꝑ apud deum")
    press(window, "Alt+ArrowUp", "ArrowDown")
    expect(window.locator(".current")).to_contain_text("In principio")
    button(window, "Delete line").click()
    expect(lines).to_have_count(2)
    press(window, "Control+z", "Control+y")

    button(window, "Add a line below").click()
    window.mouse.move(*on_screen(window, 20, 200))
    window.mouse.down()
    window.mouse.move(*on_screen(window, 300, 240), steps=2)
    window.mouse.up()
    window.keyboard.type("hoc erat")
    saved(window)
    assert library.text() == ["et uerbũ erat iam ꝑ apud deum", "et deus erat uerbum", "hoc erat"]
    first, _, added = library.workspace.page("leaf").lines
    assert [word.box for word in first.words[-2:]] == [(350, 80, 450, 120), (460, 80, 560, 120)]
    assert all(word.box for word in first.words + added.words)
    assert abs(added.words[1].box[2] - 300) < 3

    button(window, "History").click()
    window.get_by_label("Read by first").check()
    expect(window.locator(".difference del").last).to_contain_text("hoc erat")
    button(window, "Restore this version").click()
    expect(window.get_by_role("dialog")).to_have_count(0)
    assert library.text()[0] == "In principio erat uerbũ"


def test_history_shows_the_version_chosen_last_whichever_answer_comes_last(window, library):
    library.tab().put(0, 0, "Jn").save()
    opened(window, library)
    held = []
    window.route("**/api/version?*", lambda route: held.append(route), times=1)
    with window.expect_request("**/api/version?*"):
        button(window, "History").click()
    window.get_by_label("Read by first").check()
    expect(window.locator(".difference del")).to_have_text("Jn")
    with window.expect_request_finished(lambda request: request == held[0].request):
        held[0].continue_()
    button(window, "Restore this version").click()
    expect(window.get_by_role("dialog")).to_have_count(0)
    assert library.text()[0] == "In principio erat uerbũ"


def test_deleting_a_line_keeps_paragraphs_and_a_tables_rows(window, library):
    reading = library.reading_of(["one", "two", "three", "a", "b", "c", "d"], "second")
    library.add("leaf.jpg", reading.model_copy(update={"text": "one\n\ntwo\nthree\na\tb\nc\td"}))
    lines = opened(window, library)
    for text in ("c", "two"):
        lines.get_by_text(text, exact=True).click()
        expect(window.locator(".current")).to_have_text(text)
        button(window, "Delete line").click()
    saved(window)
    assert library.text() == ["one", "", "three", "a\tb", "\td"]


def test_a_tab_saves_after_a_restart_once_the_new_address_is_opened(window, library):
    window.goto(library.origin)
    expect(window.get_by_role("alert")).to_contain_text("open the whole address")
    lines = opened(window, library)
    assert "token" not in window.url
    window.context.clear_cookies()  # a restart makes the old one worthless
    lines.first.click()
    press(window, "End")
    window.keyboard.insert_text(" amen")
    expect(window.locator(".saved")).to_have_text("Not saved")
    window.context.new_page().goto(library.url)
    saved(window)
    assert library.text()[0] == "In principio erat uerbũ amen"


def test_arabic_runs_from_the_right(window, library):
    library.add("risala.png", library.reading_of(ARABIC, direction="rtl"))
    window.set_viewport_size({"width": 820, "height": 1180})
    lines = opened(window, library, "risala")
    first, second, _ = (word.bounding_box()["x"] for word in lines.first.locator("span").all())
    assert 410 < second < first
    lines.first.get_by_text("بسم").click()
    expect(window.locator(".marks rect")).to_have_attribute("x", "480")
    press(window, "End")
    window.keyboard.insert_text(" الرحيم")
    saved(window)
    assert library.text("risala")[0] == "بسم الله الرحمن الرحيم"
    assert window.evaluate("document.documentElement.scrollWidth") == 820


def test_two_tabs_and_a_lost_connection(window, library):
    lines = opened(window, library)
    window.context.set_offline(True)
    lines.first.click()
    press(window, "End")
    window.keyboard.type(" amen")
    expect(window.locator(".saved")).to_have_text("Not saved")
    library.tab().put(2, 1, "ds̃").save()
    window.context.set_offline(False)
    saved(window)
    window.keyboard.type(".")
    saved(window)
    wanted = ["In principio erat uerbũ amen.", "et uerbũ erat apud deum", "et ds̃ erat uerbum"]
    expect(lines).to_have_text(wanted)
    assert library.text() == wanted


def test_layers_and_markup_stays_text(window, library):
    hostile = "<img src=x onerror=alert(1)>"
    page = library.add(
        "a&b #1.jpg", library.reading_of(["In principio erat uerbũ et uerbũ erat apud deũ", hostile])
    )
    spans = [Span(start=0, end=12, text=f"In the beginning {hostile}")]
    layer = Layer(text=spans[0].text, made_from=text_hash(page.text), engine="a model", spans=spans)
    library.workspace.update(page.name, lambda page: setattr(page, "layers", {"translation-en": layer}))
    window.goto(library.url)
    window.get_by_role("link", name="a&b #1").click()
    expect(window.get_by_role("textbox", name="Line 2")).to_have_text(hostile)
    window.get_by_role("tab", name="Expanded").click()
    expect(window.locator(".layer li").first).to_have_text(re.compile("In principio erat .erbum .* deum"))
    press(window, "ArrowRight")
    expect(window.locator(".passage p")).to_have_text(["In principio", spans[0].text])
    assert window.locator(".texts img").count() == 0


def test_a_moved_scan_is_relinked(window, library, tmp_path):
    moved = library.scans.rename(tmp_path / "elsewhere")
    window.goto(f"{library.url}#/page?name=leaf")
    expect(window.get_by_text("leaf.jpg is no longer there")).to_be_visible()
    window.get_by_label("The folder that holds it now").fill(str(moved))
    button(window, "Relink").click()
    expect(window.locator(".stage.loaded")).to_be_visible()
