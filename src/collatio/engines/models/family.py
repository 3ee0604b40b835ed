"""What one family of models needs."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from collatio.errors import UsageError
from collatio.settings.tuning import Tuning, Unit

Parser = Literal["verbatim", "plain", "markdown", "html", "json", "xml"]


class Family(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    pattern: str
    by: Unit = "page"
    script: str | None = None  # that it is made for
    note: str = ""  # for the record of each page

    prompt: str = "plain"  # a file of ours in prompts/
    keyword: str = ""  # in place of a prompt, for a model that knows only the names of its tasks
    maker: str = ""  # where the maker's package keeps its prompt
    prefix: dict[str, str] = {}  # by kind of server
    steerable: bool = True  # it follows further instructions, so it can also correct
    text_first: bool = False
    as_system: bool = False
    parser: Parser = "plain"
    pixel_boxes: bool = False  # its boxes count pixels of the image sent, and not thousandths

    max_pixels: int = 5_000_000
    min_pixels: int = 0
    long_side: int | None = None
    short_side: int = 0  # at least
    enlarge: bool = True  # up to `long_side`
    patch: int = 28  # pixels along the side of one token
    image_tokens: int | None = None  # where the size makes no difference

    max_tokens: int = 8192
    markup: float = 1  # its tokens for each token of text
    thinking: int = 0  # further tokens to allow for
    temperature: float = 0
    top_p: float | None = None
    reasons: bool = False  # it takes no temperature
    adjustable: bool = True  # asking again in another way can change its answer
    extra: dict[str, dict[str, JsonValue]] = {}  # by kind of server

    @property
    def is_known(self) -> bool:
        return bool(self.pattern)


@cache
def families() -> dict[str, Family]:
    table = tomllib.loads(Path(__file__).with_name("families.toml").read_text("utf-8"))
    return {name: Family(name=name, **fields) for name, fields in table.items()}


def family_of(model: str, tuning: Tuning, default: str | None = None) -> Family:
    """The family that the user names, or else the model's name suggests, with the user's changes."""
    known = families()
    if tuning.family and tuning.family not in known:
        raise UsageError(f"There is no family {tuning.family!r}. The families are: {', '.join(known)}")
    name = tuning.family or next(name for name in known if re.search(known[name].pattern, model.lower()))
    family = known[default if default and not tuning.family and known[name].prompt else name]
    changes = tuning.model_dump(include={"by", "max_tokens", "max_pixels", "temperature"}, exclude_none=True)
    return family.model_copy(update=changes)
