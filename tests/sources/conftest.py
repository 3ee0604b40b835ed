import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

from collatio import sources
from collatio.sources.iiif import pacing, web


@pytest.fixture
def find(tmp_path):
    def find(*inputs, pages=None, ignore=None):
        return sources.find(inputs, pages=pages, cache=tmp_path / "cache", ignore=ignore)

    return find


@pytest.fixture
def write(tmp_path):
    """Write a small image under tmp_path, with one page for each shade."""

    def write(name, *shades, format=None, **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        first, *rest = [Image.new("L", (40, 60), shade) for shade in shades or [200]]
        first.save(path, format, **options, **({"save_all": True, "append_images": rest} if rest else {}))
        return path

    return write


class Clock:
    """Time that passes only by sleeping."""

    now = 1_700_000_000.0

    def time(self):
        return self.now

    monotonic = time

    def sleep(self, seconds):
        self.now += seconds


class Library(BaseHTTPRequestHandler):
    """Answers from `server.routes`: JSON, bytes, or a list of (status, headers, body) used up in turn."""

    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.times.append(self.server.clock.now)
        answer = self.server.routes.get(self.path, [(404, {}, b"")])
        if not isinstance(answer, list):
            answer = [(200, {}, answer)]
        status, headers, body = answer.pop(0) if len(answer) > 1 else answer[0]
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        self.send_response(status)
        for key, value in {"Content-Length": len(body), **headers}.items():
            if value is not None:
                self.send_header(key, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Library) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.routes, server.requests, server.times, server.clock = {}, [], [], Clock()
        monkeypatch.setattr(pacing, "time", server.clock)
        monkeypatch.setattr(web, "time", server.clock)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def jpeg():
    buffer = io.BytesIO()
    Image.new("L", (40, 60), 200).save(buffer, "JPEG")
    return buffer.getvalue()
