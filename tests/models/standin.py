"""A model server on loopback that speaks each dialect and misbehaves on request."""

import base64
import email
import io
import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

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
    hung_up: threading.Event = field(default_factory=threading.Event)  # on a stream that had stalled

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

    @property
    def size(self):
        return Image.open(io.BytesIO(self.image)).size


@dataclass
class Batch:
    name: str
    asked: dict  # by the request's key
    state: str = "in_progress"  # in OpenAI's words
    output: str | None = None
    errors: str | None = None
    fault: dict | None = None


class StandIn(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, slots=1000):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.asked, self.greetings = [], []
        self.greeting = Answer(body={"data": [], "models": []})
        self.answer = lambda asked: Answer()
        self.files, self.batches, self.uploads = {}, {}, 0
        self.starting = lambda batch: None  # may give an Answer in place of the usual, or "drop"
        self.slots, self.closing = threading.Semaphore(slots), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def say(self, *answers):
        """Give these answers in turn, and then the last one for ever.

        Pages ask in any order, even with one job, and so do a page's parts with more than one.
        Where it matters which gets which, set `answer` to a function of the request.
        """
        left = [each if isinstance(each, Answer) else Answer(each) for each in answers]
        self.answer = lambda asked: left.pop(0) if len(left) > 1 else left[0]

    def store(self, content):
        self.uploads += 1
        self.files[name := f"file{self.uploads}"] = content
        return name

    def finish(self, state="completed", most=None):
        """End the open batches, having run at most so many of each one's requests."""
        for batch in [batch for batch in self.batches.values() if batch.state == "in_progress"]:
            lines = {True: [], False: []}
            for count, (key, asked) in enumerate(batch.asked.items()):
                answer = self.answer(asked) if most is None or count < most else None
                is_gemini = "contents" in asked.body
                line = _gemini_result(key, answer) if is_gemini else _openai_result(key, answer)
                lines[is_gemini or bool(answer and answer.status == 200)].insert(0, json.dumps(line) + "\n")
            batch.output, batch.errors = (
                self.store("".join(each).encode()) if each else None for each in lines.values()
            )
            batch.state = state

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
        path, batches = self.path.partition("?")[0], self.server.batches
        shown = _gemini_batch if "/v1beta/" in path else _openai_batch
        if found := re.search(r"(?:/v1|/download/v1beta)/files/(\w+)(?:/content|:download)$", path):
            content = self.server.files.get(found[1])
            self._whole(Answer(body=content, status=200 if content else 404))
        elif path.endswith("/batches"):
            listed = [shown(*each) for each in batches.items()]
            self._whole(
                Answer(
                    body={"operations": listed} if "/v1beta/" in path else {"data": listed, "has_more": False}
                )
            )
        elif "/batches/" in path:
            name = path.rpartition("/")[2]
            self._whole(Answer(body=shown(name, batches[name])) if name in batches else Answer(status=404))
        else:
            self.server.greetings.append(self.path)
            self._whole(self.server.greeting)

    def do_DELETE(self):
        self.server.files.pop(self.path.rpartition("/")[2], None)
        self._whole(Answer(body={"deleted": True}))

    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.endswith(("/files", "/resumed")):
            self._upload(data)
        elif self.path.endswith(("/batches", ":batchGenerateContent")):
            self._start(json.loads(data))
        else:
            self._reply(json.loads(data))

    def _upload(self, data):
        if "/upload/" in self.path:
            self.server.partial = b""
            self._whole(Answer(body=b"{}", headers={"x-goog-upload-url": f"{self.server.url}/resumed"}))
        elif command := self.headers["X-Goog-Upload-Command"]:
            self.server.partial += data
            name = self.server.store(self.server.partial) if "finalize" in command else ""
            status = {"x-goog-upload-status": "final" if name else "active"}
            self._whole(Answer(body={"file": {"name": f"files/{name}"}}, headers=status))
        else:
            form = email.message_from_bytes(
                f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + data
            )
            purpose, file = (part.get_payload(decode=True) for part in form.get_payload())
            assert purpose == b"batch"
            self._whole(Answer(body={"id": self.server.store(file)}))

    def _start(self, body):
        if gemini := body.get("batch"):
            name, file = gemini["displayName"], gemini["inputConfig"]["fileName"].removeprefix("files/")
        else:
            name, file = body["metadata"]["name"], body["input_file_id"]
        lines = [json.loads(line) for line in self.server.files[file].splitlines()]
        key, content = ("key", "request") if gemini else ("custom_id", "body")
        batch = Batch(name, {line[key]: Asked(self.path, {}, line[content], 0) for line in lines})
        assert len(batch.asked) == len(lines) and all(
            line.get("url") == body.get("endpoint") for line in lines
        )
        if isinstance(instead := self.server.starting(batch), Answer):
            self._whole(instead)
            return
        self.server.batches[number := f"batch{len(self.server.batches)}"] = batch
        if instead == "drop":
            self.close_connection = True
        else:
            self._whole(Answer(body=(_gemini_batch if gemini else _openai_batch)(number, batch)))

    def _reply(self, body):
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
        body = answer.body or {"error": {"message": answer.text, "code": answer.status}}
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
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
            self.close_connection = True
            if answer.fault == "stall":
                with suppress(ConnectionError):
                    self.rfile.read()
                asked.hung_up.set()
            return
        if finish := "length" if len(tokens) > limit else answer.finish:
            self._chunk(event("", finish, answer.usage or (1000, asked.sent)))
        self._chunk("")

    def _chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))


def _event(data):
    return f"data: {json.dumps(data)}\n\n"


@cache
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


def _openai_batch(number, batch):
    files = {"output_file_id": batch.output, "error_file_id": batch.errors}
    errors = batch.fault and {"data": [batch.fault]}
    return {"id": number, "status": batch.state, "metadata": {"name": batch.name}, "errors": errors, **files}


def _gemini_batch(number, batch):
    state = {"in_progress": "running", "completed": "succeeded"}.get(batch.state, batch.state).upper()
    output = {"output": {"responsesFile": f"files/{batch.output}"}} if batch.output else {}
    metadata = {"displayName": batch.name, "state": f"BATCH_STATE_{state}", **output}
    return {"name": f"batches/{number}", "metadata": metadata}


def _openai_result(key, answer):
    if not answer:
        return {"custom_id": key, "response": None, "error": {"code": "batch_expired", "message": "expired"}}
    usage = dict(zip(("prompt_tokens", "completion_tokens"), answer.usage or (1000, 100), strict=True))
    choice = {"message": {"content": answer.text, "refusal": None}, "finish_reason": answer.finish}
    body = (
        {"choices": [choice], "usage": usage} if answer.status == 200 else {"error": {"message": answer.text}}
    )
    return {"custom_id": key, "response": {"status_code": answer.status, "body": body}, "error": None}


def _gemini_result(key, answer):
    if not answer or answer.status != 200:
        code = {400: 3, 500: 13}[answer.status] if answer else 4
        return {"key": key, "error": {"code": code, "message": answer.text if answer else "expired"}}
    said = json.loads(_gemini("", answer.finish, answer.usage or (1000, 100)).removeprefix("data: "))
    said["candidates"][0]["content"] = {"role": "model", "parts": [{"text": answer.text}]}
    return {"key": key, "response": said}
