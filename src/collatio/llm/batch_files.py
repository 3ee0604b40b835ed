"""What is kept on disk about one model's batches, so that any later run can take them up."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, Field, JsonValue, ValidationError

from collatio.errors import WorkspaceError
from collatio.page import Reply

FORMAT = 1


class Batch(BaseModel):
    format: int = Field(FORMAT, le=FORMAT)
    name: str  # ours, by which it is found again if the service's answer was lost
    file: str  # of requests, at the service
    id: str | None = None  # the service's
    at: float = Field(default_factory=time.time)
    keys: list[str]  # of the requests still awaited
    cost: float  # the most that it can cost; once it has ended, what it did
    ahead: int  # requests that were awaited when it was sent
    room: int | None = None  # if it found the account's queue full, the requests that this seems to hold


class Arrival(BaseModel):
    """A reply, or the service's complaint about the request."""

    format: int = Field(FORMAT, le=FORMAT)
    reply: Reply | None = None
    status: int = 200
    body: JsonValue = None


class BatchFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.transfer = folder / "transfer.part"  # for whoever holds the lock
        self._arrived = folder / "arrived"

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            self._arrived.mkdir(parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise WorkspaceError(f"{self.folder}: cannot be written ({error.strerror})") from error

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Against other runs."""
        with self.writing(), FileLock(self.folder / "lock"):
            try:
                yield
            finally:
                self.transfer.unlink(missing_ok=True)

    def names(self) -> set[str]:
        return {path.stem for path in self.folder.glob("*.json")}

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def batch(self, name: str) -> Batch:
        try:
            return Batch.model_validate_json(self.path(name).read_bytes())
        except ValidationError:
            raise WorkspaceError(
                f"{self.path(name)}: damaged, or from a newer Collatio. Without it, its pages are sent again"
            ) from None

    def save(self, batch: Batch) -> None:
        self._write(self.path(batch.name), batch)

    def arrival(self, key: str) -> Arrival | None:
        for path in self._places(key):
            try:
                return Arrival.model_validate_json(path.read_bytes())
            except FileNotFoundError:
                continue
            except (OSError, ValidationError):
                raise WorkspaceError(f"{path}: cannot be read. Without it, its page is sent again") from None
        return None

    def has_replies(self) -> bool:
        with os.scandir(self._arrived) as entries:
            return any(entry.name.endswith(".reply") for entry in entries)

    def keep(self, key: str, arrival: Arrival) -> None:
        self._write(self._places(key)[arrival.reply is None], arrival)

    def drop(self, key: str) -> None:
        for path in self._places(key):
            path.unlink(missing_ok=True)

    def clear(self) -> None:
        """Forget the batches and the complaints. Replies stay until their pages come for them."""
        for path in [*self.folder.glob("*.json"), *self._arrived.glob("*.complaint")]:
            path.unlink()

    def _places(self, key: str) -> tuple[Path, Path]:
        return self._arrived / f"{key}.reply", self._arrived / f"{key}.complaint"

    def _write(self, path: Path, record: BaseModel) -> None:
        """Whole or not at all. Call with the lock held."""
        partial = self.folder / "record.part"
        with partial.open("wb") as file:
            file.write(record.model_dump_json().encode())
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
