"""Getting one reply out of a backend: in turn, within the cost limit, and again if the fault may pass."""

import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from collatio.errors import EngineError, StopError
from collatio.llm.cost import Ledger, Prices
from collatio.llm.faults import Transient, Unreachable
from collatio.llm.journal import Journal
from collatio.llm.pacing import POLL, Pace
from collatio.llm.request import Backend, CutOff, Incoming, Request, Watch, tokens_in
from collatio.page import Reply

TRIES = 4
_TRIES_WHEN_BUSY = 10
_FIRST_WAIT, _LONGEST_BACKOFF, _LONGEST_WAIT = 0.5, 30, 900  # seconds
_QUEUED = 0.2  # a first word later than this share of the timeout has waited in the server's queue
_GIVEN_UP_IN_A_ROW = 10
_INPUT_MARGIN = 1.5


class Client:
    def __init__(self, backend: Backend, prices: Prices | None, timeout: float, jobs: int | None) -> None:
        self.prices = prices
        self.most_at_once = min(jobs or backend.slots[1], 1 if backend.slots[1] == 1 else 1024)
        self._backend, self._timeout = backend, timeout
        self._pace = Pace(jobs or backend.slots[0], self.most_at_once)
        self._given_up = 0
        self._undercount: float | None = None  # the most by which the server's count has exceeded ours
        self._first = threading.Lock()

    def ask(self, request: Request, asked: str, watch: Watch, journal: Journal, ledger: Ledger) -> Reply:
        """`asked` names the attempt. Raises EngineError if this page must fail, and StopError if all must."""
        key = request.key(asked)
        if reply := journal.find(key):
            return reply
        failures = 0.0
        for count in range(_TRIES_WHEN_BUSY):
            try:
                with self._pace.slot(ledger.go_on), self._calibrating(ledger):
                    reply = self._send(request, Reply(key=key, asked=asked), watch, journal, ledger)
                self._given_up = 0
                return reply
            except StopError as error:
                ledger.stop(str(error))
                raise
            except Transient as error:
                fault = error
            failures += not fault.overload or isinstance(fault, Unreachable)
            if failures == TRIES or count + 1 == _TRIES_WHEN_BUSY:
                break
            backoff = min(_FIRST_WAIT * 2**count, _LONGEST_BACKOFF) * random.uniform(0.5, 1)
            _sleep(backoff if fault.wait is None else fault.wait, ledger)
        self._given_up += 1
        if self._given_up >= _GIVEN_UP_IN_A_ROW:
            ledger.stop(f"{self._given_up} pages in a row got no reply: {fault}")
        raise EngineError(f"{fault}, {count + 1} times")

    @contextmanager
    def _calibrating(self, ledger: Ledger) -> Iterator[None]:
        """Models count an image very differently, so under a cost limit the first request goes alone."""
        with self._first:
            if ledger.limit is not None and self._undercount is None:
                yield
                return
        yield

    def _send(self, request: Request, reply: Reply, watch: Watch, journal: Journal, ledger: Ledger) -> Reply:
        counted = request.tokens_in * _INPUT_MARGIN * (self._undercount or 1)
        most = self.prices.of(counted, request.max_tokens) if self.prices else 0
        ledger.hold(most)
        sent_at, silence = time.monotonic(), list[float]()

        def timed(text: str) -> bool:
            silence[:] = silence or [time.monotonic() - sent_at]
            return watch(text)

        incoming, billed = Incoming(request.max_tokens, timed), False
        try:
            with suppress(CutOff):
                self._backend.send(request, incoming)
            billed = True
            if not incoming.text and not incoming.reason:
                raise Transient("the reply ended before it began")
            if silence and silence[0] > _QUEUED * self._timeout:
                self._pace.overloaded(sent_at)
            else:
                self._pace.kept_up()
        except Transient as fault:
            billed = billed or bool(incoming.text) or (isinstance(fault, Unreachable) and fault.overload)
            if not (incoming.reason and incoming.text):  # else only the count of tokens was lost
                incoming.end("error", str(fault))
                self._give_way(fault, sent_at)
                raise
        except BaseException as error:
            incoming.end("error", str(error))
            raise
        finally:
            if billed := billed or bool(incoming.text):
                self._fill(reply, request, incoming)
            try:
                if billed:
                    journal.add(reply)
            finally:
                ledger.settle(most, reply if billed else None)
        return reply

    def _give_way(self, fault: Transient, sent_at: float) -> None:
        if (fault.wait or 0) > _LONGEST_WAIT:
            raise StopError(f"{fault}, and asks for a wait of {fault.wait:.0f} seconds")
        if fault.overload:
            self._pace.overloaded(sent_at, fault.wait or 0)

    def _fill(self, reply: Reply, request: Request, incoming: Incoming) -> None:
        # JSON can carry half of a surrogate pair, which no file can hold.
        reply.text = incoming.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        reply.finish, reply.reason = incoming.finish, incoming.reason
        reply.estimated = incoming.usage is None
        reply.tokens_in, reply.tokens_out = incoming.usage or (request.tokens_in, tokens_in(reply.text))
        reply.cost = self.prices.of(reply.tokens_in, reply.tokens_out) if self.prices else None
        self._undercount = max(self._undercount or 1, reply.tokens_in / max(1, request.tokens_in))


def _sleep(seconds: float, ledger: Ledger) -> None:
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        ledger.go_on()
        time.sleep(min(left, POLL))
