"""The sessions that this worker holds, and the thread that writes them to the store."""

from __future__ import annotations

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import grpc

from handloop.serving.metrics import Metrics
from handloop.serving.refusal import Refusal, full
from handloop.sessions.session import Session
from handloop.sessions.store import SessionKey, Store, StoreError
from handloop_types import HandloopError

SAVE_EVERY_S = 1.0
_TICK_S = 0.1
_QUIET_S = 0.5  # after the store fails, nothing asks it for this long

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
    def __init__(self, store: Store, limit: int, metrics: Metrics) -> None:
        self.store, self._limit, self._metrics = store, limit, metrics
        self._leases: dict[SessionKey, Lease] = {}
        self._lock = threading.Lock()
        self._failed_s: float | None = None
        self._stopping = threading.Event()
        self._writer = threading.Thread(target=self._write, name="handloop-store", daemon=True)
        self._writer.start()
        metrics.capacity.set(limit)
        metrics.sessions.set_function(lambda: len(self._with(closed=False)))
        metrics.unsaved.set_function(lambda: len(self._with(closed=True)))
        metrics.hands.set_function(lambda: sum(lease.hands for lease in self._with(closed=False)))

    def check_room(self, key: SessionKey) -> None:
        if sum(lease.session.key != key for lease in self._with(closed=False)) >= self._limit:
            raise full(self._limit, "sessions")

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
                    self._attempt(lambda: session.claim(self.store))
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

    def local_names(self, tenant: str) -> set[str]:
        keys = [lease.session.key for lease in self._leases.copy().values() if not lease.private]
        return {key.name for key in keys if key.tenant == tenant}

    def stop(self) -> None:
        """Write every session, before any stream is told to go elsewhere."""
        self._stopping.set()
        self._writer.join()
        self._failed_s = None
        for lease in self._leases.copy().values():
            lease.closed = True
            if not self._sync(lease):
                self._lose(lease)

    def _with(self, closed: bool) -> list[Lease]:
        return [lease for lease in self._leases.copy().values() if lease.closed == closed]

    def _write(self) -> None:
        while not self._stopping.wait(_TICK_S):
            for lease in self._leases.copy().values():
                if lease.due_s <= time.monotonic() and not lease.syncing.locked():
                    self._sync_or_drop(lease)
            for lease in self._with(closed=True)[: -self._limit]:  # a long outage must not fill us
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
            owned = lease.session.sync(self.store)
            if not owned:
                lease.end(_taken_over())
            if last or not owned:
                self.discard(lease)

        with lease.syncing:
            return lease.settled or lease.private or self._attempt(write)

    def _attempt(self, call: Callable[[], None]) -> bool:
        failed_s = self._failed_s
        if failed_s is not None and time.monotonic() - failed_s < _QUIET_S:
            return False
        with contextlib.suppress(StoreError):
            call()
            if failed_s is not None:
                self._failed_s = None
                _log.info("The session store is back")
            return True
        if failed_s is None:
            _log.warning("The session store does not answer; sessions go on in memory")
        self._failed_s = time.monotonic()
        self._metrics.store_errors.labels("unavailable").inc()
        return False

    def _lose(self, lease: Lease) -> None:
        _log.error("A session's latest state was never stored", extra=lease.session.log_fields)
        self._metrics.store_errors.labels("lost").inc()
        self.discard(lease)


def _taken_over() -> Refusal:
    message = "a newer stream took the session over, or it was deleted"
    return Refusal(grpc.StatusCode.ABORTED, message)
