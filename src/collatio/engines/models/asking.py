"""Asking a model about pages that have been read, for a reply of a given shape."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel

from collatio.checks.chatter import without_wrapping
from collatio.engines.models.cutting import Cut
from collatio.engines.models.kinds import Kind, Opened
from collatio.engines.models.showing import Images
from collatio.engines.registry import GROUP
from collatio.errors import UsageError
from collatio.llm import Blind, Client, Journal, Ledger, Rejected, Request, prices_of
from collatio.llm.request import Watch
from collatio.page import Finish, Page, Reply
from collatio.settings import NAME, Settings, Tuning, load, tuning_of
from collatio.text.cache import cache_folder
from collatio.text.failures import find_loop
from collatio.text.paths import Where
from collatio.workspace import Workspace, restriction
from collatio.workspace.locks import locked

Shape = TypeVar("Shape", bound=BaseModel)

_LOOK_EVERY = 200  # characters of a reply between looks for a loop
_MOST_STARTS = 20  # braces tried as the start of the object
_REMINDER = "\n\nReply with that JSON object and nothing else."


@dataclass(frozen=True)
class Answer(Generic[Shape]):
    value: Shape | None  # None if the reply was not of the shape asked for, or did not end properly
    text: str  # the last reply, without the model's thoughts and code fences
    finish: Finish
    replies: list[Reply]  # every attempt, as it came


class Assistant:
    """A model that takes questions, from any number of threads. No question is paid for twice.

    `about` is the workspace that `pages` are from, or the files whose text will be sent. Raises UsageError
    if the engine is no such model, or is remote while they are restricted. Nothing is sent yet.
    """

    def __init__(
        self,
        engine: str,
        about: Workspace | Sequence[Path],
        pages: Iterable[Page] = (),
        *,
        settings: Where | None = None,
        max_cost: float | None = None,
        jobs: int | None = None,
        **tuning: object,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise UsageError("--jobs must be at least 1")
        configured = load(settings)
        (kind, model, self._backend, self._family), tuned = _open(engine, configured, tuning_of(**tuning))
        self.name, self.remote = engine, self._backend.remote
        self._by = str(settings or NAME) if configured.restricted else None
        if isinstance(about, Workspace):
            private = about.private
            self.admit([private], pages)
        else:
            private = cache_folder()
            self.admit(about, _pages_around(about))

        prices = prices_of(self._backend, model, tuned, self._family.is_known)
        self.ledger = Ledger.within(max_cost, priced=prices is not None)
        self.images = Images(self._family, private / "iiif")
        self.sees = True  # until it has refused an image
        self._client = Client(self._backend, prices, tuned.timeout, jobs, tuned.batch)
        self.prices = self._client.prices  # halved for a batch
        self.at_once = self._client.most_at_once
        self._extra = self._family.extra.get(kind, {}) | tuned.extra
        self._private, self._folder, self._takes_schema = private, private / "answers", True
        # The address is left out: a new port must cost nothing.
        self.settings = json.dumps([kind, model, self._extra, self._family.temperature], sort_keys=True)

    def admit(self, files: Sequence[Path], pages: Iterable[Page] = ()) -> None:
        """Raises UsageError if these must stay on this machine, and the model is elsewhere."""
        if self.remote:
            origins = [(page.document, page.source) for page in pages]
            documents = [document for document, _ in origins if document]
            places = [each.location for origin in origins for each in origin if each]
            restriction.refuse(self.name, [*files, *places], documents, self._by)

    def check(self) -> None:
        """Raises UsageError unless the model can be reached or loaded, and takes the key."""
        self._backend.check()

    def begin(self) -> None:
        """For a caller that can wait for batches: `ask` may then raise Deferred, and `end` must follow."""
        self._client.begin(self._private)

    def end(self) -> str | None:
        return self._client.end()

    def request(self, prompt: str, image: Cut | None, max_tokens: int) -> Request:
        family = self._family
        return Request(
            prompt=prompt,
            max_tokens=min(max_tokens, family.max_tokens) + family.thinking,
            image=image.image if image else b"",
            image_tokens=image.tokens if image else 0,
            temperature=None if family.reasons else family.temperature,
            extra=self._extra,
        )

    def ask(
        self,
        prompt: str,
        shape: type[Shape],
        image: Cut | None = None,
        *,
        max_tokens: int = 1024,
        insist: bool = True,
    ) -> Answer[Shape]:
        """The prompt must describe the JSON wanted, since not every server holds a model to `shape`.

        A reply that loops or is cut short is asked for again, and so, with `insist`, is one of another
        shape; each only once. Raises Blind if the model takes no image, EngineError if there is no reply,
        and StopError if no further question can be asked.
        """
        request = replace(self.request(prompt, image, max_tokens), schema=shape.model_json_schema())
        replies: list[Reply] = []
        asked, tried = "first attempt", set()
        with self._journal(request) as journal:
            while asked not in tried:
                tried.add(asked)
                replies.append(reply := self._send(request, asked, journal))
                text = without_wrapping(reply.text)[0].strip()
                finish = "loop" if reply.finish != "refused" and find_loop(text) else reply.finish
                value = _parsed(text, shape) if finish in ("stop", "length") else None
                if value is not None:
                    finish = "stop"
                elif finish == "loop":
                    heat = None if request.temperature is None else max(0.3, request.temperature)
                    asked = "against repeats"
                    request = replace(request, against_repeats=True, temperature=heat)
                elif finish == "length":
                    room = self.request(prompt, image, 3 * max_tokens).max_tokens
                    asked, request = "more room", replace(request, max_tokens=room)
                elif finish == "stop" and insist:
                    asked, request = "with a reminder", replace(request, prompt=prompt + _REMINDER)
        return Answer(value, text, finish, replies)

    def _send(self, request: Request, asked: str, journal: Journal) -> Reply:
        if request.image and not self.sees and not journal.replies:
            raise Blind(f"{self.name} takes no images")
        request = request if self._takes_schema else replace(request, schema=None)
        try:
            return self._client.ask(request, asked, _loop_watch(), journal, self.ledger)
        except Blind:
            self.sees = False
            raise
        except Rejected:
            if request.schema is None:
                raise
        reply = self._send(replace(request, schema=None), asked, journal)
        self._takes_schema = False
        return reply

    @contextmanager
    def _journal(self, request: Request) -> Iterator[Journal]:
        """One file for each question. Whoever asks the same meanwhile waits, and then finds the reply."""
        key = hashlib.sha256((self.settings + request.key("")).encode()).hexdigest()[:32]
        path = self._folder / key[:2] / f"{key}.jsonl"
        with locked(path.with_suffix(".lock"), wait=-1):
            yield Journal(path)
        with suppress(OSError):
            path.with_suffix(".lock").unlink()


def _pages_around(files: Sequence[Path]) -> Iterator[Page]:
    """A file within a workspace may be a page's text, whose restriction only the records know."""
    for workspace in (Workspace(folder) for file in files for folder in file.resolve().parents):
        if workspace.private.is_dir():
            yield from workspace.readable()


