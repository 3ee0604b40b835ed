"""Ollama's own chat endpoint. Its OpenAI-like one cannot widen the context, which pages overflow."""

import json

from collatio.llm.compatible import Compatible, lines_of
from collatio.llm.faults import Transient
from collatio.llm.request import Incoming, Request

_LEAST_CONTEXT = 16_384


class Ollama(Compatible):
    _context = _LEAST_CONTEXT

    def _greet(self) -> None:
        self._whole("/api/tags")

    def _send(self, request: Request, incoming: Incoming) -> None:
        # Each change of context reloads the model, so it only grows, and by doubling.
        while self._context < request.tokens_in + request.max_tokens:
            self._context *= 2
        extra = dict(request.extra)
        options = {"num_ctx": self._context, "num_predict": request.max_tokens, **request.sampling()}
        options |= {"repeat_penalty": 1.2 if request.against_repeats else 1, **extra.pop("options", {})}
        user = {"role": "user", "content": request.prompt, "images": [request.base64] * bool(request.image)}
        body = {
            "model": self.address.model,
            "messages": [{"role": "system", "content": request.system}] * bool(request.system) + [user],
            "stream": True,
            "think": False,
            "options": options,
            **({"format": request.schema} if request.schema else {}),
            **extra,
        }
        with self._exchange("/api/chat", body) as response:
            for chunk in map(json.loads, lines_of(response)):
                if "error" in chunk:
                    raise Transient(f"the server broke off: {self._safe(chunk['error'])}")
                incoming.add(chunk.get("message", {}).get("content", ""))
                if reason := chunk.get("done_reason"):
                    incoming.end("stop" if reason == "stop" else "length", reason[:80])
                if "eval_count" in chunk:
                    incoming.usage = int(chunk.get("prompt_eval_count", 0)), int(chunk["eval_count"])
