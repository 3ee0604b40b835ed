"""The words that a model is sent."""

import re
import tomllib
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from collatio.engines.models.family import Family
from collatio.engines.protocol import Options
from collatio.errors import InputError, UsageError
from collatio.settings.tuning import Unit
from collatio.text.files import decode, read_bytes
from collatio.text.language_codes import language
from collatio.text.paths import path_of

if TYPE_CHECKING:
    from langcodes import Language

_FOLDER = Path(__file__).with_name("prompts")
_PRIOR = "{prior}"
_MAX_BYTES = 2**20
_PERIODS = {"medieval": 1500, "early-modern": 1800, "modern": 10_000}  # and the year that each ends
_SCRIPTS = {"Latf": "Latn", "Aran": "Arab", "Cprt": "Grek"}  # Unicode's likeliest script for grc is Cypriot
_ARABIC = re.compile("[\u0620-\u064a]")


class Prompter:
    def __init__(self, family: Family, kind: str, options: Options) -> None:
        tuning = options.tuning
        self._family, self._prefix = family, family.prefix.get(kind, "")
        self._languages = [language(code) for code in options.languages]
        self._period, self._unseen = str(tuning.period or ""), tuning.ablation == "no-image"
        self._era = _era(self._period)
        self._is_users = tuning.prompt is not None
        if tuning.prompt and not (family.prompt or family.keyword):
            raise UsageError(f"Models of the family {family.name} take no prompt")
        if tuning.prior and not (family.steerable or self._is_users):
            raise UsageError(
                f"Models of the family {family.name} follow no instructions, so they cannot correct a prior. "
                "Use one as the prior, and a model such as Qwen3-VL as the engine"
            )
        self.source: str | None  # whose prompt it is
        if tuning.prompt:
            self._task, self.source = _users(tuning.prompt), f"file:{tuning.prompt.name}"
        elif makers := _makers(family.maker):
            self._task, self.source = makers, f"maker:{family.maker}"
        elif family.keyword or not family.prompt:
            self._task, self.source = family.keyword, f"keyword:{family.keyword}" if family.keyword else None
        else:
            self._task, self.source = _ours(family.prompt), f"collatio:{family.prompt}"

    def prompt(self, unit: Unit, prior: str | None, witnessed: str = "") -> str:
        """`witnessed` is what the witness read, which tells the script if no language was given."""
        task = _ours("line") if unit == "line" and self.source == "collatio:plain" else self._task
        if self._is_users:
            parts = [task] if _PRIOR in task or prior is None else [task, _ours("correct")]
        elif prior is not None and self._unseen:
            parts = [self._conventions(witnessed), _ours("correct-unseen")]
        else:
            parts = [task, self._conventions(witnessed) * self._family.steerable]
            parts += [_ours("correct")] * (prior is not None)
        return self._prefix + "\n\n".join(filter(None, parts)).replace(_PRIOR, prior or "")

    def _conventions(self, witnessed: str) -> str:
        table = _conventions()
        scripts = [_script(each) for each in self._languages]
        seen = "Arab" if 3 * len(_ARABIC.findall(witnessed)) > len(witnessed) else "Latn" * bool(witnessed)
        said = [table["all"]]
        for script in dict.fromkeys(scripts or [self._family.script or seen or "Latn"]):
            said += [table["scripts"].get(script, {}).get(when) for when in ("all", self._era)]
        if self._languages:
            said.append(table["language"].format(codes=", ".join(map(str, self._languages))))
        if self._period:
            said.append(table["period"].format(period=self._period))
        return " ".join(filter(None, said))


def _script(written: "Language") -> str:
    script = written.maximize().script or ""
    return _SCRIPTS.get(script, script)


def _era(period: str) -> str:
    if not period:
        return "unknown"
    if re.fullmatch(r"\d{3,4}", period):
        return next(name for name, end in _PERIODS.items() if int(period) < end)
    if (name := "-".join(period.lower().split())) not in _PERIODS:
        raise UsageError(f"--period {period}: give a year (CE), or one of {', '.join(_PERIODS)}")
    return name


@cache
def _ours(name: str) -> str:
    return (_FOLDER / f"{name}.txt").read_text("utf-8").strip()


@cache
def _conventions() -> dict[str, Any]:
    return tomllib.loads((_FOLDER / "conventions.toml").read_text("utf-8"))


def _users(path: Path) -> str:
    try:
        text = decode(read_bytes(path_of(path), _MAX_BYTES), str(path)).rstrip("\x1a").strip()
    except InputError as error:
        raise UsageError(str(error)) from error
    if not text:
        raise UsageError(f"{path}: the prompt is empty")
    return text


def _makers(place: str) -> str | None:
    """The prompt at "module:name.part", if that package is installed and can be imported."""
    module, _, path = place.partition(":")
    if not place or not find_spec(module.partition(".")[0]):
        return None
    try:
        found: Any = import_module(module)
        for name in path.split("."):
            found = found[name] if isinstance(found, dict) else getattr(found, name)
        return str(found() if callable(found) else found)
    except Exception:  # it may lack its own dependencies; the record then says that our prompt ran
        return None
