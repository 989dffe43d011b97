"""Sessions that last as long as the process."""

import threading
import time
from collections import defaultdict
from dataclasses import dataclass

from cachetools import TTLCache

from handloop.sessions.store import Saved, SessionKey, Stored

MAX_BYTES = 256 * 2**20  # in equal parts for the tenants
_ENTRY_BYTES = 1024
_LEAST_BYTES = 2**21  # for a tenant, so that a few records always fit


@dataclass
class _Entry:
    fence: int = 0
    owner: str = ""
    record: bytes | None = None
    reset: bool = False
    open: bool = False


class _Entries(TTLCache[str, _Entry]):
    """One tenant's, by name. When it is full, the sessions that were used longest ago go."""

    evicted = False

    @staticmethod
    def getsizeof(value: _Entry) -> int:
        return _ENTRY_BYTES + len(value.record or b"")

    def popitem(self) -> tuple[str, _Entry]:
        self.evicted = True
        return super().popitem()


class MemoryStore:
    def __init__(self, ttl_s: float, tenants: int = 1) -> None:
        size = max(MAX_BYTES // tenants, _LEAST_BYTES)
        self._tenants: dict[str, _Entries] = defaultdict(lambda: _Entries(size, ttl_s))
        self._lock = threading.Lock()

    def claim(self, key: SessionKey, owner: str, age_s: float = 0) -> tuple[int, Stored] | None:
        with self._lock:
            entry, entries = self._entry(key), self._tenants[key.tenant]
            behind = entry.open or (entry.record is None and entries.evicted)
            if entry.owner != owner:
                opened = time.monotonic_ns() - round(age_s * 1e9)
                if age_s and opened <= entry.fence:
                    return None
                entry.fence, entry.owner, entry.open = max(opened, entry.fence + 1), owner, True
            entries[key.name] = entry
            return entry.fence, Stored(entry.record, entry.reset, behind)

    def save(
        self,
        key: SessionKey,
        fence: int,
        record: bytes,
        forgotten: bool = False,
        last: bool = False,
    ) -> Saved:
        with self._lock:
            entry = self._entry(key)
            if entry.fence > fence:
                return Saved.FENCED
            if entry.reset and not forgotten:
                return Saved.RESET
            self._tenants[key.tenant][key.name] = _Entry(fence, entry.owner, record, open=not last)
            return Saved.DONE

    def unchanged(self, key: SessionKey, fence: int) -> bool:
        with self._lock:
            entry = self._entry(key)
            return entry.fence == fence and not entry.reset

    def load(self, key: SessionKey) -> Stored:
        with self._lock:
            entry = self._entry(key)
            return Stored(entry.record, entry.reset)

    def names(self, tenant: str) -> list[str]:
        with self._lock:
            entries = self._tenants[tenant]
            return [name for name in list(entries) if entries.get(name, _Entry()).record]

    def reset(self, key: SessionKey) -> bool:
        with self._lock:
            entry = self._entry(key)
            entry.reset = entry.record is not None
            return entry.reset

    def delete(self, key: SessionKey) -> bool:
        with self._lock:
            entries = self._tenants[key.tenant]
            if entry := entries.get(key.name):
                entries[key.name] = _Entry(max(time.monotonic_ns(), entry.fence + 1))
            return bool(entry and entry.record)

    def _entry(self, key: SessionKey) -> _Entry:
        return self._tenants[key.tenant].get(key.name) or _Entry()
