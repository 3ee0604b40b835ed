"""Translating pages with a model: many passages at once, and each page's layer as soon as it is whole."""

import re
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Set
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from collatio.errors import EngineError, InputError
from collatio.llm import Ledger
from collatio.page import Flag, Layer, Page, Reply, Span
from collatio.translation import guards, ink, latin
from collatio.translation.passages import Passage, Piece, Unit, passages
from collatio.translation.pipelines import Choice, Rendering, Translator
from collatio.translation.translating import Outcome
from collatio.workspace.record import clean, text_hash

Item = TypeVar("Item")
Result = TypeVar("Result")

UNTRANSLATED = "untranslated"
GAP, CONTINUED = "[not translated]", "[…]"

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
    error: str | None = None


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
        """For each page that has text. Raises StopError once no further page can be finished."""
        model = self._translator.model
        parts: list[_Part] = []
        for passage, shares in in_order(self._parts, self._passages(pages), model.at_once, model.ledger):
            for piece, part in zip(passage.pieces, shares, strict=True):
                if piece.page.name not in self._chosen:
                    continue
                parts.append(part)
                if piece.end >= len(piece.page.text.rstrip()):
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
        except EngineError as error:
            return passage, [
                _Part(_UNSETTLED, _span(piece, GAP), error=str(error)) for piece in passage.pieces
            ]
        return passage, _shares(passage, rendering, key)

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
        if error := next((part.error for part in parts if part.error), None):
            return Outcome(page, None, error)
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
        if lost := [flag.note for flag in flags if flag.kind == UNTRANSLATED]:
            error = (
                f"{len(lost)} of {len(parts)} {self._unit}s not translated: {'; '.join(dict.fromkeys(lost))}"
            )
        # An earlier translation is worth more than a page of gaps.
        return Outcome(page, layer if len(lost) < len(parts) else None, error, all(p.reused for p in parts))


def _span(piece: Piece, text: str, note: str = "") -> Span:
    return Span(start=piece.start, end=piece.end, text=text, note=note)


def _shares(passage: Passage, rendering: Rendering, key: str) -> list[_Part]:
    """The translation stands on the page where the passage begins."""
    first, *others = passage.pieces
    text = " ".join(_CONTROLS.sub(" ", clean(rendering.text)).split())
    flags = rendering.flags + [(UNTRANSLATED, guards.CAUSES[fault]) for fault in [rendering.fault] if fault]
    if rendering.fault:
        spans = [_span(piece, GAP) for piece in passage.pieces]
    else:
        spans = [_span(first, text, rendering.notes)]
        spans += [
            _span(piece, CONTINUED, f"translated with {first.page.name}, as: {text}") for piece in others
        ]
    is_settled = all(kind not in (UNTRANSLATED, "no-image") for kind, _ in flags)
    parts = [
        _Part(
            key if is_settled else _UNSETTLED,
            span,
            [Flag(kind=kind, start=span.start, end=span.end, note=note) for kind, note in flags],
        )
        for span in spans
    ]
    parts[0].replies = [reply.model_copy(update={"key": key}) for reply in rendering.replies]
    return parts
