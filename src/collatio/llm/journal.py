"""The replies for a page that is not finished yet, so that an interrupted page is not paid for twice."""

import os
import threading
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from collatio.errors import WorkspaceError
from collatio.page import Reply


class Journal:
    """A line of JSON for each reply. Without a path it is kept in memory."""

    def __init__(self, path: Path | None = None) -> None:
        self._path, self._turn = path, threading.Lock()
        self.name = path.stem if path else ""
        self.replies: list[Reply] = []
        for line in path.read_bytes().split(b"\n") if path and path.exists() else []:
            with suppress(ValidationError):  # a crash leaves half a line
                self.replies.append(Reply.model_validate_json(line))

    def find(self, key: str) -> Reply | None:
        return next((reply for reply in self.replies if reply.key == key and reply.finish != "error"), None)

    def add(self, reply: Reply) -> None:
        self.replies.append(reply)
        if self._path:
            try:
                with self._turn, self._path.open("ab") as file:
                    file.write(b"\n" + reply.model_dump_json().encode())
                    file.flush()
                    os.fsync(file.fileno())
            except OSError as error:
                raise WorkspaceError(f"{self._path}: cannot be written ({error.strerror})") from error
