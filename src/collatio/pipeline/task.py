"""The work on one page, as a worker process does it."""

import hashlib
import pickle
import time
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.metadata import version

from collatio.engines import Engine
from collatio.errors import CollatioError, EngineError
from collatio.page import Reading
from collatio.pipeline.workers import Result
from collatio.sources import Scan


def reading_key(digest: str, engine: Engine, scan: Scan) -> str:
    return hashlib.sha256(f"{digest}\n{engine.settings(scan)}".encode()).hexdigest()[:32]


def made_with(engine: Engine) -> str:
    return ", ".join(filter(None, [_release(), getattr(engine, "about", "")]))


@cache
def _release() -> str:
    return f"Collatio {version('collatio')}"


def failure(cause: str) -> Reading:
    return Reading(finish="error", error=cause)


def read_scan(pickled_engine: bytes, scan: Scan, known: set[str]) -> tuple[str | None, Reading]:
    """The image's digest and its reading. For a `known` key the reading holds only that key."""
    digest = None
    try:
        engine = _engine(pickled_engine)
        digest = scan.digest()
        key = reading_key(digest, engine, scan)
        if key in known:
            return digest, Reading(key=key)
        start = time.perf_counter()
        reading = engine.read(scan)
        reading.key, reading.seconds = key, round(time.perf_counter() - start, 3)
        reading.made_with = made_with(engine)
        return digest, reading
    except Exception as error:  # a fault in an engine or a library fails this page alone
        return digest, failure(cause_of(error, scan))


def attempt(scan: Scan, function: Callable[..., Result], *arguments: object) -> Result | EngineError:
    try:
        return function(*arguments)
    except Exception as error:
        return EngineError(cause_of(error, scan))


def cause_of(error: Exception, scan: Scan) -> str:
    if isinstance(error, CollatioError):
        return str(error)
    return f"{scan.source.location}: unexpected {type(error).__name__}: {error}"


@lru_cache(maxsize=4)  # an engine, its witness and its priors
def _engine(pickled: bytes) -> Engine:
    """Unpickled once, so that an engine keeps what it has loaded from page to page."""
    return pickle.loads(pickled)
