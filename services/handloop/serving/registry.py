"""The sessions that this worker holds, and the thread that writes them to the store."""

import logging
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import grpc

from handloop.serving.metrics import Metrics
from handloop.serving.refusal import Refusal, WorkerLostError
from handloop.serving.shares import Shares
from handloop.serving.store_calls import StoreCalls
from handloop.sessions.recent import RecentSessions
from handloop.sessions.session import Session
from handloop.sessions.store import SessionKey, Store, Stored, StoreError
from handloop_types import HandloopError

SAVE_EVERY_S = 1.0
_TICK_S = 0.1
_LAST_CHANCE_S = 3.0  # for which a server that is stopping waits for its store

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Lease:
    """One stream's hold on a session. It outlives the stream until the session is stored."""

    session: Session
    private: bool
    end: Callable[[Refusal], None]
    """Ends the stream."""
    hands: int = 0
    closed: bool = False
    settled: bool = False
    """Whether there is nothing more to write."""
    due_s: float = 0.0
    syncing: threading.Lock = field(default_factory=threading.Lock)


class SessionRegistry:
    def __init__(self, store: Store, limit: int, tenants: int, metrics: Metrics) -> None:
        self.store, self._limit, self._metrics = store, limit, metrics
        self._leases: dict[SessionKey, Lease] = {}
        self._lock = threading.Lock()
        self._shares = Shares(limit, tenants, "sessions")
        self._calls, self._recent = StoreCalls(metrics), RecentSessions(limit)
        self._stopping = threading.Event()
        self._writer = threading.Thread(target=self._write, name="handloop-store", daemon=True)
        self._writer.start()
        metrics.capacity.set(limit)
        metrics.sessions.set_function(lambda: len(self._with(closed=False)))
        metrics.unsaved.set_function(lambda: len(self._with(closed=True)))
        metrics.hands.set_function(lambda: sum(lease.hands for lease in self._with(closed=False)))

    def check_room(self, key: SessionKey) -> None:
        keys = [lease.session.key for lease in self._with(closed=False)]
        self._shares.check_room(key.tenant, Counter(one.tenant for one in keys if one != key))

    def acquire(self, lease: Lease) -> None:
        """Take a session from whoever holds it, here or elsewhere, with what it has learned."""
        session = lease.session
        with lease.syncing:
            with self._lock:
                self.check_room(session.key)
                older, self._leases[session.key] = self._leases.get(session.key), lease
            try:
                if older is not None:
                    older.end(_taken_over())
                    older.closed = True
                    if not self._sync(older):
                        session.recall(older.session.record())
                if not lease.private:
                    self._claim(session)
            except HandloopError:
                self.discard(lease)
                raise

    def release(self, lease: Lease, wait: bool = False) -> None:
        """Close it, and write it now or in the background."""
        lease.closed, lease.due_s = True, 0.0
        if lease.private:
            self.discard(lease)
        elif wait:
            self._sync(lease)

    def discard(self, lease: Lease) -> None:
        """Close it, and write no more of it."""
        lease.closed = lease.settled = True
        with self._lock:
            if self._leases.get(lease.session.key) is lease:
                del self._leases[lease.session.key]

    def local(self, key: SessionKey) -> Lease | None:
        return self._leases.get(key)

    def forget_copy(self, key: SessionKey) -> None:
        """For a session that has just been reset or deleted."""
        self._recent.take(key)

    def local_names(self, tenant: str) -> set[str]:
        keys = [lease.session.key for lease in self._leases.copy().values() if not lease.private]
        return {key.name for key in keys if key.tenant == tenant}

    def stop(self) -> None:
        """Write every session, before any stream is told to go elsewhere.

        Raises:
            StoreError: Some could not be written.
        """
        self._stopping.set()
        self._writer.join()
        until_s = time.monotonic() + _LAST_CHANCE_S
        while (unsaved := self._close_all()) and time.monotonic() < until_s:
            time.sleep(_TICK_S)
        for lease in unsaved:
            self._lose(lease)
        if unsaved:
            fault = self._calls.last_fault
            raise StoreError(f"{len(unsaved)} of the sessions could not be stored. {fault}")

    def _close_all(self) -> list[Lease]:
        """Those that are not yet stored."""
        unsaved = []
        for lease in self._leases.copy().values():
            lease.closed = True
            if not self._sync(lease):
                unsaved.append(lease)
        return unsaved

    def _claim(self, session: Session) -> None:
        stored: Stored | None = self._recent.take(session.key)

        def read() -> None:
            nonlocal stored
            stored = self.store.load(session.key)

        if not self._calls.attempt(lambda: session.claim(self.store)):
            self._calls.attempt(read)  # a store that refuses to write may still be read
            session.open_unclaimed(stored)

    def _with(self, closed: bool) -> list[Lease]:
        return [lease for lease in self._leases.copy().values() if lease.closed == closed]

    def _write(self) -> None:
        verified_s = 0.0
        while not self._stopping.wait(_TICK_S):
            for lease in self._leases.copy().values():
                if lease.due_s <= time.monotonic() and not lease.syncing.locked():
                    self._sync_or_drop(lease)
            self._limit_unsaved()
            if self._recent and time.monotonic() - verified_s > SAVE_EVERY_S:
                self._calls.attempt(lambda: self._recent.verify(self.store))
                verified_s = time.monotonic()

    def _limit_unsaved(self) -> None:
        """A long outage must not fill the memory. A tenant's sessions push out only its own."""
        waiting: dict[str, list[Lease]] = defaultdict(list)
        for lease in self._with(closed=True):
            waiting[lease.session.key.tenant].append(lease)
        for leases in waiting.values():
            for lease in leases[: -self._limit]:
                self._lose(lease)

    def _sync_or_drop(self, lease: Lease) -> None:
        try:
            self._sync(lease)
        except Exception as error:  # one session must not stop the others being written
            _log.exception("A session cannot be stored", extra=lease.session.log_fields)
            lease.end(Refusal(grpc.StatusCode.FAILED_PRECONDITION, str(error)))
            self.discard(lease)

    def _sync(self, lease: Lease) -> bool:
        """False if the store is out of reach."""

        def write() -> None:
            last, lease.due_s = lease.closed, time.monotonic() + SAVE_EVERY_S
            session = lease.session
            record = session.sync(self.store, last)
            if record is None:
                lease.end(_taken_over())
            elif last and session.fence is not None:
                self._recent.keep(session.key, session.fence, record)
            if last or record is None:
                self.discard(lease)

        with lease.syncing:
            try:
                return lease.settled or lease.private or self._calls.attempt(write)
            except WorkerLostError:  # as if a server had died: the session goes on from the store
                lease.end(WorkerLostError())
                self.discard(lease)
                return True

    def _lose(self, lease: Lease) -> None:
        _log.error("A session's latest state was never stored", extra=lease.session.log_fields)
        self._metrics.store_errors.labels("lost").inc()
        self.discard(lease)


def _taken_over() -> Refusal:
    message = "a newer stream took the session over, or it was deleted"
    return Refusal(grpc.StatusCode.ABORTED, message)
