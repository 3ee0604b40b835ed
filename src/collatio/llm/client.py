"""Getting one reply out of a backend: in turn, within the cost limit, and again if the fault may pass."""

import random
import time
from contextlib import suppress
from pathlib import Path

from collatio.errors import EngineError, StopError, UsageError
from collatio.llm.batch_services import service_of
from collatio.llm.batches import Batches
from collatio.llm.cost import Ledger, Prices
from collatio.llm.faults import Transient, Unreachable
from collatio.llm.journal import Journal
from collatio.llm.pacing import POLL, Pace
from collatio.llm.request import Backend, CutOff, Incoming, Request, Watch
from collatio.page import Reply

TRIES = 4
_TRIES_WHEN_BUSY = 10
_FIRST_WAIT, _LONGEST_BACKOFF, _LONGEST_WAIT = 0.5, 30, 900  # seconds
_QUEUED = 0.2  # a first word later than this share of the timeout has waited in the server's queue
_GIVEN_UP_IN_A_ROW = 10


class Client:
    def __init__(
        self, backend: Backend, prices: Prices | None, timeout: float, jobs: int | None, batch: bool = False
    ) -> None:
        self._service, self._batch = service_of(backend), batch
        if batch and not self._service:
            raise UsageError("--batch needs an engine with a batch API: openai:MODEL or gemini:MODEL")
        self._batch_prices = prices.in_batch() if prices else None
        self.prices = self._batch_prices if batch else prices
        self._batches: Batches | None = None
        self.most_at_once = min(jobs or backend.slots[1], 1 if backend.slots[1] == 1 else 1024)
        self._backend, self._timeout = backend, timeout
        self._pace = Pace(jobs or backend.slots[0], self.most_at_once)
        self._given_up = 0

    def begin(self, private: Path) -> None:
        """Even a run that sends no batches collects those of earlier runs, so as not to pay twice."""
        if self._service and (self._batch or (private / "batches").is_dir()):
            self._batches = Batches(self._service, private, self._batch_prices)
            self._batches.collect()

    def end(self) -> str | None:
        """Sends the last batch, and says what is awaited. Raises StopError if waiting will not help."""
        batches, self._batches = self._batches, None
        return batches.close() if batches else None

    def ask(self, request: Request, asked: str, watch: Watch, journal: Journal, ledger: Ledger) -> Reply:
        """`asked` names the attempt. Raises EngineError if this page must fail, and StopError if all must.

        Raises Deferred if the reply will come from a batch.
        """
        key = request.key(asked)
        if reply := journal.find(key):
            return reply
        blank = Reply(key=key, asked=asked)
        if self._batches and (reply := self._batches.reply(blank, journal, ledger)):
            return reply
        if not self._batch:
            return self._insist(request, blank, watch, journal, ledger)
        with ledger.stopping():
            if not self._batches:
                raise StopError("batches serve only `transcribe` and `translate`")
            raise self._batches.defer(request, blank, journal, ledger)

    def _insist(
        self, request: Request, blank: Reply, watch: Watch, journal: Journal, ledger: Ledger
    ) -> Reply:
        failures = 0
        for count in range(_TRIES_WHEN_BUSY):
            try:
                # The run is stopped before the slot is free, or the next request would still go.
                with self._pace.slot(ledger.go_on), ledger.stopping():
                    reply = self._send(request, blank.model_copy(), watch, journal, ledger)
                self._given_up = 0
                return reply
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

    def _send(self, request: Request, reply: Reply, watch: Watch, journal: Journal, ledger: Ledger) -> Reply:
        most = self.prices.most(request) if self.prices else 0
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
                incoming.fill(reply, request.tokens_in)
                reply.cost = self.prices.of(reply.tokens_in, reply.tokens_out) if self.prices else None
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


def _sleep(seconds: float, ledger: Ledger) -> None:
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        ledger.go_on()
        time.sleep(min(left, POLL))
