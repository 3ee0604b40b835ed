"""What Collatio knows of Latin, put at a model's service."""

from bisect import bisect_left
from operator import attrgetter

from collatio.page import Layer, Page
from collatio.text.language import language_of
from collatio.text.language_codes import code_of
from collatio.translation.expansion import NOT_LATIN, dictionary
from collatio.translation.expansion.expander import standard
from collatio.translation.gloss import UNKNOWN, gloss_text
from collatio.translation.passages import Passage, Piece
from collatio.translation.references import Reference

_SHORT = 4  # letters of a word that every model knows
_START = attrgetter("start")


def prepare(page: Page, language: str | None) -> str | None:
    """The page's language, if none is given. A Latin page gets its expansion, in memory only."""
    if not language and (found := language_of(page.text)):
        language = code_of(found, "")
    stored = page.layers.pop("expanded", None)
    if language not in ("la", None):
        return language
    is_usable = stored and not stored.stale and not _is_foreign(stored)
    # One that is stored may have been made with the user's own list.
    page.layers["expanded"] = stored if stored and is_usable else standard()(page.text, latin=bool(language))
    return None if _is_foreign(page.layers["expanded"]) else "la"


def _is_foreign(layer: Layer) -> bool:
    return any(flag.kind == NOT_LATIN for flag in layer.flags)


def expanded(passage: Passage) -> str:
    return " ".join(" ".join(map(_expanded, passage.pieces)).split())


def _expanded(piece: Piece) -> str:
    spans = layer.spans if (layer := piece.page.layers.get("expanded")) else []
    parts, at = [], piece.start
    first, last = (bisect_left(spans, offset, key=_START) for offset in (piece.start, piece.end))
    for span in spans[first:last]:
        if span.end <= piece.end:
            parts += [piece.page.text[at : span.start], span.text]
            at = span.end
    return "".join([*parts, piece.page.text[at : piece.end]])


def entries(text: str) -> list[Reference]:
    """The dictionary's two likeliest entries for each word, if it is installed."""
    if not dictionary.installed():
        return []
    spans = (span for span in gloss_text(text).spans if span.text != UNKNOWN and len(span.note) > _SHORT)
    senses = {span.note: " | ".join([span.text, *span.alternatives[:1]]) for span in spans}
    return [Reference("dictionary", *entry) for entry in senses.items()]
