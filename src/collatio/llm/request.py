"""One request to a model, and its reply as it arrives, in no dialect."""

import base64
import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from collatio.errors import EngineError
from collatio.page import Finish, Reply

Json = dict[str, Any]
Watch = Callable[[str], bool]  # given the reply so far, says whether to cut it off

MAX_REPLY = 500_000  # characters
_LONGEST_TOKEN = 24  # characters on average, even in a rule of dashes
_DEAREST_PATCH = 2.5  # tokens: OpenAI's smallest models count 2.46 for each
_TEMPLATE = 256  # tokens that a chat template may add


@dataclass(frozen=True)
class Request:
    prompt: str
    max_tokens: int
    image: bytes = field(default=b"", repr=False)  # JPEG or PNG
    image_tokens: int = 0  # about what the model will make of it
    system: str = ""
    text_first: bool = False
    temperature: float | None = 0
    top_p: float | None = None
    against_repeats: bool = False  # each dialect has its own means
    extra: Json = field(default_factory=dict)
    schema: Json | None = field(default=None, repr=False)  # of the reply, for servers that can hold to one

    @property
    def media_type(self) -> str:
        return "image/png" if self.image.startswith(b"\x89PNG") else "image/jpeg"

    @property
    def base64(self) -> str:
        return base64.b64encode(self.image).decode()

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"

    @property
    def tokens_in(self) -> int:
        return self.image_tokens + tokens_in(self.system + self.prompt)

    def most_tokens_in(self, any_image: int) -> int:
        """No tokeniser makes more tokens than bytes. `any_image` is what even a small image may count."""
        text = f"{self.system}{self.prompt}{self.schema or ''}"
        image = max(any_image, round(_DEAREST_PATCH * self.image_tokens)) if self.image else 0
        return len(text.encode(errors="replace")) + _TEMPLATE + image

    def key(self, attempt: str) -> str:
        """Leaves out the budget, which moves with the witness's weights."""
        words = f"{attempt}{replace(self, max_tokens=0)}"
        return hashlib.sha256(words.encode() + self.image).hexdigest()[:32]

    def messages(self, image: Json) -> list[Json]:
        """As chat templates take them, with `image` as the part that stands for the picture."""
        parts = [image] * bool(self.image) + [{"type": "text", "text": self.prompt}] * bool(self.prompt)
        user = {"role": "user", "content": parts[::-1] if self.text_first else parts}
        return [{"role": "system", "content": self.system}] * bool(self.system) + [user]

    def sampling(self) -> Json:
        given = {"temperature": self.temperature, "top_p": self.top_p}
        return {name: value for name, value in given.items() if value is not None}


def tokens_in(text: str) -> int:
    """Roughly, for any tokeniser: a digit, or a letter outside ASCII, costs three English letters."""
    plain = len(text.encode("ascii", "ignore").translate(None, b"0123456789"))
    return math.ceil(plain / 3.5 + (len(text) - plain) * 0.8)


class CutOff(Exception):
    """Raised through a backend to make it close its stream."""


class Incoming:
    """Collects a reply. Until a backend says that it stopped normally, it has not."""

    def __init__(self, max_tokens: int, watch: Watch) -> None:
        self.text = ""
        self.finish: Finish = "length"
        self.reason = ""
        self.usage: tuple[int, int] | None = None  # tokens in and out, thinking included
        self._most, self._watch = min(MAX_REPLY, _LONGEST_TOKEN * max_tokens), watch

    def add(self, text: str) -> None:
        self.text += text
        if len(self.text) > self._most:
            self.text = self.text[: self._most]
            self.end("length", "the server overran the limit")
            raise CutOff
        if text and self._watch(self.text):
            self.end("loop", "cut off")
            raise CutOff

    def end(self, finish: Finish, reason: str) -> None:
        self.finish, self.reason = finish, reason

    def fill(self, reply: Reply, expected_in: int) -> None:
        # JSON can carry half of a surrogate pair, which no file can hold.
        reply.text = self.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        reply.finish, reply.reason, reply.estimated = self.finish, self.reason, self.usage is None
        reply.tokens_in, reply.tokens_out = self.usage or (expected_in, tokens_in(reply.text))


class TooLarge(EngineError):
    """The request does not fit the model's context."""


class Blind(EngineError):
    """The model takes no images."""


class Rejected(EngineError):
    """The server will not take the request as it is."""


class Backend(Protocol):
    """A model, on a server or in this process. Any number of threads may use it."""

    remote: bool  # what it is sent leaves this machine
    provider: str | None  # whose price list applies
    slots: tuple[int, int]  # requests at once: to begin with, and at most

    def check(self) -> None:
        """Raises UsageError unless it can be reached and takes the key."""

    def send(self, request: Request, incoming: Incoming) -> None:
        """Raises Transient, EngineError for this page, or StopError for all."""
