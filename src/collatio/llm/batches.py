"""Requests that are sent in batches by one run, and whose replies are collected by a later one."""

import hashlib
import threading
import time
import uuid
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from pydantic_core import to_json

from collatio.errors import Deferred, EngineError, StopError
from collatio.llm.batch_files import Arrival, Batch, BatchFiles
from collatio.llm.batch_services import Ended, Result, Service
from collatio.llm.cost import Ledger, Prices
from collatio.llm.faults import Missing, Transient, complaint, message_of, without_key
from collatio.llm.journal import Journal
from collatio.llm.request import MAX_REPLY, CutOff, Incoming, Request
from collatio.page import Reply

_IN_DOUBT = 600  # seconds within which a batch that we may have started would show in the service's list
_FAULTS = (Transient, StopError, EngineError)
_COST, _QUEUE = "raise --max-cost, or the budget, to send them", "the account's batch queue is full"


class _Queued(NamedTuple):
    key: str
    most: float  # US dollars


class Batches:
    """One run's dealings with one model's batches, from any number of threads. `prices` are the batch's."""

    def __init__(self, service: Service, private: Path, prices: Prices | None) -> None:
        address = service.server.address
        self._service, self._prices = service, prices
        self._files = BatchFiles(private / "batches" / _digest(f"{address.kind}:{address.model}")[:12])
        self._batches: dict[str, Batch] = {}
        self._awaited: set[str] = set()
        self._wanted: set[str] = set()  # those of them that this run has asked for
        self._queue: list[_Queued] = []
        self._spool: IO[bytes] | None = None  # the queue's lines, which a crash takes with it
        self._room: int | None = None
        self._sent = 0
        self._held_back = Counter[str]()  # by cause
        self._notes: list[str] = []
        self._stopped: str | None = None
        self._ledger: Ledger | None = None
        self._turn = threading.Lock()

    def collect(self) -> None:
        """Fetch the results of the batches that have ended. The others' requests stay awaited."""
        if not self._files.names():
            return
        with self._files.locked():
            self._look()
            for batch in [batch for batch in self._batches.values() if batch.keys]:
                try:
                    self._follow(batch)
                except Missing:
                    self._notes.append(
                        f"The batch {batch.id or batch.name} is not known to this key. Use the key that sent "
                        f"it, or delete {self._files.path(batch.name)} to send its requests again."
                    )
                except _FAULTS as error:
                    self._notes.append(f"A batch could not be collected this time: {error}.")
        self._awaited = {key for batch in self._batches.values() for key in batch.keys}
        self._room = min((batch.room for batch in self._batches.values() if batch.room), default=None)

    def reply(self, blank: Reply, journal: Journal, ledger: Ledger) -> Reply | None:
        """None if the request has yet to be sent. Raises Deferred if it is awaited."""
        key = _digest(journal.name + blank.key)
        with self._turn:
            # The limit is on all the runs that it takes, or each look for the replies would spend it anew.
            if ledger is not self._ledger:
                self._ledger = ledger
                ledger.charge(sum(batch.cost for batch in self._batches.values()))
            if key in self._awaited:
                self._wanted.add(key)
                raise Deferred("the reply is awaited from a batch")
        if not (arrival := self._files.arrival(key)):
            return None
        if not arrival.reply:
            # It is kept while other batches are out, since they may hold what was asked in its place.
            raise complaint(arrival.status, arrival.body, {}, "")
        reply = arrival.reply.model_copy(update={"key": blank.key, "asked": blank.asked})
        journal.add(reply)
        self._files.drop(key)
        ledger.count(reply)
        return reply

    def defer(self, request: Request, blank: Reply, journal: Journal, ledger: Ledger) -> Deferred:
        """Queue the request, if there is money and room for it."""
        key, most = _digest(journal.name + blank.key), self._prices.most(request) if self._prices else 0
        line = to_json(self._service.line(key, request)) + b"\n"
        with self._turn, self._files.writing():
            if self._spool and (
                len(self._queue) >= self._service.most_requests
                or self._spool.tell() + len(line) > self._service.most_bytes
            ):
                self._submit()
            if self._stopped:
                self._held_back[self._stopped] += 1
            elif self._room and len(self._awaited) >= self._room:
                self._held_back[_QUEUE] += 1
            elif not ledger.commit(most):
                if not (self._awaited or self._files.has_replies()):  # else later pages have theirs to fetch
                    raise StopError(
                        f"the next request might cost up to ${most:.2g}, and take the batches past "
                        f"--max-cost {ledger.limit:g}. Raise it to go on"
                    )
                self._held_back[_COST] += 1
            elif key not in self._awaited:
                self._spool = self._spool or TemporaryFile(dir=self._files.folder)  # noqa: SIM115
                self._spool.write(line)
                self._queue.append(_Queued(key, most))
                self._awaited.add(key)
                self._wanted.add(key)
        return Deferred("the request goes in a batch")

    def close(self) -> str | None:
        """Send what is queued, and say how things stand. Raises StopError if waiting will not help."""
        with self._turn:
            self._submit()
        said = list(dict.fromkeys(self._notes))
        said += [f"{_count(count)} not sent: {cause}." for cause, count in self._held_back.items()]
        if awaited := self._awaited if self._held_back else self._awaited & self._wanted:
            sent = f" ({self._sent:,} sent just now)" * bool(self._sent)
            said.append(
                f"{_count(len(awaited))} awaited from a batch{sent}, which may take 24 hours. "
                "Run the same command again to collect the replies."
            )
        elif self._held_back:
            raise StopError(" ".join(said))
        elif self._batches and not (self._awaited or (self._ledger and self._ledger.stopped)):
            with self._files.locked():
                if self._files.names() == set(self._batches):  # else another run has sent more
                    self._files.clear()
        return " ".join(said) or None

    def _look(self) -> set[str]:
        """Take note of batches that other runs have sent, and give their keys."""
        new = [self._files.batch(name) for name in self._files.names() - set(self._batches)]
        self._batches |= {batch.name: batch for batch in new}
        return {key for batch in new for key in batch.keys}

    def _submit(self) -> None:
        spool, queue, self._spool, self._queue = self._spool, self._queue, None, []
        if not spool:
            return
        with spool, self._files.locked():
            taken = self._look()
            self._awaited |= taken
            taken |= {each.key for each in queue if self._files.arrival(each.key)}
            ours = [each for each in queue if each.key not in taken]
            spool.seek(0)
            with self._files.transfer.open("wb") as file:
                file.writelines(
                    line for each, line in zip(queue, spool, strict=True) if each.key not in taken
                )
            try:
                if ours:
                    self._start(ours)
            except _FAULTS as error:
                self._stopped = f"the batch was not accepted, as {error}"
                self._held_back[self._stopped] += len(ours)
                self._awaited -= {each.key for each in ours}

    def _start(self, queue: list[_Queued]) -> None:
        with self._service.server.faults():
            file = self._service.upload(self._files.transfer)
        batch = Batch(
            name=f"collatio-{uuid.uuid4().hex}",
            file=file,
            keys=[each.key for each in queue],
            cost=sum(each.most for each in queue),
            ahead=len(self._awaited) - len(queue),
        )
        self._files.save(batch)  # first, so that after a crash we know to look for it
        try:
            with self._service.server.faults():
                batch.id = self._service.start(file, batch.name)
        except _FAULTS as error:
            if not isinstance(error, Transient) or error.status == 429:
                self._forget(batch)
                raise
            self._notes.append(
                f"It is not known whether a batch has started ({error}); the next run will look."
            )
        self._files.save(batch)
        self._batches[batch.name] = batch
        self._sent += len(queue)

    def _follow(self, batch: Batch) -> None:
        with self._service.server.faults():
            if not batch.id:
                batch.id = self._service.find(batch.name)
                self._files.save(batch)
            ended = self._service.ended(batch.id) if batch.id else None
        if ended:
            self._receive(batch, ended)
        elif not batch.id and time.time() - batch.at > _IN_DOUBT:
            self._forget(batch)
        elif not batch.id:
            self._notes.append("A batch seems not to have started. Ten minutes on, a run will send it again.")

    def _receive(self, batch: Batch, ended: Ended) -> None:
        left, cost, cause = set(batch.keys), 0.0, ended.cause
        for file in ended.files:
            with suppress(Missing), self._service.server.faults():  # results are kept for some weeks only
                self._service.download(file, self._files.transfer)
                for result in self._service.results(self._files.transfer):
                    if result.key not in left:
                        continue
                    try:
                        arrival = self._arrival(result, batch.cost / len(batch.keys))
                    except (Transient, StopError) as error:
                        cause = str(error)
                        continue
                    self._files.keep(result.key, arrival)
                    left.remove(result.key)
                    cost += (arrival.reply and arrival.reply.cost) or 0
        if left:
            self._notes.append(f"An earlier batch left {len(left):,} unanswered ({self._safe(cause)}).")
        if ended.crowded:
            batch.room = batch.ahead or max(1, len(batch.keys) // 2)
        batch.keys, batch.cost = [], cost
        self._files.save(batch)
        self._delete(batch.file, *ended.files)

    def _arrival(self, result: Result, usual: float) -> Arrival:
        """Raises Transient or StopError where the fault is not the request's, which can then go again."""
        if result.status != 200:
            fault = complaint(result.status, result.body, {}, self._service.server.address.key())
            if not isinstance(fault, EngineError):
                raise fault
            return Arrival(status=result.status, body=self._safe(message_of(result.body)))
        incoming, reply = Incoming(MAX_REPLY, lambda _: False), Reply()
        with suppress(CutOff), self._service.server.faults():
            self._service.take(result.body, incoming)
        if not (incoming.text or incoming.reason):
            raise Transient("the reply was empty")
        incoming.fill(reply, 0)
        if self._prices:
            reply.cost = usual if reply.estimated else self._prices.of(reply.tokens_in, reply.tokens_out)
        return Arrival(reply=reply)

    def _forget(self, batch: Batch) -> None:
        """For one that never started."""
        self._files.path(batch.name).unlink()
        self._batches.pop(batch.name, None)
        self._delete(batch.file)

    def _delete(self, *files: str) -> None:
        """The pages should not lie with the service longer than they must."""
        for file in files:
            with suppress(*_FAULTS), self._service.server.faults():
                self._service.delete(file)

    def _safe(self, said: object) -> str:
        return without_key(str(said), self._service.server.address.key())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _count(requests: int) -> str:
    return "1 request is" if requests == 1 else f"{requests:,} requests are"
