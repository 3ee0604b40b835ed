"""What a page can be put back to: its earlier corrections, and each engine's reading."""

from typing import Any

from collatio.errors import UsageError
from collatio.page import Page
from collatio.reviewing.doubts import annotated
from collatio.reviewing.drafts import draft_of
from collatio.reviewing.history import History
from collatio.text.alignment import align
from collatio.text.placing import WORD
from collatio.workspace.corrections import shown_as
from collatio.workspace.record import derive


def versions(page: Page, history: History) -> list[dict[str, Any]]:
    """The latest first."""
    saved = [
        {"id": str(each.begun), "kind": each.kind, "time": each.begun // 10**6} for each in history.versions()
    ]
    distinct = {(each.engine, each.text): each for each in page.readings if each.finish != "error"}
    read = [{"id": each.key, "engine": each.engine} for each in distinct.values()]
    return [*saved, *reversed(read)]


def version(page: Page, history: History, id_: str) -> dict[str, Any]:
    """Its draft, and how its text differs from the present one."""
    if reading := next((each for each in page.readings if each.key == id_), None):
        then = shown_as(page, reading).model_copy(update={"correction": None, "chosen": reading.engine})
    elif saved := next((each for each in history.versions() if str(each.begun) == id_), None):
        then = page.model_copy(
            update={"correction": saved.correction, "size": saved.size, "rotation": saved.rotation}
        )
        derive(then)
    else:
        raise UsageError(f"{page.name}: has no such version")
    return {"draft": annotated(draft_of(then), then), "difference": _difference(page.text, then.text)}


def _difference(now: str, then: str) -> list[tuple[str, str]]:
    """Stretches of text, each with the HTML element that shows it."""
    old, new = _spaced(now), _spaced(then)
    parts = []
    for same, gone, come in align(now.split(), then.split()):
        parts += [("span", new[come])] if same else [("del", old[gone]), ("ins", new[come])]
    return [(tag, "".join(words)) for tag, words in parts if words]


def _spaced(text: str) -> list[str]:
    """Each word with the line break or space after it."""
    return [word[0] + (text[word.end() : word.end() + 1] or "\n") for word in WORD.finditer(text)]
