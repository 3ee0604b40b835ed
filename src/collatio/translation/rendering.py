"""Translating pages with a model: many passages at once, and each page's layer as soon as it is whole."""

import re
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Set
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

from collatio.errors import Deferred, EngineError, InputError
from collatio.llm import Ledger
from collatio.page import Flag, Layer, Page, Reply, Span
from collatio.translation import guards, ink, latin
from collatio.translation.passages import Passage, Unit, passages
from collatio.translation.pipelines import Choice, Translator
from collatio.translation.result import GAP, Outcome
from collatio.workspace.record import clean, text_hash

Item = TypeVar("Item")
Result = TypeVar("Result")

UNTRANSLATED = "untranslated"
CONTINUED = "[…]"

_UNSETTLED = "-"  # in place of the key of a passage that a rerun should try again
_IMAGES_SAMPLED = 30
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")


@dataclass
class _Part:
    """A passage's share of one page's layer."""

    key: str
    span: Span
    flags: list[Flag] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    reused: bool = False
    awaited: bool = False  # from a batch


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], at_once: int, ledger: Ledger
) -> Iterator[Result]:
    """Holds only a few items at a time. If it is left early, replies under way are still waited for."""
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(at_once) as threads:
        try:
            for item in items:
                pending.append(threads.submit(work, item))
                while pending and (pending[0].done() or len(pending) > 2 * at_once):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BaseException:
            ledger.stop("the run was interrupted")
            raise


class Renderer:
    def __init__(
        self, translator: Translator, choice: Choice, unit: Unit, language: str | None, chosen: Set[str]
    ) -> None:
        """Pages other than the `chosen` serve as context, and to finish their sentences."""
        self._chosen = chosen
        self.name = f"translation-{translator.target}"
        self._translator, self._choice, self._unit, self._language = translator, choice, unit, language

    def outcomes(self, pages: Iterable[Page]) -> Generator[Outcome, None, None]:
        """For each page that has text and awaits no batch. Raises StopError once no more can be finished."""
        model = self._translator.model
        parts: list[_Part] = []
        for passage, shares in in_order(self._parts, self._passages(pages), model.at_once, model.ledger):
            for piece, part in zip(passage.pieces, shares, strict=True):
                if piece.page.name not in self._chosen:
                    continue
                parts.append(part)
                if piece.end >= len(piece.page.text.rstrip()):
                    if not any(part.awaited for part in parts):
                        yield self._outcome(piece.page, parts)
                    parts = []

    def estimate(self, pages: Iterable[Page]) -> tuple[int, int, int]:
        """The requests to expect, and their tokens in and out."""
        translator, images = self._translator, list[int]()
        count = tokens_in = tokens_out = 0
        for passage in self._passages(pages):
            if not self._stored(passage, translator.key(passage, self._choice)):
                text_in, text_out = translator.estimate(passage, self._choice)
                count, tokens_in, tokens_out = count + 1, tokens_in + text_in, tokens_out + text_out
                if translator.image and len(images) < _IMAGES_SAMPLED:
                    with suppress(InputError):
                        images.append(ink.picture(passage, translator.model.images)[0].tokens)
        return count, tokens_in + count * sum(images) // max(1, len(images)), tokens_out

    def _passages(self, pages: Iterable[Page]) -> Iterator[Passage]:
        languages: dict[str, str | None] = {}

        def prepared(page: Page) -> Page:
            languages[page.name] = latin.prepare(page, self._language)
            return page

        for passage in passages(map(prepared, pages), self._unit):
            passage.language = languages[passage.pieces[0].page.name]
            if any(piece.page.name in self._chosen for piece in passage.pieces):
                yield passage

    def _parts(self, passage: Passage) -> tuple[Passage, list[_Part]]:
        key = self._translator.key(passage, self._choice)
        if stored := self._stored(passage, key):
            return passage, stored
        try:
            rendering = self._translator.translate(passage, self._choice)
        except Deferred:
            return passage, [replace(part, awaited=True) for part in _shares(passage, key, [])]
        except EngineError as error:
            return passage, _shares(passage, key, [(UNTRANSLATED, str(error))])
        if rendering.fault:
            rendering.flags.append((UNTRANSLATED, guards.CAUSES[rendering.fault]))
        parts = _shares(passage, key, rendering.flags, rendering.text, rendering.notes)
        parts[0].replies = [reply.model_copy(update={"key": key}) for reply in rendering.replies]
        return passage, parts

    def _stored(self, passage: Passage, key: str) -> list[_Part]:
        """A layer's key lists those of its spans, so a page's other passages outlive a correction."""
        parts = []
        for piece in passage.pieces:
            layer = piece.page.layers.get(self.name)
            if not layer or key not in (keys := layer.key.split()) or len(keys) != len(layer.spans):
                return []
            old, place = layer.spans[keys.index(key)], {"start": piece.start, "end": piece.end}
            flags = [flag.model_copy(update=place) for flag in layer.flags if flag.start == old.start]
            replies = [reply for reply in layer.replies if reply.key == key]
            parts.append(_Part(key, old.model_copy(update=place), flags, replies, reused=True))
        return parts

    def _outcome(self, page: Page, parts: list[_Part]) -> Outcome:
        spans, flags = [part.span for part in parts], [flag for part in parts for flag in part.flags]
        starts = [0, *(span.end for span in spans)]
        between = (page.text[end : span.start] for end, span in zip(starts, spans, strict=False))
        breaks = ("\n\n" if self._unit == "passage" or gap.count("\n") > 1 else "\n" for gap in between)
        layer = Layer(
            text="".join(gap + span.text for gap, span in zip(breaks, spans, strict=True)).strip(),
            made_from=text_hash(page.text),
            engine=self._translator.model.name,
            key=" ".join(part.key for part in parts),
            spans=spans,
            flags=flags,
            replies=[reply for part in parts for reply in part.replies],
        )
        lost = [flag.note for flag in flags if flag.kind == UNTRANSLATED]
        if not lost:
            return Outcome(page, layer, reused=all(part.reused for part in parts))
        earlier = page.layers.get(self.name)
        # A whole translation of this text, by whatever means, is worth more than one with gaps.
        is_worse = earlier and not earlier.stale and all(f.kind != UNTRANSLATED for f in earlier.flags)
        error = f"{len(lost)} of {len(parts)} {self._unit}s not translated: {lost[0]}"
        return Outcome(page, None if is_worse or len(lost) == len(parts) else layer, error)


def _shares(
    passage: Passage, key: str, flags: list[tuple[str, str]], text: str = "", notes: str = ""
) -> list[_Part]:
    """The translation stands on the page where the passage begins."""
    kinds, text = {kind for kind, _ in flags}, " ".join(_CONTROLS.sub(" ", clean(text)).split())
    first, parts = passage.pieces[0], []
    for piece in passage.pieces:
        span = Span(start=piece.start, end=piece.end, text=text, note=notes)
        if UNTRANSLATED in kinds:
            span.text, span.note = GAP, ""
        elif piece is not first:
            span.text, span.note = CONTINUED, f"translated with {first.page.name}, as: {text}"
        own = [Flag(kind=kind, start=piece.start, end=piece.end, note=note) for kind, note in flags]
        parts.append(_Part(_UNSETTLED if kinds & {UNTRANSLATED, "no-image"} else key, span, own))
    return parts
