"""The kinds of engine that run a model: each makes a `Model` from the text after its colon."""

from dataclasses import dataclass
from pathlib import Path

from collatio.engines.models.engine import Model
from collatio.engines.models.family import family_of
from collatio.engines.protocol import Options
from collatio.errors import UsageError
from collatio.llm import in_process
from collatio.llm.address import KINDS, Address
from collatio.llm.compatible import Compatible
from collatio.llm.gemini import Gemini
from collatio.llm.mistral import Mistral
from collatio.llm.ollama import Ollama
from collatio.llm.server import CHECK_TIMEOUT, Server


@dataclass(frozen=True)
class Served:
    kind: str
    dialect: type[Server] = Compatible
    family: str | None = None  # where the kind runs nothing else

    def __call__(self, argument: str, options: Options) -> Model:
        address = Address.parse(self.kind, argument, options.tuning.key_env)
        is_compatible = self.dialect is Ollama and address.url.endswith("/v1")
        backend = (Compatible if is_compatible else self.dialect)(address, options.tuning.timeout)
        family = family_of(address.model, options.tuning, self.family)
        return Model(self.kind, address.model, backend, family, options)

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
class Loaded:
    family: str | None = None

    def __call__(self, argument: str, options: Options) -> Model:
        if not argument:
            raise UsageError("Name the model by its name on the hub or its folder, as in local:MODEL")
        folder, family = (
            Path(argument).expanduser(),
            family_of(Path(argument).name, options.tuning, self.family),
        )
        if not folder.is_dir():
            return Model("local", argument, in_process.InProcess(argument), family, options)
        # Training again into the same folder makes another model.
        files = sorted(
            (f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in folder.iterdir() if f.is_file()
        )
        return Model("local", str(files), in_process.InProcess(str(folder)), family, options)

    def lacks(self) -> str | None:
        return None if in_process.is_installed() else in_process.LACK


vllm, llamacpp, openai = Served("vllm"), Served("llamacpp"), Served("openai")
ollama, gemini = Served("ollama", Ollama), Served("gemini", Gemini)
mistral = Served("mistral", Mistral, "mistral-ocr")
local, trocr = Loaded(), Loaded("trocr")
