"""What a model is told about one passage."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

Shown = Literal["image", "page_image", "image_alone"]

# The passage comes last, where a model attends most.
_ORDER = ("dictionary", "parallel", "before", "after", "transcription", "expanded", "corrected")
_TAG = re.compile(rf"<(?=/?(?:{'|'.join(_ORDER)})>)", re.IGNORECASE)


@cache
def _words() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("prompts").joinpath("translate.toml").read_text("utf-8"))


def prompt(source: str, target: str, shown: Shown | None, given: Mapping[str, str]) -> str:
    words = _words()
    parts = [words["task"].format(source=source, target=target), *([words[shown]] if shown else [])]
    for name in filter(given.get, _ORDER):
        parts.append(f"{words[name]}\n<{name}>\n{_TAG.sub('‹', given[name])}\n</{name}>")
    return "\n\n".join([*parts, words["reply"].format(target=target)])


def bare(source: str, target: str, text: str) -> str:
    return f"{_words()['bare'].format(source=source, target=target)}\n\n{text}"


def instructions(source: str, target: str) -> str:
    """All that a prompt may say in its own words."""
    return "\n".join(_words().values()).format(source=source, target=target)
