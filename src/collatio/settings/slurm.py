"""The `[slurm]` table: what each job of `--slurm` asks for."""

import math
import re
import shlex
from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from collatio.errors import UsageError
from collatio.settings.tuning import explain

Word = Annotated[str, Field(pattern=r"^[^\r\n]+$")]  # each goes on one line of the batch script

_CLOCK = re.compile(r"(?:(\d+)-)?(\d+):(\d\d):(\d\d)")


def _minutes(given: object) -> object:
    """Not 4:00, which SLURM takes for four minutes and most people for four hours."""
    if isinstance(given, str) and (found := _CLOCK.fullmatch(given.strip())):
        days, hours, minutes, seconds = (int(part or 0) for part in found.groups())
        return (24 * days + hours) * 60 + minutes + math.ceil(seconds / 60)
    if isinstance(given, int) or str(given).isdecimal():
        return given
    raise ValueError('give minutes, or "HH:MM:SS" or "D-HH:MM:SS" in quotes')


def _memory(given: object) -> str:
    if found := re.fullmatch(r"(\d+) ?(?:([MGT])i?B?)?", str(given).strip(), re.IGNORECASE):
        return found[1] + (found[2] or "G").upper()
    raise ValueError('give whole gigabytes, or a size such as "16G" or "500M"')


def _command(given: str) -> str:
    if not any("{port}" in word for word in shlex.split(given)):
        raise ValueError("the command must take its port as {port}, since jobs may share a node")
    return given.replace("\N{NO-BREAK SPACE}", " ")  # as in a command copied from a web page


class Slurm(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    shards: int = Field(8, ge=1, le=10_000)
    at_once: int | None = Field(None, ge=1)
    partition: Word | None = None
    account: Word | None = None
    time: Annotated[int, BeforeValidator(_minutes)] = Field(180, ge=2)  # minutes
    cpus: int = Field(4, ge=1)
    gpus: Annotated[int, Field(ge=0)] | Word = 0  # a number, or a type and a number
    memory: Annotated[str, BeforeValidator(_memory)] | None = None
    requeues: int = Field(20, ge=0)
    setup: list[str] = []
    server: Annotated[str, AfterValidator(_command)] | None = None
    server_wait: float = Field(30, gt=0, allow_inf_nan=False)  # minutes
    sbatch: dict[Annotated[str, Field(pattern=r"^[a-z][a-z_-]*$")], Word | bool | int] = {}


def slurm_of(table: Slurm | None, given: bool | Mapping[str, object]) -> Slurm:
    """The table of the settings, with what a caller gave laid over it."""
    settings = table.model_dump(exclude_unset=True) if table else {}
    try:
        return Slurm.model_validate(settings | (dict(given) if isinstance(given, Mapping) else {}))
    except ValidationError as error:
        raise UsageError(f"slurm.{explain(error, Slurm)}") from None
