"""The kinds of engine that run a model: each makes a `Model` from the text after its colon."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from collatio.engines.models.engine import Model
from collatio.engines.models.family import Family, family_of
from collatio.engines.protocol import Options
from collatio.errors import UsageError
from collatio.llm import Backend, hub, in_process
from collatio.llm.address import KINDS, Address
from collatio.llm.compatible import Compatible
from collatio.llm.gemini import Gemini
from collatio.llm.mistral import Mistral
from collatio.llm.ollama import Ollama
from collatio.llm.server import CHECK_TIMEOUT, Server
from collatio.settings import Tuning


class Opened(NamedTuple):
    kind: str
    model: str  # changes when the model does
    backend: Backend
    family: Family


class Kind(ABC):
    @abstractmethod
    def open(self, argument: str, tuning: Tuning) -> Opened:
        """Nothing is sent or loaded yet."""

    def __call__(self, argument: str, options: Options) -> Model:
        return Model(*self.open(argument, options.tuning), options)


@dataclass(frozen=True)
class Served(Kind):
    kind: str
    dialect: type[Server] = Compatible
    family: str | None = None  # where the kind runs nothing else

    def open(self, argument: str, tuning: Tuning) -> Opened:
        address = Address.parse(self.kind, argument, tuning.key_env)
        is_compatible = self.dialect is Ollama and address.url.endswith("/v1")
        backend = (Compatible if is_compatible else self.dialect)(address, tuning.timeout)
        return Opened(self.kind, address.model, backend, family_of(address.model, tuning, self.family))

    @property
    def remote(self) -> bool:
        return bool(KINDS[self.kind].provider)

    def lacks(self) -> str | None:
        address = Address.parse(self.kind, "MODEL")
        try:
            if self.remote:
                address.key()
            else:
                self.dialect(address, CHECK_TIMEOUT).check()
        except UsageError:
            wanted = f"a key in {address.key_variables[0]}" if self.remote else f"a server at {address.url}"
            return f"needs {wanted}, or another address as in {self.kind}:MODEL@URL"
        return None


@dataclass(frozen=True)
class Loaded(Kind):
    family: str | None = None

    def open(self, argument: str, tuning: Tuning) -> Opened:
        if not argument:
            raise UsageError("Name the model by its name on the hub or its folder, as in local:MODEL")
        family = family_of(Path(argument).name, tuning, self.family)
        return Opened("local", hub.identity(argument), in_process.InProcess(argument), family)

    def lacks(self) -> str | None:
        return None if hub.is_installed() else hub.LACK


vllm, llamacpp, openai = Served("vllm"), Served("llamacpp"), Served("openai")
ollama, gemini = Served("ollama", Ollama), Served("gemini", Gemini)
mistral = Served("mistral", Mistral, "mistral-ocr")
local, trocr = Loaded(), Loaded("trocr")
