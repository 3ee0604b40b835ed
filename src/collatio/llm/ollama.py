"""Ollama's own chat endpoint. Its OpenAI-like one cannot widen the context, which pages overflow."""

import json
from typing import Any

from collatio.llm.compatible import Compatible
from collatio.llm.faults import Transient
from collatio.llm.request import Incoming, Request
from collatio.llm.server import CHECK_TIMEOUT

_LEAST_CONTEXT = 16_384


class Ollama(Compatible):
    _context = _LEAST_CONTEXT

    def _greet(self) -> None:
        self._sdk.get("/api/tags", cast_to=object, options={"timeout": CHECK_TIMEOUT})

    def _send(self, request: Request, incoming: Incoming) -> None:
        from openai import Stream

        # Each change of context reloads the model, so it only grows, and by doubling.
        while self._context < request.tokens_in + request.max_tokens:
            self._context *= 2
        extra = dict(request.extra)
        options = {"num_ctx": self._context, "num_predict": request.max_tokens, **request.sampling()}
        options |= {"repeat_penalty": 1.2 if request.against_repeats else 1, **extra.pop("options", {})}
        user = {"role": "user", "content": request.prompt, "images": [request.base64] * bool(request.image)}
        body = {
            "model": self._address.model,
            "messages": [{"role": "system", "content": request.system}] * bool(request.system) + [user],
            "stream": True,
            "think": False,
            "options": options,
            **({"format": request.schema} if request.schema else {}),
            **extra,
        }
        with self._sdk.post(
            "/api/chat", body=body, cast_to=object, stream=True, stream_cls=Stream[Any]
        ) as stream:
            for chunk in map(json.loads, filter(None, stream.response.iter_lines())):
                if "error" in chunk:
                    raise Transient(f"the server broke off: {self._safe(chunk['error'])}")
                incoming.add(chunk.get("message", {}).get("content", ""))
                if reason := chunk.get("done_reason"):
                    incoming.end("stop" if reason == "stop" else "length", reason[:80])
                if "eval_count" in chunk:
                    incoming.usage = int(chunk.get("prompt_eval_count", 0)), int(chunk["eval_count"])
