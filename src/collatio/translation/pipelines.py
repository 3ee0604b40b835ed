"""The Latin study's five pipelines, the choice among them, and the way down when one fails."""

import json
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, cast, get_args

from pydantic import BaseModel, BeforeValidator, Field
from pydantic.aliases import AliasChoices

from collatio.engines.models.asking import Answer, Assistant
from collatio.engines.models.cutting import Cut
from collatio.errors import EngineError, InputError, StopError, UsageError
from collatio.llm import Blind, Rejected, TooLarge
from collatio.llm.request import tokens_in
from collatio.page import Reply
from collatio.text.language_codes import name_of
from collatio.text.paths import Several, Where, paths_of
from collatio.translation import guards, ink, latin, prompting
from collatio.translation.correction import Corrector, Mended
from collatio.translation.passages import Passage
from collatio.translation.references import Kind, Reference
from collatio.translation.retrieval import MAX_CONTEXT, Retriever, Source
from collatio.workspace.record import text_hash

Pipeline = Literal["P0", "P1", "P2", "P3", "P4"]
Choice = Pipeline | Literal["auto"]

CORRECTING, RETRIEVING = ("P2", "P4"), ("P3", "P4")

# Expected CER. Retrieval needs the right words, a corrector is taught on 0.1 to 0.4, and past a half the
# text adds little to the image but refusals.
_CLEAN, _CORRECTABLE, _GARBLED = 0.1, 0.4, 0.5
_NOTES = 200  # tokens


def _as_text(value: object) -> object:
    return "; ".join(map(str, value)) if isinstance(value, list) else value or ""


class Translation(BaseModel):
    translation: str
    notes: Annotated[str, BeforeValidator(_as_text)] = Field(
        "", validation_alias=AliasChoices("notes", "note")
    )


@dataclass
class Rendering:
    """What became of one passage."""

    pipeline: Pipeline  # the last that was tried
    bare: bool = False  # with no image to fall back on, the last resort is the plainest of prompts
    text: str = ""
    notes: str = ""
    fault: guards.Fault | None = None  # of the last reply
    flags: list[tuple[str, str]] = field(default_factory=list)  # each a kind and a note
    replies: list[Reply] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    mended: list[Mended] = field(default_factory=list)


def choice_of(name: str) -> Choice:
    known = {each.lower(): each for each in (*get_args(Pipeline), "auto")}
    if name.lower() not in known:
        raise UsageError(f"--pipeline {name}: choose from {', '.join(known.values())}")
    return cast(Choice, known[name.lower()])


