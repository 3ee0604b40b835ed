"""A job's own model server."""

import os
import secrets
import shlex
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import httpx

from collatio.errors import UsageError
from collatio.llm.address import KINDS

_POLL = 0.25  # seconds
_GRACE = 15

# The server replaces the shell. What stays behind kills the whole group, helpers and all, as soon as our pipe
# closes, and that happens even if this process is killed outright.
_TETHER = 'exec 3<&0; (trap "" TERM USR2; read _ <&3; kill -KILL 0) & exec "$@" </dev/null 3<&-'


@contextmanager
def served(command: str, minutes: float) -> Iterator[None]:
    """Within this, a `vllm:` engine that names no address means the server that `command` starts."""
    with socket.create_server(("127.0.0.1", 0)) as spare:  # several jobs may share a node
        port = spare.getsockname()[1]
    usual, url = KINDS["vllm"], f"http://127.0.0.1:{port}/v1"
    # vLLM and the engine both read this, and it keeps the node's other users out.
    key = os.environ.setdefault(usual.key_variables[0], secrets.token_hex(16))
    words = [word.replace("{port}", str(port)) for word in shlex.split(command)]
    tethered = ["sh", "-c", _TETHER, "sh", *words]
    with subprocess.Popen(tethered, stdin=subprocess.PIPE, start_new_session=True) as server:
        try:
            _await(server, url, key, minutes)
            KINDS["vllm"] = replace(usual, url=url)
            yield
        finally:
            KINDS["vllm"] = usual
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(_GRACE)


def _await(server: subprocess.Popen[bytes], url: str, key: str, minutes: float) -> None:
    deadline = time.monotonic() + 60 * minutes
    with httpx.Client(headers={"Authorization": f"Bearer {key}"}, trust_env=False) as client:
        while server.poll() is None:
            with suppress(httpx.HTTPError):
                if client.get(f"{url}/models").is_success:
                    return
            if time.monotonic() > deadline:
                raise UsageError(
                    f"slurm.server did not answer in {minutes:g} minutes; raise slurm.server_wait"
                )
            time.sleep(_POLL)
    raise UsageError(f"slurm.server ended with status {server.returncode} before it answered; see the log")
