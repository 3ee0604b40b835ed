"""Serving a workspace on this machine alone."""

import os
import socket
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import uvicorn

from collatio.cataloguing.store import refile
from collatio.errors import CollatioError, UsageError
from collatio.reviewing.admission import Admission
from collatio.reviewing.app import make_app
from collatio.reviewing.routes import Routes
from collatio.searching import Index
from collatio.workspace import Workspace

_USUAL_PORT = 8420
_GRACE = 5  # seconds for the requests under way, once it is told to stop


class Review:
    """The app, running in the background at `url` until it is closed. Whoever has `url` is let in."""

    def __init__(self, workspace: Workspace, port: int | None, browser: bool) -> None:
        listener, index, admission = _listen(port), Index(workspace), Admission()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/?token="
        self.url = address + admission.token
        config = uvicorn.Config(
            make_app(Routes(workspace, index), admission),
            log_config=None,
            access_log=False,
            ws="none",
            lifespan="off",
            proxy_headers=False,
            timeout_graceful_shutdown=_GRACE,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        threading.Thread(target=_prepare, args=(index,), daemon=True).start()
        if browser:
            threading.Thread(target=_open, args=(address + admission.ticket,), daemon=True).start()

    def wait(self) -> None:
        """Until Ctrl-C."""
        with self, suppress(KeyboardInterrupt):
            while self._thread.is_alive():
                time.sleep(0.2)  # Windows cannot interrupt a join

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def review(
    out: str | os.PathLike[str],
    *,
    port: int | None = None,
    browser: bool = True,
    wait: bool = True,
    report: Callable[[str], object] = print,
) -> Review:
    """Open the workspace `out` in a web app, to check, correct, search and export its pages.

    `port` is 8420 unless given or taken, and 0 is any that is free. It runs until Ctrl-C or, with
    `wait=False`, in the background until the result is closed. `report` is told the address.
    """
    refile(workspace := Workspace.open(out))
    running = Review(workspace, port, browser)
    report(f"Collatio is at {running.url}" + " (Ctrl-C stops it)" * wait)
    if wait:
        running.wait()
    return running


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(UsageError):
            return _listen(_USUAL_PORT)
    try:
        return socket.create_server(("127.0.0.1", port or 0))
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else "no such port"
        raise UsageError(f"--port {port}: cannot be used ({cause}); give another") from error


def _open(url: str) -> None:
    with suppress(webbrowser.Error):
        # With no display, as over SSH, a text browser would take over the terminal.
        if type(webbrowser.get()) not in (webbrowser.GenericBrowser, webbrowser.Elinks):
            webbrowser.open(url)


def _prepare(index: Index) -> None:
    with suppress(CollatioError):  # the app meets the same fault, and shows it
        index.refresh()
        index.refresh()  # starts the watch on the files
