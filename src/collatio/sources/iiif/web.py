"""Polite HTTP downloads: paced, retried a few times, bounded in size, and explained when they fail."""

import io
import time
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from collatio.errors import InputError
from collatio.sources.iiif.pacing import Pace

if TYPE_CHECKING:
    import httpx

BACKOFF = (1.0, 3.0, 9.0)  # seconds before each retry, unless the server names a longer wait
MAX_RETRY_AFTER = 24 * 3600.0
MAX_SECONDS = 900.0  # for one download, against a server that sends a trickle


class NotOffered(InputError):
    """The server has nothing at this address, though it may have the image in another size."""


class Forbidden(InputError):
    """The server wants a login, or does not serve this client."""


def read(url: str, max_bytes: int, cache: Path | None) -> bytes:
    buffer = io.BytesIO()
    download(url, buffer, max_bytes, cache)
    return buffer.getvalue()


def download(url: str, target: BinaryIO, max_bytes: int, cache: Path | None) -> None:
    """Fill `target`, or raise InputError. `cache` is the folder through which workers take turns."""
    import httpx

    try:
        pace = Pace(httpx.URL(url).netloc.decode(), cache)
        for backoff in (*BACKOFF, 0.0):
            pace.wait()
            try:
                with _client().stream("GET", url) as response:
                    if response.is_success:
                        return _copy(response, url, target, max_bytes)
                    cause = _passing_trouble(response, url)
                    pace.pause(max(backoff, _retry_after(response)), slow_down=response.status_code == 429)
            except (httpx.TimeoutException, httpx.NetworkError, httpx.RemoteProtocolError) as error:
                cause = f"the connection failed: {str(error) or type(error).__name__}"
                pace.pause(backoff, slow_down=False)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise InputError(f"{url}: cannot be fetched: {error}") from error
    raise InputError(f"{url}: {cause} ({len(BACKOFF) + 1} tries); run the same command again later")


@cache
def _client() -> "httpx.Client":
    import httpx

    return httpx.Client(
        headers={"User-Agent": f"Collatio/{version('collatio')} (IIIF client)"},
        follow_redirects=True,
        timeout=httpx.Timeout(120, connect=15),  # a server may need a minute to convert a master image
    )


def _copy(response: "httpx.Response", url: str, target: BinaryIO, max_bytes: int) -> None:
    too_large = InputError(f"{url}: the answer is over the limit of {max_bytes // 10**6} MB")
    length = response.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > max_bytes:
        raise too_large
    deadline = time.monotonic() + MAX_SECONDS
    target.seek(0)
    target.truncate()
    for chunk in response.iter_bytes():
        if target.tell() + len(chunk) > max_bytes:
            raise too_large
        if time.monotonic() > deadline:
            raise InputError(f"{url}: the download took over {MAX_SECONDS / 60:.0f} minutes")
        target.write(chunk)


def _passing_trouble(response: "httpx.Response", url: str) -> str:
    """Describe an answer that is worth a retry, and raise for any other."""
    code = response.status_code
    status = f"{code} {response.reason_phrase}".strip()
    if code in (401, 403):
        raise Forbidden(
            f"{url}: the server refuses access ({status}). The item may need a login, or the library may "
            "not allow downloads by programs: ask it for the files, and give their folder as the input"
        )
    if code in (408, 429) or (code >= 500 and code != 501):
        return f"the server answers {status}"
    raise NotOffered(f"{url}: the server answers {status}")


def _retry_after(response: "httpx.Response") -> float:
    """Retry-After is either seconds or a date."""
    value = response.headers.get("Retry-After", "").strip()
    try:
        date = parsedate_tz(value)
        seconds = mktime_tz(date) - time.time() if date else float(value)
    except (ValueError, OverflowError):
        return 0.0
    return min(seconds, MAX_RETRY_AFTER) if seconds > 0 else 0.0