class Translator:
    """Without `guarded`, faults are noted but nothing is dropped or tried again, as in the study."""

    def __init__(
        self,
        model: Assistant,
        choices: Sequence[Choice],
        target: str,
        *,
        corrector: Where | None,
        dictionary: Several,
        parallel: Several,
        image: bool,
        guarded: bool,
        report: Callable[[str], object],
    ) -> None:
        self.model, self.target, self.image, self._guarded = model, target, image, guarded
        self._report, self._said, self._turn = report, set[str](), threading.Lock()
        files: dict[Kind, list[Path]] = {"dictionary": paths_of(dictionary), "parallel": paths_of(parallel)}
        _check(choices, bool(corrector), any(files.values()), image)
        model.admit([path for paths in files.values() for path in paths])
        self.corrector = Corrector(os.fspath(corrector)) if corrector else None
        sources = [Source(path, kind, report) for kind, paths in files.items() for path in paths]
        self.retriever = Retriever(sources) if sources or set(choices) & set(RETRIEVING) else None

    def load(self) -> None:
        """Raises UsageError if a model cannot be had."""
        self.model.check()
        if self.corrector:
            _ = self.corrector.loaded
        if self.retriever:
            self.retriever.load()

    def choose(self, passage: Passage, choice: Choice) -> Pipeline:
        if choice != "auto":
            return choice
        cer = ink.expected_cer(passage)
        if cer is None or cer < _CLEAN:
            return "P3" if self.retriever else "P1"
        if cer <= _CORRECTABLE and self.corrector:
            return "P2"
        return "P0" if cer > _GARBLED and self.image else "P1"

    def key(self, passage: Passage, choice: Choice) -> str:
        """Stands for all that the passage's translation depends on."""
        pipeline = self.choose(passage, choice)
        aids = [
            self.corrector and pipeline in CORRECTING and self.corrector.key,
            self.retriever and pipeline in RETRIEVING and self.retriever.key,
            self.image and [piece.page.digest for piece in passage.pieces],
        ]
        texts = [passage.before, passage.text, passage.after, latin.expanded(passage)]
        settings = [self.model.settings, passage.language, self.target, pipeline, self._guarded]
        return text_hash(json.dumps([[*settings, *filter(None, aids)], texts]))

    def estimate(self, passage: Passage, choice: Choice) -> tuple[int, int]:
        """The tokens of text to expect, in and out."""
        pipeline = self.choose(passage, choice)
        given = self._texts(passage) if pipeline != "P0" else {}
        given |= {"corrected": passage.text} if pipeline in CORRECTING else {}
        given |= {"parallel": "x" * MAX_CONTEXT} if pipeline in RETRIEVING else {}
        prompt = prompting.prompt(name_of(passage.language), name_of(self.target), "image", given)
        return tokens_in(prompt), round(0.4 * len(passage.text)) + _NOTES // 4

    def translate(self, passage: Passage, choice: Choice) -> Rendering:
        """Raises EngineError if there is no reply, and StopError if no further passage can be translated."""
        self.model.ledger.go_on()
        result = Rendering(self.choose(passage, choice))
        image, is_alone = self._picture(passage, choice, result)
        while True:
            result.pipeline = "P1" if result.pipeline == "P0" and not is_alone else result.pipeline
            failed = result.pipeline
            try:
                self._attempt(result, passage, image, is_alone)
            except Blind as error:
                if choice == "P0":
                    self.model.ledger.stop(f"P0 needs an image, and {error}")
                    raise StopError(self.model.ledger.stopped) from error
                if image is None:
                    raise
                self._say(f"{self.model.name} takes no images, so it gets the text alone.")
                image, is_alone = None, False
                continue
            except (TooLarge, Rejected) as error:  # some hosts refuse garbled text before the model sees it
                result.fault, cause = None, str(error)
                if not (self._guarded and _simplify(result, is_alone)):
                    raise
            else:
                if not (result.fault and self._guarded and _simplify(result, is_alone)):
                    return result
                cause = guards.CAUSES[result.fault]
            way = "the bare text" if result.bare else result.pipeline
            result.flags.append(("fallback", f"from {failed} to {way}: {cause}"))

    def _picture(self, passage: Passage, choice: Choice, result: Rendering) -> tuple[Cut | None, bool]:
        image, is_alone, lack = None, False, "its lines have no known places"
        if self.image and passage.pieces[0].page.source:
            try:
                image, is_alone = ink.picture(passage, self.model.images)
            except InputError as error:
                lack = str(error)
                result.flags.append(("no-image", f"translated without the image: {error}"))
        if choice == "P0" and not is_alone:
            raise EngineError(f"P0 needs an image of the passage: {lack}")
        return image, is_alone

    def _attempt(self, result: Rendering, passage: Passage, image: Cut | None, is_alone: bool) -> None:
        pipeline, texts = result.pipeline, self._texts(passage)
        given = {} if pipeline == "P0" else dict(texts)
        if self.corrector and pipeline in CORRECTING:
            given["corrected"] = self._corrected(self.corrector, passage, result)
        references = self._references(passage) if pipeline in RETRIEVING else []
        for kind in get_args(Kind):
            given[kind] = "\n".join(each.shown for each in references if each.kind == kind)
        shown: prompting.Shown = "image_alone" if pipeline == "P0" else "image" if is_alone else "page_image"
        names = name_of(passage.language), name_of(self.target)
        whole = prompting.prompt(*names, shown if image else None, given)
        answer = self.model.ask(
            prompting.bare(*names, latin.expanded(passage)) if result.bare else whole,
            Translation,
            None if result.bare else image,
            max_tokens=3 * tokens_in(passage.text) + _NOTES,
            insist=False,
        )
        result.replies += [r.model_copy(update={"asked": f"{pipeline}, {r.asked}"}) for r in answer.replies]
        result.references = references
        result.text, result.notes, result.fault = _read(answer)
        originals = [passage.text, texts["expanded"], given.get("corrected", "")]
        result.fault = result.fault or guards.fault_of(
            result.text,
            answer.finish,
            originals,
            references,
            prompting.instructions(*names),
            (passage.language, self.target),
        )
        if not (answer.value or result.fault or result.bare):
            result.flags.append(
                ("unstructured", "the reply was plain text, and may hold the model's remarks")
            )

    def _texts(self, passage: Passage) -> dict[str, str]:
        expanded = latin.expanded(passage)
        texts = {
            "transcription": passage.text,
            "expanded": expanded * (expanded.split() != passage.text.split()),
        }
        return texts | {"before": passage.before, "after": passage.after}

    def _corrected(self, corrector: Corrector, passage: Passage, result: Rendering) -> str:
        if not result.mended:
            result.mended = [line for piece in passage.pieces for line in corrector.mend(piece)]
            if self._guarded and (slips := [line.slip for line in result.mended if line.slip]):
                count = f"{len(slips)} of {len(result.mended)} lines"
                causes = " or ".join(sorted({"looped" if slip == "loop" else slip for slip in slips}))
                result.flags.append(("correction-dropped", f"the corrector {causes} on {count}"))
        text = "\n".join(line.trusted if self._guarded else line.text for line in result.mended)
        return text * (text.split() != passage.text.split())

    def _references(self, passage: Passage) -> list[Reference]:
        assert self.retriever
        text = latin.expanded(passage)
        entries = latin.entries(text) if passage.language == "la" else []
        if not (entries or self.retriever.sources):
            self._say(
                "For some passages there was nothing to retrieve from: give --dictionary or --parallel."
            )
            return []
        return self.retriever.find(text, entries)

    def _say(self, message: str) -> None:
        with self._turn:
            if message not in self._said:
                self._said.add(message)
                self._report(message)


