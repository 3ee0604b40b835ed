"""`KIND:MODEL[@URL]`: where a server is, whether that is this machine, and which key it gets."""

import ipaddress
import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from collatio.errors import UsageError


@dataclass(frozen=True)
class Kind:
    url: str
    key_variables: tuple[str, ...] = ()
    provider: str | None = None  # of the hosted kinds, as the price list names it
    slots: tuple[int, int] = (16, 96)
    path: str = "/v1"  # added to a bare host


# At most 96 at once, since each page holds a socket and a lock, and macOS allows 256 open files.
KINDS = {
    "vllm": Kind("http://localhost:8000/v1", ("VLLM_API_KEY",), slots=(64, 96)),
    "ollama": Kind("http://localhost:11434", ("OLLAMA_API_KEY",), slots=(2, 32), path=""),
    "llamacpp": Kind("http://localhost:8080/v1", ("LLAMA_API_KEY",), slots=(4, 64)),
    "openai": Kind("https://api.openai.com/v1", ("OPENAI_API_KEY",), "openai", slots=(32, 96)),
    "gemini": Kind(
        "https://generativelanguage.googleapis.com", ("GEMINI_API_KEY", "GOOGLE_API_KEY"), "google", path=""
    ),
    "mistral": Kind("https://api.mistral.ai/v1", ("MISTRAL_API_KEY",), "mistral", slots=(4, 32)),
}


@dataclass(frozen=True)
class Address:
    kind: str
    model: str
    url: str
    key_variables: tuple[str, ...]

    @staticmethod
    def parse(kind: str, argument: str, key_env: str | None = None) -> "Address":
        # Some hosts have an @ in their models' names.
        model, url = [*re.split(r"@(?=https?://|[^@/]+:\d+(?:/|$))", argument, maxsplit=1), ""][:2]
        if not model or "://" in model:
            raise UsageError(f"{kind}: name the model, as in {kind}:MODEL or {kind}:MODEL@{KINDS[kind].url}")
        # Else "openai:MODEL@localhost" would send the pages to OpenAI.
        if "@" in model and not (url and kind == "openai"):
            raise UsageError(f"{kind}: the address after the @ must begin with http:// or https://")
        url = url or KINDS[kind].url
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            usable = parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or parts.username is not None or parts.query or parts.fragment:
            raise UsageError(
                f"{kind}:{model}: the address must be like {KINDS[kind].url}, with no password or query; "
                "keys come from the environment"
            )
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or KINDS[kind].path
        variables = (key_env,) if key_env else KINDS[kind].key_variables
        return Address(kind, model, parts._replace(path=path).geturl(), variables)

    @property
    def is_loopback(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    @property
    def is_hosted(self) -> bool:
        """Whether this is the maker's own service."""
        return bool(KINDS[self.kind].provider) and self.url == KINDS[self.kind].url

    @property
    def remote(self) -> bool:
        # Ollama passes requests for its cloud models on.
        return not self.is_loopback or bool(re.search(r"[:-]cloud$", self.model, re.IGNORECASE))

    def key(self) -> str:
        variable = next((name for name in self.key_variables if os.environ.get(name, "").strip()), None)
        kind = KINDS[self.kind]
        is_default = self.key_variables == kind.key_variables
        if variable is None:
            if self.is_hosted or not is_default:
                raise UsageError(f"{self.kind}:{self.model} needs a key: set {self.key_variables[0]}")
            return ""
        key = os.environ[variable].strip()
        if not re.fullmatch(r"[!-~]+", key):
            raise UsageError(f"{variable} holds a space or another character that no key has")
        # A maker's key spends money, so it never crosses a network in the clear unless asked to.
        in_clear = self.url.startswith("http:") and not self.is_loopback
        return "" if in_clear and kind.provider and is_default else key
