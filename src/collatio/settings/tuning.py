"""What a user can set about one engine, in `collatio.toml` or on the command line."""

from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from collatio.errors import UsageError

Unit = Literal["page", "region", "line"]
Ablation = Literal["no-image", "no-prior", "shuffled-prior"]
Variant = Literal[
    "raw", "binarise", "contrast", "denoise", "sharpen", "contrast+sharpen", "denoise+contrast", "all"
]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Tuning(BaseModel):
    """None leaves the choice to the model's family."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    preprocess: Variant = "raw"
    guards: bool = True
    witness: str = "builtin"
    prior: str | None = None
    ablation: Ablation | None = None
    batch: bool = False  # through the maker's batch API: half the price, and the replies come later
    by: Unit | None = None
    family: str | None = None
    prompt: Path | None = None
    period: str | int | None = None
    max_tokens: int | None = Field(None, ge=16, le=200_000)
    max_pixels: int | None = Field(None, ge=10_000, le=30_000_000)
    temperature: Amount | None = Field(None, le=2)
    extra: dict[str, JsonValue] = {}  # further fields of each request
    key_env: str | None = Field(None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    timeout: Amount = Field(300, gt=0, le=86_400)  # seconds of silence before a request is given up
    price_input: Amount | None = None  # US dollars for a million tokens
    price_output: Amount | None = None
    price_page: Amount | None = None  # US dollars for each request

    def overlaid(self, other: "Tuning") -> "Tuning":
        return self.model_copy(update={name: getattr(other, name) for name in other.model_fields_set})


def tuning_of(**given: object) -> Tuning:
    """From options, of which None means not given."""
    try:
        return Tuning.model_validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise UsageError(f"--{explain(error, Tuning)}") from None


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """The first fault, without its value, which may be a key."""
    from difflib import get_close_matches

    fault = error.errors()[0]
    path = [str(part + 1) if isinstance(part, int) else part for part in fault["loc"]]
    place, last = ".".join(path), path[-1]
    if "key" in last.lower().replace("-", "_").split("_"):
        return f"{place}: keys stay in the environment; give the variable's name as key_env"
    if fault["type"] != "extra_forbidden":
        return f"{place}: {fault['msg'].removeprefix('Value error, ')}"
    if len(path) > 1:  # within a table, or one of a list or table of tables
        model = next(kind for kind in get_args(model.model_fields[path[0]].annotation) if kind is not str)
    known = list(model.model_fields)
    return f"{place}: no such setting; use {' or '.join(get_close_matches(last.lower(), known) or known)}"
