"""Gemini's own API, which alone tells a recitation block from a normal stop."""

from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from collatio.errors import StopError
from collatio.llm.faults import complaint
from collatio.llm.request import Incoming, Request
from collatio.llm.server import CHECK_TIMEOUT, Server

if TYPE_CHECKING:
    from google.genai import Client

_CUT_SHORT = ("MAX_TOKENS", "CONTINUATION", "FINISH_REASON_UNSPECIFIED", "MALFORMED_RESPONSE")


class Gemini(Server):
    @cached_property
    def _sdk(self) -> "Client":
        from google.genai import Client, types

        options = types.HttpOptions(
            base_url=self._address.url.removesuffix("/v1beta"),
            api_version="v1beta",  # only this has all the fields
            timeout=round(1000 * self._timeout),
            client_args=self._http_options(),
        )
        return Client(vertexai=False, api_key=self._address.key() or "none", http_options=options)

    def _greet(self) -> None:
        self._sdk.models.get(
            model=self._address.model, config={"http_options": {"timeout": 1000 * CHECK_TIMEOUT}}
        )

    def _send(self, request: Request, incoming: Incoming) -> None:
        from google.genai import types

        parts = [types.Part.from_bytes(data=request.image, mime_type=request.media_type)] * bool(
            request.image
        )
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
            config = types.GenerateContentConfig.model_validate(fields | request.sampling() | request.extra)
        except ValidationError as error:
            raise StopError(f"Gemini does not take extra.{error.errors()[0]['loc'][0]} as given") from None
        content = types.Content(role="user", parts=[*parts, types.Part(text=request.prompt)])
        chunks: Any = self._sdk.models.generate_content_stream(
            model=self._address.model, contents=content, config=config
        )
        with closing(chunks):
            for chunk in chunks:
                _take(chunk, incoming)

    def _fault(self, error: Exception) -> Exception | None:
        from google.genai.errors import APIError

        if isinstance(error, APIError):
            headers = getattr(error.response, "headers", {})
            return complaint(error.code or 500, error.details, headers, self._address.key())
        return None


def _take(chunk: Any, incoming: Incoming) -> None:
    if chunk.prompt_feedback and chunk.prompt_feedback.block_reason:
        incoming.end("refused", chunk.prompt_feedback.block_reason.value)
    for candidate in (chunk.candidates or [])[:1]:
        for part in (candidate.content and candidate.content.parts) or []:
            incoming.add("" if part.thought else part.text or "")
        if candidate.finish_reason:
            reason = candidate.finish_reason.value
            incoming.end(
                "stop" if reason == "STOP" else "length" if reason in _CUT_SHORT else "refused", reason
            )
    # Earlier chunks count only what has come so far.
    if incoming.reason and (usage := chunk.usage_metadata):
        tokens_out = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
        incoming.usage = usage.prompt_token_count or 0, tokens_out
