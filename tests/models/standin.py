"""A model server on loopback that speaks each dialect and misbehaves on request."""

import base64
import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Finer than real tokenisers, so that a count of these errs on the high side.
TOKEN = re.compile(r" ?[^\W\d_]{1,4}| ?[^\s]|\s+")


@dataclass
class Answer:
    text: str = ""
    finish: str | None = "stop"  # in the dialect's own word; None gives no reason
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: object = None  # sent whole, in place of a stream
    delay: float = 0  # seconds before the first token
    pace: float = 0  # seconds between tokens
    fault: str | None = None  # after the text: "drop" or "stall"
    usage: tuple[int, int] | None = None


@dataclass
class Asked:
    path: str
    headers: dict
    body: dict
    at: float
    sent: int = 0  # tokens written before the client hung up

    @property
    def parts(self):
        if "contents" in self.body:
            return self.body["contents"][0]["parts"]
        if "document" in self.body:
            return [self.body["document"]]
        user = self.body["messages"][-1]
        return [{"text": user["content"]}, *user["images"]] if "images" in user else user["content"]

    @property
    def prompt(self):
        return "".join(part["text"] for part in self.parts if isinstance(part, dict) and "text" in part)

    @property
    def image(self):
        for part in self.parts:
            for name in ("image_url", "url", "inlineData", "data"):
                part = part.get(name, part) if isinstance(part, dict) else part
            if isinstance(part, str):
                return base64.urlsafe_b64decode(part.rpartition(",")[2])
        return None


class StandIn(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, slots=1000):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.asked, self.greetings = [], []
        self.greeting = Answer(body={"data": [], "models": []})
        self.answer = lambda asked: Answer()
        self.slots, self.closing = threading.Semaphore(slots), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def say(self, *answers):
        """Give these answers in turn, and then the last one for ever."""
        left = [each if isinstance(each, Answer) else Answer(each) for each in answers]
        self.answer = lambda asked: left.pop(0) if len(left) > 1 else left[0]

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients hang up: that is the point."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.greetings.append(self.path)
        self._whole(self.server.greeting)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        asked = Asked(self.path, headers, body, time.monotonic())
        self.server.asked.append(asked)
        answer = self.server.answer(asked)
        with self.server.slots, suppress(OSError):
            self.server.closing.wait(answer.delay)
            if answer.status != 200 or answer.body is not None:
                self._whole(answer)
            elif self.path.endswith("/ocr"):
                self._whole(Answer(body={"pages": [{"index": 0, "markdown": answer.text}]}))
            else:
                self._stream(asked, answer)

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _whole(self, answer):
        data = json.dumps(answer.body or {"error": {"message": answer.text, "code": answer.status}}).encode()
        self._head(
            answer.status, {"Content-Type": "application/json", "Content-Length": len(data), **answer.headers}
        )
        self.wfile.write(data)

    def _stream(self, asked, answer):
        event = _ollama if "/api/" in self.path else _gemini if "contents" in asked.body else _openai
        self._head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        tokens = TOKEN.findall(answer.text)
        fields = asked.body | asked.body.get("options", {}) | asked.body.get("generationConfig", {})
        names = ("max_tokens", "max_completion_tokens", "num_predict", "maxOutputTokens")
        limit = next(fields[name] for name in names if name in fields)
        events = [event(token) for token in tokens[:limit]]
        for batch in [[each] for each in events] if answer.pace else [events] * bool(events):
            self._chunk("".join(batch))
            asked.sent += len(batch)
            time.sleep(answer.pace)
        if answer.fault:
            self.server.closing.wait(60 if answer.fault == "stall" else 0)
            self.close_connection = True
            return
        if finish := "length" if len(tokens) > limit else answer.finish:
            self._chunk(event("", finish, answer.usage or (1000, asked.sent)))
        self._chunk("")

    def _chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))


def _event(data):
    return f"data: {json.dumps(data)}\n\n"


def _openai(text, finish=None, usage=None):
    said = _event({"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": finish}]})
    if not finish:
        return said
    counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    return said + _event({"choices": [], "usage": counts}) + "data: [DONE]\n\n"


def _ollama(text, finish=None, usage=None):
    end = {"done_reason": finish, "prompt_eval_count": usage[0], "eval_count": usage[1]} if finish else {}
    return json.dumps({"message": {"role": "assistant", "content": text}, "done": bool(finish), **end}) + "\n"


def _gemini(text, finish=None, usage=None):
    if not finish:
        return _event({"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}]})
    counts = {"promptTokenCount": usage[0], "candidatesTokenCount": usage[1]}
    if finish.startswith("prompt:"):
        return _event({"promptFeedback": {"blockReason": finish[7:]}, "usageMetadata": counts})
    reason = {"stop": "STOP", "length": "MAX_TOKENS"}.get(finish, finish)
    return _event({"candidates": [{"finishReason": reason}], "usageMetadata": counts})
