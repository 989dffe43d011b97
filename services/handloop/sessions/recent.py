"""The sessions that a worker stored last, for one that is opened again during an outage."""

import threading

from cachetools import TTLCache

from handloop.sessions.store import SessionKey, Store, Stored

KEPT_S = 600.0


class RecentSessions:
    """A copy is of use only while it is the latest, so call `verify` about once a second."""

    def __init__(self, limit: int) -> None:
        self._copies: TTLCache[SessionKey, tuple[int, bytes]] = TTLCache(limit, KEPT_S)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        with self._lock:
            return len(self._copies)

    def keep(self, key: SessionKey, fence: int, record: bytes) -> None:
        with self._lock:
            self._copies[key] = fence, record

    def take(self, key: SessionKey) -> Stored | None:
        with self._lock:
            copy = self._copies.pop(key, None)
        return None if copy is None else Stored(copy[1], reset=False)

    def verify(self, store: Store) -> None:
        """Drop those that have been opened elsewhere, reset or deleted."""
        with self._lock:
            copies = {key: self._copies.get(key) for key in list(self._copies)}
        for key, copy in copies.items():
            if copy and not store.unchanged(key, copy[0]):
                with self._lock:
                    if self._copies.get(key) is copy:
                        self._copies.pop(key, None)
