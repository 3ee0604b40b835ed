"""What the dialects share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from collatio.errors import EngineError, StopError, UsageError
from collatio.llm.address import KINDS, Address
from collatio.llm.faults import Transient, Unreachable, Unwelcome, without_key
from collatio.llm.request import Incoming, Request

CHECK_TIMEOUT = 15  # seconds


class Server(ABC):
    def __init__(self, address: Address, timeout: float) -> None:
        self.remote = address.remote
        self.provider, self.slots = KINDS[address.kind].provider, KINDS[address.kind].slots
        self.address, self.timeout = address, timeout

    def check(self) -> None:
        try:
            with self.faults():
                self._greet()
        except Unreachable as error:
            raise UsageError(f"{self.address.url}: {error}. Is the server running?") from None
        except Unwelcome as error:
            variable = self.address.key_variables[0]
            raise UsageError(f"{self.address.url}: {error}. Check the address and {variable}.") from None
        except (StopError, Transient, EngineError):
            return  # not every server or key may list the models, and a busy server is there all the same

    def send(self, request: Request, incoming: Incoming) -> None:
        with self.faults():
            self._send(request, incoming)

    def http_options(self) -> dict[str, Any]:
        """An image goes to the server named alone: by no redirect, nor by a proxy if that is local."""
        return {"follow_redirects": False, "trust_env": not self.address.is_loopback}

    @contextmanager
    def faults(self) -> Iterator[None]:
        import httpx2

        try:
            yield
        except Exception as error:
            if fault := self._fault(error):
                raise fault from None
            for cause in (error, error.__cause__):
                if isinstance(cause, httpx2.TimeoutException):
                    raise Unreachable("the server fell silent", overload=True) from None
                if isinstance(cause, httpx2.HTTPError):
                    raise Unreachable(f"the connection failed ({self._safe(cause)})") from None
            if isinstance(error, ValueError | LookupError | TypeError | AttributeError | RecursionError):
                raise Transient(
                    f"the reply is not in {self.address.kind}'s form ({self._safe(error)})"
                ) from None
            raise

    def _safe(self, said: object) -> str:
        return without_key(str(said), self.address.key())

    @abstractmethod
    def _greet(self) -> None:
        """Make a request that costs nothing and needs the key."""

    @abstractmethod
    def _send(self, request: Request, incoming: Incoming) -> None: ...

    def _fault(self, error: Exception) -> Exception | None:
        """What one of an SDK's own exceptions means."""
        return None