def _open(engine: str, configured: Settings, tuning: Tuning) -> tuple[Opened, Tuning]:
    kinds = entry_points(group=GROUP)
    name = engine
    if engine.partition(":")[0].lower() not in kinds.names and (definition := configured.engines.get(engine)):
        name, tuning = definition.engine, definition.overlaid(tuning)
    kind, _, argument = name.partition(":")
    maker = kinds[kind.lower()].load() if kind.lower() in kinds.names else None
    opened = maker.open(argument, tuning) if isinstance(maker, Kind) else None
    if not (opened and opened.family.steerable):
        fault = "only reads pages" if maker else "is not a known engine"
        raise UsageError(
            f"{engine} {fault}. Name a model that takes instructions: KIND:MODEL[@URL], where KIND is "
            f"ollama, llamacpp, vllm, openai, gemini or local, or an engine defined in {NAME}"
        )
    return opened, tuning


def _loop_watch() -> Watch:
    looked = 0

    def watch(text: str) -> bool:
        nonlocal looked
        if abs(len(text) - looked) < _LOOK_EVERY:
            return False
        looked = len(text)
        return find_loop(text) is not None

    return watch


def _parsed(text: str, shape: type[Shape]) -> Shape | None:
    """The first object in `text` that has the shape, whatever the model says around it."""
    decoder, at = json.JSONDecoder(strict=False), -1
    for _ in range(_MOST_STARTS):
        if (at := text.find("{", at + 1)) < 0:
            break
        with suppress(ValueError, RecursionError):
            # JSON can carry half of a surrogate pair, which no file can hold.
            found = json.dumps(decoder.raw_decode(text, at)[0], ensure_ascii=False)
            return shape.model_validate(json.loads(found.encode(errors="replace")))
    return None
