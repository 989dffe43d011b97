"""Sessions that last as long as the process."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass

from cachetools import TTLCache

from handloop.sessions.store import Saved, SessionKey, Stored

MAX_BYTES = 256 * 2**20  # beyond it, the sessions that were used longest ago go
_ENTRY_BYTES = 1024


@dataclass
class _Entry:
    fence: int = 0
    owner: str = ""
    record: bytes | None = None
    reset: bool = False


class MemoryStore:
    def __init__(self, ttl_s: float) -> None:
        self._entries: TTLCache[SessionKey, _Entry] = TTLCache(
            MAX_BYTES, ttl_s, getsizeof=lambda entry: _ENTRY_BYTES + len(entry.record or b"")
        )
        self._lock = threading.Lock()

    def claim(self, key: SessionKey, owner: str, age_s: float = 0) -> tuple[int, Stored] | None:
        with self._lock:
            entry = self._entries.get(key) or _Entry()
            if entry.owner != owner:
                opened = time.monotonic_ns() - round(age_s * 1e9)
                if age_s and opened <= entry.fence:
                    return None
                entry.fence, entry.owner = max(opened, entry.fence + 1), owner
            self._entries[key] = entry
            return entry.fence, Stored(entry.record, entry.reset)

    def save(self, key: SessionKey, fence: int, record: bytes, forgotten: bool = False) -> Saved:
        with self._lock:
            entry = self._entries.get(key) or _Entry()
            if entry.fence > fence:
                return Saved.FENCED
            if entry.reset and not forgotten:
                return Saved.RESET
            self._entries[key] = _Entry(fence, entry.owner, record)
            return Saved.DONE

    def load(self, key: SessionKey) -> Stored:
        with self._lock:
            entry = self._entries.get(key) or _Entry()
            return Stored(entry.record, entry.reset)

    def names(self, tenant: str) -> list[str]:
        with self._lock:
            keys = [key for key in list(self._entries) if key.tenant == tenant]
            return [key.name for key in keys if self._entries.get(key, _Entry()).record]

    def reset(self, key: SessionKey) -> bool:
        with self._lock:
            entry = self._entries.get(key) or _Entry()
            entry.reset = entry.record is not None
            return entry.reset

    def delete(self, key: SessionKey) -> bool:
        with self._lock:
            if entry := self._entries.get(key):
                self._entries[key] = _Entry(max(time.monotonic_ns(), entry.fence + 1))
            return bool(entry and entry.record)
