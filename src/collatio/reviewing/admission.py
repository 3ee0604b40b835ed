"""Keeping other accounts out. On a shared machine, any of them can connect to a loopback port."""

import secrets

from starlette.requests import Request
from starlette.responses import Response


class Admission:
    """An address with a token is exchanged for a cookie. All tokens are made anew at each start."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe()
        # For starting the browser, whose command line other accounts can read. It serves once.
        self.ticket = secrets.token_urlsafe()

    def exchange(self, request: Request, response: Response) -> None:
        """Set the cookie, if the address has a good token."""
        given = request.query_params.get("token", "")
        is_ticket = _same(given, self.ticket)
        if is_ticket:
            self.ticket = secrets.token_urlsafe()
        if is_ticket or _same(given, self.token):
            response.set_cookie(_cookie(request), self.token, path="/api", httponly=True, samesite="strict")

    def admits(self, request: Request) -> bool:
        return _same(request.cookies.get(_cookie(request), ""), self.token)


def _cookie(request: Request) -> str:
    """Ports share their cookies, and two workspaces may be open at once."""
    return f"collatio-{request.url.port}"


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
