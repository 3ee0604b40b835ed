"""OpenAI's chat completions, as it, vLLM, llama.cpp and many others speak them.

Its SDK is left out here: it takes longer to import than two pages take to read, and makes each token dear.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from collatio.llm.faults import Transient, complaint
from collatio.llm.request import Incoming, Json, Request
from collatio.llm.server import CHECK_TIMEOUT, Server
from collatio.page import Finish

if TYPE_CHECKING:
    from httpx2 import Client, Response

# No server has `no_repeat_ngram_size`. llama.cpp's DRY sampler comes nearest.
_AGAINST_REPEATS: dict[str, Json] = {
    "vllm": {"repetition_penalty": 1.15},
    "llamacpp": {"dry_multiplier": 0.8, "dry_allowed_length": 3},
}
_FINISHES: dict[str, Finish] = {"stop": "stop", "repetition": "loop", "content_filter": "refused"}
_BROKEN = ("abort", "error")
_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
_MOST_BYTES = 16 * 2**20  # in one line of a stream, or an answer that comes whole


class Compatible(Server):
    _context: int | None = None  # tokens, where the server tells

    @cached_property
    def _http(self) -> "Client":
        import httpx2

        headers = {"Authorization": f"Bearer {self.address.key() or 'none'}"}
        if self.address.is_hosted and self.address.kind == "openai":
            headers |= {name: os.environ[held] for name, held in _ACCOUNT.items() if os.environ.get(held)}
        return httpx2.Client(
            base_url=self.address.url,
            headers=headers,
            limits=httpx2.Limits(max_connections=None),  # the pace sets that
            **self.http_options(),
        )

    @contextmanager
    def _exchange(self, path: str, body: Json | None = None) -> Iterator["Response"]:
        """Without a body it is a greeting."""
        with self._http.stream(
            "POST" if body else "GET",
            path,
            content=to_json(body) if body else None,
            headers={"Content-Type": "application/json"} if body else None,
            timeout=self.timeout if body else CHECK_TIMEOUT,
        ) as response:
            if not response.is_success:
                said: object = _content(response).decode(errors="replace")
                with suppress(ValueError):
                    said = json.loads(str(said))
                raise complaint(response.status_code, said, response.headers, self.address.key())
            yield response

    def _whole(self, path: str, body: Json | None = None) -> Any:
        with self._exchange(path, body) as response:
            return json.loads(_content(response))

    def _greet(self) -> None:
        for model in self._whole("/models")["data"]:
            if model["id"] == self.address.model:
                self._context = int(model.get("max_model_len") or 0)

    def _send(self, request: Request, incoming: Incoming) -> None:
        body = {"stream": True, "stream_options": {"include_usage": True}, **self.body(request)}
        with self._exchange("/chat/completions", body) as response:
            is_whole = "application/json" in response.headers.get("content-type", "")  # some cannot stream
            for data in [_content(response)] if is_whole else _events(response):
                if data == b"[DONE]":
                    break
                if (chunk := json.loads(data.decode(errors="replace"))).get("error"):
                    raise complaint(500, chunk["error"], {}, self.address.key())
                take(chunk, incoming)

    def body(self, request: Request) -> Json:
        room = max(256, self._context - request.tokens_in) if self._context else request.max_tokens
        # A model that takes no temperature reasons, and those take neither a penalty nor the older field.
        reasons = request.temperature is None
        limit = "max_completion_tokens" if self.address.is_hosted or reasons else "max_tokens"
        remedy = _AGAINST_REPEATS.get(self.address.kind, {"frequency_penalty": 0.3})
        form = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.schema}}
        return {
            "model": self.address.model,
            "messages": request.messages({"type": "image_url", "image_url": {"url": request.data_url}}),
            limit: min(request.max_tokens, room),
            **({"response_format": form} if request.schema else {}),
            **request.sampling(),
            **request.extra,
            **(remedy if request.against_repeats and not reasons else {}),
        }

    def _fault(self, error: Exception) -> Exception | None:
        """The SDK serves for batches."""
        if type(error).__module__.startswith("openai") and (response := getattr(error, "response", None)):
            return complaint(
                response.status_code, getattr(error, "body", ""), response.headers, self.address.key()
            )
        return None


def _content(response: "Response") -> bytes:
    content = bytearray()
    for part in response.iter_bytes():
        content += part
        if len(content) > _MOST_BYTES:
            raise ValueError(f"it has over {_MOST_BYTES >> 20} MB")
    return bytes(content)


def lines_of(response: "Response") -> Iterator[bytes]:
    """The library's own would also break at characters such as U+2028, which JSON leaves as they are."""
    rest = b""
    for part in response.iter_bytes():
        *lines, rest = (rest + part).split(b"\n")
        yield from filter(None, lines)
        if len(rest) > _MOST_BYTES:
            raise ValueError(f"a line has over {_MOST_BYTES >> 20} MB")
    yield from filter(None, [rest])


def _events(response: "Response") -> Iterator[bytes]:
    return filter(None, (line[5:].strip() for line in lines_of(response) if line.startswith(b"data:")))


def take(chunk: Json, incoming: Incoming) -> None:
    if (usage := chunk.get("usage")) and usage.get("prompt_tokens") is not None:
        tokens_in, tokens_out = int(usage["prompt_tokens"]), int(usage.get("completion_tokens") or 0)
        incoming.usage = tokens_in, max(tokens_out, int(usage.get("total_tokens") or 0) - tokens_in)
    for choice in (chunk.get("choices") or [])[:1]:
        said = choice.get("delta") or choice.get("message") or {}
        incoming.add(said.get("content") or said.get("refusal") or "")
        if said.get("refusal"):
            incoming.end("refused", "refusal")
        elif (reason := choice.get("finish_reason")) in _BROKEN:
            raise Transient(f"the server ended the reply with {reason!r}")
        elif reason and incoming.finish != "refused":
            incoming.end(_FINISHES.get(reason.partition(":")[0].lower(), "length"), reason[:80])
