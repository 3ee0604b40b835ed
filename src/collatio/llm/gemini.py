"""Gemini's own API, which alone tells a recitation block from a normal stop."""

from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from collatio.errors import StopError
from collatio.llm.faults import complaint
from collatio.llm.request import Incoming, Json, Request
from collatio.llm.server import CHECK_TIMEOUT, Server

if TYPE_CHECKING:
    from google.genai import Client, types

_CUT_SHORT = ("MAX_TOKENS", "CONTINUATION", "FINISH_REASON_UNSPECIFIED", "MALFORMED_RESPONSE")
_BESIDE = ("safetySettings", "tools", "toolConfig", "cachedContent", "serviceTier")  # the generationConfig


class Gemini(Server):
    @cached_property
    def sdk(self) -> "Client":
        from google.genai import Client, types

        options = types.HttpOptions(
            base_url=self.address.url.removesuffix("/v1beta"),
            api_version="v1beta",  # only this has all the fields
            timeout=round(1000 * self.timeout),
            client_args=self.http_options(),
        )
        return Client(vertexai=False, api_key=self.address.key() or "none", http_options=options)

    def _greet(self) -> None:
        self.sdk.models.get(
            model=self.address.model, config={"http_options": {"timeout": 1000 * CHECK_TIMEOUT}}
        )

    def _send(self, request: Request, incoming: Incoming) -> None:
        from google.genai import types

        parts = [types.Part(text=request.prompt)]
        if request.image:
            parts.insert(0, types.Part.from_bytes(data=request.image, mime_type=request.media_type))
        content = types.Content(role="user", parts=parts)
        chunks: Any = self.sdk.models.generate_content_stream(
            model=self.address.model, contents=content, config=self._config(request)
        )
        with closing(chunks):
            for chunk in chunks:
                take(chunk.model_dump(mode="json", by_alias=True, exclude_none=True), incoming)

    def body(self, request: Request) -> Json:
        """As it goes over the wire, for a batch's file."""
        unsent = {"system_instruction", "automatic_continuation", "automatic_function_calling"}
        config = self._config(request).model_dump(
            mode="json", by_alias=True, exclude_none=True, exclude=unsent
        )
        parts: list[Json] = [{"text": request.prompt}]
        if request.image:
            parts.insert(0, {"inlineData": {"mimeType": request.media_type, "data": request.base64}})
        return {
            "contents": [{"role": "user", "parts": parts}],
            **({"systemInstruction": {"parts": [{"text": request.system}]}} if request.system else {}),
            **{name: config.pop(name) for name in _BESIDE if name in config},
            "generationConfig": config,
        }

    def _config(self, request: Request) -> "types.GenerateContentConfig":
        from google.genai import types

        fields = {
            "system_instruction": request.system or None,
            "max_output_tokens": request.max_tokens,
            "automatic_continuation": False,  # else the SDK sends further, billed requests by itself
            "automatic_function_calling": {"disable": True},
        }
        if request.schema:
            fields |= {"response_mime_type": "application/json", "response_json_schema": request.schema}
        try:
            # Not every model takes a penalty, so against repeats there is only the temperature.
            return types.GenerateContentConfig.model_validate(fields | request.sampling() | request.extra)
        except ValidationError as error:
            raise StopError(f"Gemini does not take extra.{error.errors()[0]['loc'][0]} as given") from None

    def _fault(self, error: Exception) -> Exception | None:
        from google.genai.errors import APIError

        if isinstance(error, APIError):
            headers = getattr(error.response, "headers", {})
            return complaint(error.code or 500, error.details, headers, self.address.key())
        return None


def take(chunk: Json, incoming: Incoming) -> None:
    if reason := chunk.get("promptFeedback", {}).get("blockReason"):
        incoming.end("refused", reason)
    for candidate in chunk.get("candidates", [])[:1]:
        parts = candidate.get("content", {}).get("parts", [])
        incoming.add("".join(part.get("text", "") for part in parts if not part.get("thought")))
        if reason := candidate.get("finishReason"):
            incoming.end(
                "stop" if reason == "STOP" else "length" if reason in _CUT_SHORT else "refused", reason
            )
    # Earlier chunks count only what has come so far.
    if incoming.reason and (usage := chunk.get("usageMetadata")):
        tokens_out = int(usage.get("candidatesTokenCount", 0)) + int(usage.get("thoughtsTokenCount", 0))
        incoming.usage = int(usage.get("promptTokenCount", 0)), tokens_out
