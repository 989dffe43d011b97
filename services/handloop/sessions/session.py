"""One opening of a session: its tracker, and keeping the store up to date with it.

A hand ID is never given twice. When nothing can vouch for the highest one so far, IDs go on from
the clock, in milliseconds since 1970, which no session's count can have overtaken.
"""

import logging
import threading
import time
import uuid
from collections.abc import Callable
from typing import Protocol

from handloop.detection.forest.trees import Forest
from handloop.sessions.encoding import CorruptRecordError, decode, encode
from handloop.sessions.store import Saved, SessionKey, Store, Stored
from handloop.tracking.memory import Memory, Progress
from handloop_protos.v1.types_pb2 import LeafPriors

_ON_THE_CLOCK = 10**12  # a count beyond it came from there

_log = logging.getLogger(__name__)


class Remembering(Protocol):
    """What a session needs of a `Tracker`."""

    def memory(self) -> Memory: ...

    def recall(self, memory: Memory) -> None: ...

    def advance(self, progress: Progress) -> None: ...

    def forget(self) -> None: ...


class Session:
    """Frames take `busy` alone, and `sync` holds it only to copy, so no frame waits for a store.

    Attributes:
        resumed: Whether it has taken on what an earlier opening learned.
        fence: None until the store has accepted its claim.
    """

    def __init__(
        self,
        key: SessionKey,
        tracker: Remembering,
        forest: Forest,
        seen: Progress,
        on_corrupt: Callable[[], object],
    ) -> None:
        """`seen` is how far the client knows the session to have got."""
        self.key, self.tracker, self.busy = key, tracker, threading.Lock()
        self.resumed = False
        self._forest, self._on_corrupt = forest, on_corrupt
        self._owner, self._opened_s = uuid.uuid4().hex, time.monotonic()
        self.fence: int | None = None
        self._forgotten = False
        self._set_aside: list[LeafPriors] = []
        self._seen = seen
        self._advance(seen)

    def record(self) -> bytes:
        with self.busy:
            memory = self.tracker.memory()
        return encode(memory, self._forest, self._set_aside)

    def progress(self) -> Progress:
        with self.busy:
            return self.tracker.memory().progress

    def claim(self, store: Store) -> None:
        """Become the owner, and go on from what is stored."""
        self._adopt(store.claim(self.key, self._owner))

    def open_unclaimed(self, stored: Stored | None) -> None:
        """Go on without owning the session, from what could be read of it, if anything."""
        if stored is not None:
            self._take_on(stored)
        elif not (self.resumed or self._seen.frames):
            self._advance(Progress(event=_clock(), frames=_clock()))
        self._skip_ids()

    def sync(self, store: Store, last: bool = False) -> bytes | None:
        """Write the session, and return what was written. None if it is another opening's now."""
        if self.fence is None:  # it opened during an outage, and must not overwrite what is there
            self._adopt(store.claim(self.key, self._owner, time.monotonic() - self._opened_s))
        if self.fence is None:
            return None
        record = self.record()
        saved = store.save(self.key, self.fence, record, self._forgotten, last)
        if saved is Saved.RESET:
            self.forget()
            return self.sync(store, last)
        self._forgotten = False
        return record if saved is Saved.DONE else None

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
            self._skip_ids()
            return
        with self.busy:
            self.tracker.recall(memory)
        self.resumed = True

    @property
    def log_fields(self) -> dict[str, str]:
        return {"tenant": self.key.tenant, "session": self.key.name}

    def _adopt(self, claimed: tuple[int, Stored] | None) -> None:
        if claimed is None:
            return
        fence, stored = claimed
        self._take_on(stored)
        progress = self.progress()
        # A client that has seen the last frame on record knows what its worker failed to write.
        vouched = 0 < progress.frames == self._seen.frames
        # Once on the clock, a count could grow into IDs that an opening in an outage took from it.
        on_the_clock = progress.hand_id > _ON_THE_CLOCK
        if (stored.behind and not vouched) or stored.unreplicated or on_the_clock:
            self._skip_ids()
        self.fence = fence

    def _take_on(self, stored: Stored) -> None:
        if stored.record is not None:
            self.recall(stored.record)
        if stored.reset or self._forgotten:
            self.forget()

    def _skip_ids(self) -> None:
        self._advance(Progress(hand_id=_clock()))

    def _advance(self, progress: Progress) -> None:
        with self.busy:
            self.tracker.advance(progress)


def _clock() -> int:
    return time.time_ns() // 10**6
