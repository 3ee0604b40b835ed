"""How a page's current text and status follow from its readings and its correction."""

import hashlib
import re
import unicodedata

from collatio.page import Correction, Flag, Page, Reading
from collatio.workspace import corrections


def clean(text: str) -> str:
    """Editors differ on line ends, byte-order marks and composing accents, and none of these is an edit."""
    text = re.sub("[\0\ufeff]", "", re.sub("\r\n?", "\n", text))
    return unicodedata.normalize("NFC", text).rstrip("\n")


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def notice_edit(page: Page, on_disk: str | None) -> None:
    """Take a .txt that Collatio did not write as the page's correction."""
    if on_disk is None or text_hash(on_disk) in page.text_hashes:
        return
    earlier = page.correction or Correction(text="", began_from=page.chosen)
    if not earlier.checked and any(reading.text == on_disk for reading in sound(page)[-1:]):
        page.correction = None
    elif on_disk != earlier.text or not page.correction:
        lines = corrections.carry(on_disk, earlier.lines) if earlier.lines else []
        page.correction = earlier.model_copy(update={"text": on_disk, "lines": lines})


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
    usable = sound(page)
    shown = usable[-1] if usable else Reading()
    page.chosen = shown.engine or None
    page.error = page.readings[-1].error if page.readings else None
    if page.correction:
        corrections.apply(page, page.correction, page.readings)
    else:
        page.text, page.expected_cer, page.flags = shown.text, shown.expected_cer, list(shown.flags)
        page.lines, page.regions = shown.lines, shown.regions
        page.size, page.rotation = shown.size, shown.rotation
        if page.error and usable:
            page.flags.append(Flag(kind="outdated", note=f"the last attempt failed: {page.error}"))
    page.layers = {
        name: layer.model_copy(update={"stale": layer.made_from != text_hash(page.text)})
        for name, layer in page.layers.items()
    }
    if not (usable or page.correction):
        page.status = "failed"
    else:
        page.status = "flagged" if page.flags else "ok" if page.text.strip() else "blank"


def sound(page: Page) -> list[Reading]:
    """The readings that could be shown. The last one is, unless there is a correction."""
    return [reading for reading in page.readings if reading.finish != "error" and not reading.supporting]
