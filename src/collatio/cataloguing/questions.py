"""The two questions put to a model: what kind of page this is, and what it says of the book."""

from contextlib import suppress
from pathlib import Path
from string import Template
from typing import Any, get_args

import langcodes
import pydantic
from pydantic import BaseModel, field_validator

from collatio.cataloguing.record import STYLES, Field, Leaf, PageType
from collatio.cataloguing.rules import Survey
from collatio.cataloguing.support import judged
from collatio.engines.models.asking import Assistant, Shape
from collatio.engines.models.cutting import Cut
from collatio.errors import EngineError, InputError
from collatio.llm import Blind

_MOST_TEXT = 6000  # characters of a page; of a longer one, the beginning and the end are sent
_NOTHING = frozenset(["", "null", "none", "unknown", "n/a", "not stated", "not given", "-"])
_TYPES: tuple[PageType, ...] = get_args(PageType)


class _Kind(BaseModel):
    type: str | None
    language: str | None = None
    style: str | None = None


class _Cited(BaseModel):
    value: str | None
    words: str | None = None
    model_config = pydantic.ConfigDict(coerce_numbers_to_str=True)


class _Content(BaseModel):
    title: _Cited | None
    author: _Cited | None = None
    scribe: _Cited | None = None
    place: _Cited | None = None
    date: _Cited | None = None
    subject: _Cited | None = None

    @field_validator("*", mode="before")
    @classmethod
    def _bare(cls, given: Any) -> Any:
        """Small models give the value alone."""
        return {"value": given} if isinstance(given, str | int) else given


def examine(model: Assistant, survey: Survey, leaf: Leaf, *, at_an_end: bool) -> Leaf:
    """The leaf with the model's findings. Raises EngineError if it gives no usable reply."""
    leaf = leaf.model_copy(update={"engine": model.name})
    image = None
    if survey.page.source and model.sees:
        with suppress(InputError):  # the scans have moved; the text alone still tells much
            image = model.images.page(survey.page)
    styles = STYLES.get(leaf.script or "", ())
    lists = {"types": _listed(_TYPES), "styles": _listed(styles) or "no known style"}
    kind = _ask(model, "classify", _Kind, survey, image, **lists)
    said_type = next((each for each in _TYPES if each == _plain(kind.type)), None)
    telling = {leaf.type, said_type} & {"title page", "colophon"}
    if said_type not in (None, "blank") and not (leaf.type == "colophon" and leaf.claims):
        leaf.type = said_type
    if image and model.sees and _plain(kind.style) in styles:
        leaf.style = _plain(kind.style)
    leaf.language = leaf.language or _language(kind.language)
    if telling or at_an_end:
        said: dict[Field, tuple[str, str | None]] = {
            field: (cited.value, cited.words)  # type: ignore[misc]
            for field, cited in _ask(model, "describe", _Content, survey, image)
            if cited and _plain(cited.value) not in _NOTHING
        }
        leaf.claims = [*leaf.claims, *judged(said, survey, said_type == "title page", model.name)]
    return leaf


def _ask(
    model: Assistant, name: str, shape: type[Shape], survey: Survey, image: Cut | None, **lists: str
) -> Shape:
    text = survey.page.text
    if len(text) > _MOST_TEXT:
        text = f"{text[: _MOST_TEXT // 2]}\n[...]\n{text[-_MOST_TEXT // 2 :]}"
    template = Template((Path(__file__).with_name("prompts") / f"{name}.txt").read_text("utf-8"))
    prompt = template.substitute(lists, text=text)
    try:
        answer = model.ask(prompt, shape, image)
    except Blind:
        answer = model.ask(prompt, shape)
    if answer.value is None:
        causes = {"refused": "refused", "loop": "repeated itself", "length": "was cut short"}
        raise EngineError(
            f"{model.name} {causes.get(answer.finish, 'did not reply with the JSON asked for')}"
        )
    return answer.value


def _listed(names: tuple[str, ...]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _plain(said: str | None) -> str:
    return (said or "").strip().lower().replace("_", " ").replace("'", "").replace("’", "")


def _language(said: str | None) -> str | None:
    code = _plain(said)
    if len(code) in (2, 3) and code != "und" and langcodes.tag_is_valid(code):
        return langcodes.get(code).to_alpha3()
    return None
