"""What a server's complaint means: wait and try again, give up this page, or stop the run."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from collatio.errors import StopError
from collatio.llm.request import Blind, Rejected, TooLarge

_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (?:not valid|expired)|invalid_api_key", re.IGNORECASE)
_SPENT = re.compile(r"insufficient_quota|billing_hard_limit|PerDay|credits are depleted")
_TOO_LARGE = re.compile(r"context[_ ](?:length|size)|max_model_len|input token count", re.IGNORECASE)
_BLIND = re.compile(
    r"not an? multi-?modal|(?:not|found that) support (?:image|vision)|image input is not supported"
    r"|image_url is only supported|required for image input",
    re.IGNORECASE,
)
_RETRY_DELAY = re.compile(r'"retryDelay": "(\d+(?:\.\d+)?)s"')


class Transient(Exception):
    """The same request may work later. `overload` means that we ask too much at once."""

    def __init__(
        self, cause: str, wait: float | None = None, overload: bool = False, status: int | None = None
    ) -> None:
        super().__init__(cause)
        self.wait, self.overload, self.status = wait, overload, status


class Unreachable(Transient):
    """The connection failed or fell silent."""


class Unwelcome(StopError):
    """The key is bad, or the server sends us elsewhere."""


class Missing(StopError):
    """The server has no such model, batch or file."""


def complaint(status: int, body: object, headers: Mapping[str, str], key: str) -> Exception:
    whole = json.dumps(body, default=str)
    said = f"{status}: {without_key(message_of(body), key)}"
    if status == 401 or _BAD_KEY.search(whole):
        return Unwelcome(f"the server refuses the key ({status})")  # its own words quote part of the key
    if status == 402 or _SPENT.search(whole):
        return StopError(f"the quota is spent ({said})")
    if status < 400:
        return Unwelcome(f"the server redirects, which is not followed ({status})")
    if _BLIND.search(whole):
        return Blind(f"the model takes no images ({said})")
    if status == 403:
        return StopError(f"this key may not use the model ({said})")
    if status == 404:
        return Missing(f"the server has no such model or path ({said})")
    if status == 413 or (status in (400, 500) and _TOO_LARGE.search(whole)):
        return TooLarge(f"the request is too large for the model ({said})")
    if status in (408, 409, 429) or status >= 500:
        return Transient(f"the server answered {said}", _wait(headers, whole), status in (429, 503), status)
    return Rejected(f"the server answered {said}")


def without_key(text: str, key: str) -> str:
    """A server's words, made fit to store and show."""
    return " ".join((text.replace(key, "[key]") if key else text).split())[:300]


def message_of(body: object) -> str:
    for name in ("error", "message", "detail"):
        body = body.get(name, body) if isinstance(body, dict) else body
    return str(body)


def _wait(headers: Mapping[str, str], body: str) -> float | None:
    if delay := _RETRY_DELAY.search(body):
        return float(delay[1])
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return None
