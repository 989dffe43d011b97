"""One opening of a session: its tracker, and keeping the store up to date with it."""

from __future__ import annotations

import logging
import threading
import time
import uuid
from collections.abc import Callable

from handloop.detection.forest.trees import Forest
from handloop.sessions.encoding import CorruptRecordError, decode, encode
from handloop.sessions.store import Saved, SessionKey, Store, Stored
from handloop.tracking.tracker import Tracker
from handloop_protos.v1.types_pb2 import LeafPriors

_log = logging.getLogger(__name__)


class Session:
    """Frames take `busy` alone, and `sync` holds it only to copy, so no frame waits for a store.

    Attributes:
        resumed: Whether it has taken on what an earlier opening learned.
    """

    def __init__(
        self, key: SessionKey, tracker: Tracker, forest: Forest, on_corrupt: Callable[[], object]
    ) -> None:
        self.key, self.tracker, self.busy = key, tracker, threading.Lock()
        self.resumed = False
        self._forest, self._on_corrupt = forest, on_corrupt
        self._owner, self._opened_s = uuid.uuid4().hex, time.monotonic()
        self._fence: int | None = None
        self._forgotten = False
        self._set_aside: list[LeafPriors] = []

    def record(self) -> bytes:
        with self.busy:
            memory = self.tracker.memory()
        return encode(memory, self._forest, self._set_aside)

    def claim(self, store: Store) -> None:
        """Become the owner, and go on from what is stored."""
        self._adopt(store.claim(self.key, self._owner))

    def sync(self, store: Store) -> bool:
        """Write the session. False if it is no longer this opening's to write."""
        if self._fence is None:  # it opened during an outage, and must not overwrite what is there
            self._adopt(store.claim(self.key, self._owner, time.monotonic() - self._opened_s))
        if self._fence is None:
            return False
        saved = store.save(self.key, self._fence, self.record(), self._forgotten)
        if saved is Saved.RESET:
            self.forget()
            return self.sync(store)
        self._forgotten = False
        return saved is Saved.DONE

    def forget(self) -> None:
        with self.busy:
            self.tracker.forget()
        self._set_aside, self._forgotten = [], True

    def recall(self, record: bytes) -> None:
        try:
            memory, self._set_aside = decode(record, self._forest)
        except CorruptRecordError:
            _log.warning("A stored session is damaged; it starts afresh", extra=self.log_fields)
            self._on_corrupt()
            return
        with self.busy:
            self.tracker.recall(memory)
        self.resumed = True

    @property
    def log_fields(self) -> dict[str, str]:
        return {"tenant": self.key.tenant, "session": self.key.name}

    def _adopt(self, claimed: tuple[int, Stored] | None) -> None:
        if claimed is not None:
            fence, stored = claimed
            if stored.record is not None:
                self.recall(stored.record)
            if stored.reset or self._forgotten:
                self.forget()
            self._fence = fence
