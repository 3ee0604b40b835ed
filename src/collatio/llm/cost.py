"""What requests cost, and the limit on a run's spending."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from collatio.errors import StopError, UsageError
from collatio.llm.pacing import POLL
from collatio.llm.request import Backend, Request
from collatio.page import Reply
from collatio.settings import NAME, Tuning

# The most that an image counts, whatever its size. GPT-4o mini, the dearest known, reaches 48,169.
_ANY_IMAGE, _KNOWN_IMAGE = 50_000, 4096
_COUNTS_KNOWN = re.compile(r"gpt-4\.1|gpt-4o(?!-mini)", re.IGNORECASE)  # though they have no family


@dataclass(frozen=True)
class Prices:
    """US dollars for a million tokens, and for a request."""

    input: float = 0
    output: float = 0
    page: float = 0
    any_image: int = _ANY_IMAGE  # tokens

    def of(self, tokens_in: float, tokens_out: float) -> float:
        return (tokens_in * self.input + tokens_out * self.output) / 1e6 + self.page

    def in_batch(self) -> "Prices":
        return replace(self, input=self.input / 2, output=self.output / 2, page=self.page / 2)

    def most(self, request: Request) -> float:
        return self.of(request.most_tokens_in(self.any_image), request.max_tokens)


def prices_of(backend: Backend, model: str, tuning: Tuning, has_family: bool) -> Prices | None:
    """The user's, else the maker's list prices, else nothing on this machine, else unknown."""
    prices = _prices(backend, model, tuning)
    if prices and (has_family or _COUNTS_KNOWN.search(model)):
        return replace(prices, any_image=_KNOWN_IMAGE)
    return prices


def _prices(backend: Backend, model: str, tuning: Tuning) -> Prices | None:
    given = (tuning.price_input, tuning.price_output, tuning.price_page)
    if any(price is not None for price in given):
        return Prices(given[0] or 0, given[1] or 0, given[2] or 0)
    if backend.provider and (listed := _listed(model, backend.provider)):
        return listed
    return None if backend.remote else Prices()


def _listed(model: str, provider: str) -> Prices | None:
    from genai_prices import Usage, calc_price  # its list is in the package: nothing is fetched

    def price(**usage: int) -> float:
        return float(calc_price(Usage(**usage), model, provider_id=provider).total_price)

    try:
        # A thousand tokens, since a million would fall in the dearer tier for long prompts.
        per_thousand = price(input_tokens=1000), price(output_tokens=1000)
        page = price(input_document_pages=1) if provider == "mistral" else 0
    except LookupError:
        return None
    return Prices(1000 * per_thousand[0], 1000 * per_thousand[1], page)


class Ledger:
    """One run's spending. Each request first sets aside the most that it can cost."""

    def __init__(self, limit: float | None = None) -> None:
        self.limit = limit
        self.cost: float | None = 0  # None once a price is unknown
        self.tokens_in = self.tokens_out = 0
        self.stopped: str | None = None  # why no further request may start
        self._charged = 0.0  # at most
        self._held: list[float] = []
        self._changed = threading.Condition()

    @staticmethod
    def within(max_cost: float | None, priced: bool) -> "Ledger":
        """Raises UsageError if the limit cannot be kept."""
        if max_cost is not None and not max_cost >= 0:
            raise UsageError("--max-cost must be a number of US dollars, 0 or more")
        if max_cost is not None and not priced:
            raise UsageError(
                f"--max-cost needs the engine's prices, which are not known. Define the engine in {NAME}, "
                "with price_input and price_output in US dollars for a million tokens"
            )
        ledger = Ledger(max_cost)
        ledger.cost = 0 if priced else None
        return ledger

    def go_on(self) -> None:
        if self.stopped:
            raise StopError(self.stopped)

    def stop(self, cause: str) -> None:
        self.stopped = self.stopped or cause

    @contextmanager
    def stopping(self) -> Iterator[None]:
        """A StopError within stops the other threads' requests too."""
        try:
            yield
        except StopError as error:
            self.stop(str(error))
            raise

    def under_way(self) -> int:
        """Requests that cost money and have not been answered yet."""
        with self._changed:
            return sum(map(bool, self._held))

    def wait(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while self.under_way() and time.monotonic() < until:
            time.sleep(POLL)

    def hold(self, most: float) -> None:
        with self._changed:
            while self.limit is not None and self._charged + sum(self._held) + most > self.limit:
                if not self._held:
                    self.stop(
                        f"the next request might cost up to ${most:.2g}, "
                        f"and take the run past --max-cost {self.limit:g}"
                    )
                self.go_on()
                self._changed.wait(POLL)
            self.go_on()
            self._held.append(most)

    def settle(self, most: float, reply: Reply | None) -> None:
        with self._changed:
            self._held.remove(most)
            if reply:
                # A server may go on writing, and billing, after we have hung up.
                self._charged += most if reply.estimated else reply.cost or 0
                self.count(reply)
            self._changed.notify_all()

    def commit(self, most: float) -> bool:
        """Charge for a request whose reply will not come in this run, if the limit allows it."""
        with self._changed:
            self.go_on()
            fits = self.limit is None or self._charged + sum(self._held) + most <= self.limit
            self._charged += most * fits
            return fits

    def charge(self, cost: float) -> None:
        """For what earlier runs sent in batches."""
        with self._changed:
            self._charged += cost

    def count(self, reply: Reply) -> None:
        """Into the totals that are shown. The limit has been charged apart."""
        with self._changed:
            self.cost = None if self.cost is None or reply.cost is None else self.cost + reply.cost
            self.tokens_in += reply.tokens_in
            self.tokens_out += reply.tokens_out