def _simplify(result: Rendering, has_picture: bool) -> bool:
    """Move to the next simpler way, if there is one."""
    if result.pipeline == "P0" or result.bare:
        return False
    if result.pipeline == "P4" and result.fault in ("echo", "copied", None):
        result.pipeline = "P2"
    elif result.pipeline != "P1":
        result.pipeline = "P1"
    elif has_picture:
        result.pipeline = "P0"
    else:
        result.bare = True
    return True


def _read(answer: Answer[Translation]) -> tuple[str, str, guards.Fault | None]:
    if answer.value:
        text, notes = answer.value.translation.strip(), answer.value.notes.strip()
        return text, notes, "refusal" if not text and guards.declines(notes, in_prose=True) else None
    if guards.declines(answer.text, in_prose=True):
        return answer.text, "", "refusal"
    return answer.text, "", "malformed" if "{" in answer.text and answer.finish == "stop" else None


def _check(choices: Sequence[Choice], corrects: bool, retrieves: bool, image: bool) -> None:
    if not corrects and (needy := set(choices) & set(CORRECTING)):
        raise UsageError(f"{min(needy)} needs --corrector, such as one that `collatio study corrector` makes")
    if "P0" in choices and not image:
        raise UsageError("P0 sends the image alone, so it needs a workspace's pages, and no --no-image")
    for given, option, users in (
        (corrects, "--corrector", CORRECTING),
        (retrieves, "--dictionary or --parallel", RETRIEVING),
    ):
        if given and not set(choices) & {*users, "auto"}:
            raise UsageError(f"{option} is used only by --pipeline {', '.join(users)} or auto")
