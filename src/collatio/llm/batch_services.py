"""OpenAI's and Gemini's batch APIs, through their SDKs."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from collatio.llm import compatible, gemini
from collatio.llm.request import Backend, Incoming, Json, Request
from collatio.llm.server import Server

if TYPE_CHECKING:
    from openai import OpenAI

_CHAT: Final = "/v1/chat/completions"
# Google's codes for a request that is itself at fault, as HTTP has them.
_STATUSES = {3: 400, 9: 400, 11: 400, 5: 404, 7: 403, 16: 401}


class Ended(NamedTuple):
    """A batch on which no more work will be done."""

    files: list[str]  # of results
    cause: str  # why some requests may have none
    crowded: bool = False  # it was refused because the account's queue was full


class Result(NamedTuple):
    key: str
    status: int  # as in HTTP
    body: Any


class Service(ABC):
    most_requests = 50_000
    most_bytes = 190 * 10**6  # OpenAI takes 200 MB. Gemini takes ten times that, which is much to send twice

    def __init__(self, server: Server) -> None:
        self.server = server

    @abstractmethod
    def line(self, key: str, request: Request) -> Json: ...

    @abstractmethod
    def upload(self, path: Path) -> str:
        """Costs nothing, and starts nothing."""

    @abstractmethod
    def start(self, file: str, name: str) -> str:
        """Gives the service's id for the batch. Tried once only."""

    @abstractmethod
    def find(self, name: str) -> str | None: ...

    @abstractmethod
    def ended(self, batch: str) -> Ended | None: ...

    @abstractmethod
    def download(self, file: str, path: Path) -> None: ...

    @abstractmethod
    def delete(self, file: str) -> None: ...

    @abstractmethod
    def result(self, line: Json) -> Result: ...

    @abstractmethod
    def take(self, body: Json, incoming: Incoming) -> None: ...

    def results(self, path: Path) -> Iterator[Result]:
        with path.open("rb") as lines:
            yield from (self.result(json.loads(line)) for line in lines if line.strip())


class OpenAIService(Service):
    server: compatible.Compatible

    @cached_property
    def _sdk(self) -> "OpenAI":
        import openai

        return openai.OpenAI(
            base_url=self.server.address.url,
            api_key=self.server.address.key() or "none",
            timeout=self.server.timeout,
            http_client=openai.DefaultHttpxClient(**self.server.http_options()),
        )

    def line(self, key: str, request: Request) -> Json:
        return {"custom_id": key, "method": "POST", "url": _CHAT, "body": self.server.body(request)}

    def upload(self, path: Path) -> str:
        with path.open("rb") as file:
            return self._sdk.files.create(file=("collatio.jsonl", file), purpose="batch").id

    def start(self, file: str, name: str) -> str:
        return (
            self._sdk.with_options(max_retries=0)
            .batches.create(
                input_file_id=file,
                endpoint=_CHAT,
                completion_window="24h",
                metadata={"name": name},
            )
            .id
        )

    def find(self, name: str) -> str | None:
        listed = self._sdk.batches.list(limit=100)
        return next((each.id for each in listed if (each.metadata or {}).get("name") == name), None)

    def ended(self, batch: str) -> Ended | None:
        found = self._sdk.batches.retrieve(batch)
        if found.status not in ("completed", "failed", "expired", "cancelled"):
            return None
        errors = (found.errors and found.errors.data) or []
        return Ended(
            list(filter(None, (found.output_file_id, found.error_file_id))),
            (errors and errors[0].message) or found.status,
            any(error.code == "token_limit_exceeded" for error in errors),
        )

    def download(self, file: str, path: Path) -> None:
        with self._sdk.files.with_streaming_response.content(file) as response:
            response.stream_to_file(path)

    def delete(self, file: str) -> None:
        self._sdk.files.delete(file)

    def result(self, line: Json) -> Result:
        if response := line.get("response"):
            return Result(line["custom_id"], int(response["status_code"]), response["body"])
        return Result(line["custom_id"], 500, line["error"])  # it was never run

    def take(self, body: Json, incoming: Incoming) -> None:
        compatible.take(body, incoming)


class GeminiService(Service):
    server: gemini.Gemini

    def line(self, key: str, request: Request) -> Json:
        return {"key": key, "request": self.server.body(request)}

    def upload(self, path: Path) -> str:
        return str(self.server.sdk.files.upload(file=path, config={"mime_type": "jsonl"}).name)

    def start(self, file: str, name: str) -> str:
        model = self.server.address.model
        return str(self.server.sdk.batches.create(model=model, src=file, config={"display_name": name}).name)

    def find(self, name: str) -> str | None:
        listed = self.server.sdk.batches.list(config={"page_size": 100})
        return next((each.name for each in listed if each.display_name == name), None)

    def ended(self, batch: str) -> Ended | None:
        found = self.server.sdk.batches.get(name=batch)
        state = found.state.value.removeprefix("JOB_STATE_").lower() if found.state else ""
        if state not in ("succeeded", "partially_succeeded", "failed", "expired", "cancelled"):
            return None
        return Ended([found.dest.file_name] if found.dest and found.dest.file_name else [], state)

    def download(self, file: str, path: Path) -> None:
        # The SDK's own path leads here by a redirect, and those are not followed.
        self.server.sdk.files.download(
            file=file, destination=path, config={"http_options": {"api_version": "download/v1beta"}}
        )

    def delete(self, file: str) -> None:
        self.server.sdk.files.delete(name=file)

    def result(self, line: Json) -> Result:
        if "response" in line:
            return Result(line["key"], 200, line["response"])
        error = line.get("error") or line["status"]
        code = int(error.get("code", 0))
        return Result(line["key"], code if code >= 400 else _STATUSES.get(code, 500), error)

    def take(self, body: Json, incoming: Incoming) -> None:
        gemini.take(body, incoming)


def service_of(backend: Backend) -> Service | None:
    if not isinstance(backend, Server):
        return None
    services: dict[str, type[OpenAIService | GeminiService]] = {
        "openai": OpenAIService,
        "gemini": GeminiService,
    }
    return service(backend) if (service := services.get(backend.address.kind)) else None
