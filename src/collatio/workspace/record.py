"""How a page's current text and status follow from its readings and its correction."""

import hashlib
import re
import unicodedata

from collatio.page import Correction, Flag, Page, Reading


def clean(text: str) -> str:
    """Editors differ on line ends, byte-order marks and composing accents, and none of these is an edit."""
    text = re.sub("[\0\ufeff]", "", re.sub("\r\n?", "\n", text))
    return unicodedata.normalize("NFC", text).rstrip("\n")


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def notice_edit(page: Page, on_disk: str | None) -> None:
    """Take a .txt that Collatio did not write as the page's correction."""
    if on_disk is not None and text_hash(on_disk) not in page.text_hashes:
        began_from = page.correction.began_from if page.correction else page.chosen
        undone = any(reading.text == on_disk for reading in _sound(page)[-1:])
        page.correction = None if undone else Correction(text=on_disk, began_from=began_from)


def choose(page: Page, reading: Reading) -> None:
    """Make `reading` the latest. Earlier readings stay, so that none is paid for twice."""
    kept = (each for each in page.readings if each.finish != "error" and each.key != reading.key)
    page.readings = [*kept, reading.model_copy(update={"supporting": False})]


def support(page: Page, reading: Reading) -> None:
    """Keep a reading that served another, without showing it."""
    if all(each.key != reading.key or each.finish == "error" for each in page.readings):
        page.readings = [reading.model_copy(update={"supporting": True}), *page.readings]


def derive(page: Page) -> None:
    """Set all that follows from the readings and the correction."""
    sound = _sound(page)
    shown = sound[-1] if sound else Reading()
    page.chosen = shown.engine or None
    page.text, page.expected_cer, page.flags = shown.text, shown.expected_cer, list(shown.flags)
    page.lines, page.regions, page.size, page.rotation = (
        shown.lines,
        shown.regions,
        shown.size,
        shown.rotation,
    )
    page.error = page.readings[-1].error if page.readings else None
    if page.error and sound:
        page.flags.append(Flag(kind="outdated", note=f"the last attempt failed: {page.error}"))
    if correction := page.correction:
        page.text, page.expected_cer, page.flags = correction.text, None, []
        if correction.lines:
            page.lines, page.regions = correction.lines, correction.regions
    page.layers = {
        name: layer.model_copy(update={"stale": layer.made_from != text_hash(page.text)})
        for name, layer in page.layers.items()
    }
    if not (sound or page.correction):
        page.status = "failed"
    else:
        page.status = "flagged" if page.flags else "ok" if page.text.strip() else "blank"


def _sound(page: Page) -> list[Reading]:
    return [reading for reading in page.readings if reading.finish != "error" and not reading.supporting]
