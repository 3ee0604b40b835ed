"""OpenAI's chat completions, as it, vLLM, llama.cpp and many others speak them."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from collatio.llm.faults import Transient, complaint
from collatio.llm.request import Incoming, Json, Request
from collatio.llm.server import CHECK_TIMEOUT, Server
from collatio.page import Finish

if TYPE_CHECKING:
    from openai import OpenAI

# No server has `no_repeat_ngram_size`. llama.cpp's DRY sampler comes nearest.
_AGAINST_REPEATS: dict[str, Json] = {
    "vllm": {"repetition_penalty": 1.15},
    "llamacpp": {"dry_multiplier": 0.8, "dry_allowed_length": 3},
}
_FINISHES: dict[str, Finish] = {"stop": "stop", "repetition": "loop", "content_filter": "refused"}
_BROKEN = ("abort", "error")


class Compatible(Server):
    _context: int | None = None  # tokens, where the server tells

    @cached_property
    def _sdk(self) -> "OpenAI":
        import openai

        return openai.OpenAI(
            base_url=self._address.url,
            api_key=self._address.key() or "none",
            timeout=self._timeout,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(**self._http_options()),
        )

    def _greet(self) -> None:
        listed: Any = self._sdk.get("/models", cast_to=object, options={"timeout": CHECK_TIMEOUT})
        for model in listed["data"]:
            if model["id"] == self._address.model:
                self._context = int(model.get("max_model_len") or 0)

    def _send(self, request: Request, incoming: Incoming) -> None:
        from openai import Stream

        # Plain JSON both ways: the SDK's typed objects cost more processor time than the witness does.
        stream = self._sdk.post(
            "/chat/completions", body=self._body(request), cast_to=object, stream=True, stream_cls=Stream[Any]
        )
        with stream:
            whole = "application/json" in stream.response.headers.get("content-type", "")
            if whole:  # some servers cannot stream
                stream.response.read()
            for chunk in [stream.response.json()] if whole else stream:
                _take(chunk, incoming)

    def _body(self, request: Request) -> Json:
        room = max(256, self._context - request.tokens_in) if self._context else request.max_tokens
        # A model that takes no temperature reasons, and those take neither a penalty nor the older field.
        reasons = request.temperature is None
        limit = "max_completion_tokens" if self._address.is_hosted or reasons else "max_tokens"
        remedy = _AGAINST_REPEATS.get(self._address.kind, {"frequency_penalty": 0.3})
        form = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.schema}}
        return {
            "model": self._address.model,
            "messages": request.messages({"type": "image_url", "image_url": {"url": request.data_url}}),
            limit: min(request.max_tokens, room),
            "stream": True,
            "stream_options": {"include_usage": True},
            **({"response_format": form} if request.schema else {}),
            **request.sampling(),
            **request.extra,
            **(remedy if request.against_repeats and not reasons else {}),
        }

    def _fault(self, error: Exception) -> Exception | None:
        import openai

        if isinstance(error, openai.APIStatusError):
            return complaint(error.status_code, error.body, error.response.headers, self._address.key())
        if type(error) is openai.APIError:  # sent within a stream
            return complaint(500, error.body, {}, self._address.key())
        return None


def _take(chunk: Json, incoming: Incoming) -> None:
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
