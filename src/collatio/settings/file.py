"""Reading the settings file."""

import json
import os
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from collatio.errors import UsageError
from collatio.settings.slurm import Slurm
from collatio.settings.tuning import Tuning, explain
from collatio.text.paths import path_of

NAME = "collatio.toml"
_MAX_BYTES = 2**20


class Definition(Tuning):
    engine: str


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    restricted: bool = False
    engines: dict[str, Definition] = {}
    slurm: Slurm | None = None


Kind = TypeVar("Kind", bound=Settings)


def load(path: str | os.PathLike[str] | None = None) -> Settings:
    """The file at `path`, else `collatio.toml` in the current folder, else the defaults."""
    if path is None and not Path(NAME).exists():
        return Settings()
    return read(path_of(path or NAME), Settings)


def read(file: Path, model: type[Kind]) -> Kind:
    import tomllib

    try:
        settings = model.model_validate(tomllib.loads(_text(file)))
    except ValidationError as error:
        raise UsageError(f"{file}: {explain(error, model)}") from None
    except (ValueError, RecursionError) as error:
        hint = (
            "; write a Windows path in 'single quotes'" if "\\" in str(error) or "hex" in str(error) else ""
        )
        raise UsageError(f"{file}: not valid TOML: {error}{hint}") from None
    for name, definition in settings.engines.items():
        prior = definition.prior
        for _ in settings.engines:
            prior = settings.engines[prior].prior if prior in settings.engines else None
        if prior:
            raise UsageError(f"{file}: engines.{name}: its priors lead in a circle")
        if definition.prompt:
            beside = file.resolve().parent / path_of(definition.prompt)
            settings.engines[name] = definition.model_copy(update={"prompt": beside})
    return settings


def _text(file: Path) -> str:
    try:
        if file.stat().st_size > _MAX_BYTES:
            raise UsageError(f"{file}: larger than the limit of {_MAX_BYTES // 2**20} MB")
        data = file.read_bytes()
        return data.decode(json.detect_encoding(data))  # Notepad and PowerShell write byte-order marks
    except OSError as error:
        raise UsageError(f"{file}: cannot be read ({error.strerror})") from error
    except UnicodeDecodeError:
        raise UsageError(f"{file}: not text in a known encoding; save it as UTF-8") from None
