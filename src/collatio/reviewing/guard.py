"""Keeping other sites out. Any page that the user has open can send requests to this machine's ports."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HOSTS = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        refusal = PlainTextResponse("Collatio answers only its own pages, on this machine.", 403)
        await (self._app if _is_own(scope) else refusal)(scope, receive, marked)


def _is_own(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    # Any port, as an SSH tunnel changes it. Another site's name that resolves to this machine is refused.
    name, _, port = host.partition(":")
    if name.lower() not in _HOSTS or not (port or "80").isdigit():
        return False
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return False
    # Images and forms send no Origin. A link from elsewhere may open the app, but reach nothing in it.
    return headers.get("sec-fetch-site", "none") in ("none", "same-origin") or scope["path"] == "/"
