"""Getting a session's results to its watchers: directly, and through Redis to other workers."""

import contextlib
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from queue import Full, Queue

from cachetools import TTLCache
from google.protobuf.message import DecodeError

from handloop.serving.metrics import Metrics
from handloop.serving.streams import Arrival, Stream
from handloop.sessions.store import SessionKey, StoreError
from handloop_protos.results import camera_lost
from handloop_protos.v1.types_pb2 import FrameResult
lazy from handloop.sessions.redis_client import RedisClient
lazy from handloop.sessions.redis_store import channel

STALE_S, LONGEST_STALE_S = 2.0, 60.0  # of silence, before a camera counts as lost
STALE_STEPS = 3  # within those bounds, this many of its last step between frames
_OUTBOX = 256
_PROBE_S = 0.25  # between publications that nobody elsewhere is listening to
_RETRY_S, _SILENCE_S = 0.5, 5.0
_LOCATE_S = 1.0  # between looks at which node of a cluster has a watcher's channel


def watched(stream: Stream[FrameResult]) -> Iterator[FrameResult]:
    """A watcher's results, and once after each run of them word that they have stopped.

    Silence is the one sign that a dead camera, client, worker and Redis all give.
    """
    last: Arrival[FrameResult] | None = None
    while arrival := stream.next(None):
        # A slow camera may take its time.
        step_s = arrival.arrived_s - last.arrived_s if last else 0.0
        last, patience_s = arrival, max(STALE_S, min(STALE_STEPS * step_s, LONGEST_STALE_S))
        yield arrival.item
        if not stream.mailbox.wait(patience_s):
            yield camera_lost(arrival.item)


class Watchers:
    def __init__(self, client: RedisClient | None, metrics: Metrics) -> None:
        self._client, self._errors = client, metrics.store_errors.labels("publish")
        self._streams: dict[SessionKey, set[Stream[FrameResult]]] = defaultdict(set)
        self._lock = threading.Lock()
        self._origin = uuid.uuid4().bytes  # in front of each message, to know our own
        self._outbox: Queue[tuple[SessionKey, FrameResult] | None] = Queue(_OUTBOX)
        self._publisher = threading.Thread(target=self._publish, args=(client,), daemon=True)
        if client is not None:
            self._publisher.start()

    def add(self, key: SessionKey, stream: Stream[FrameResult]) -> None:
        with self._lock:
            self._streams[key].add(stream)
        if self._client is not None:
            arguments = self._client, key, stream
            threading.Thread(target=self._relay, args=arguments, daemon=False).start()

    def remove(self, key: SessionKey, stream: Stream[FrameResult]) -> None:
        with self._lock:
            self._streams[key].discard(stream)
            if not self._streams[key]:
                del self._streams[key]

    def tell(self, key: SessionKey, result: FrameResult) -> None:
        """It never waits."""
        with self._lock:
            for stream in self._streams.get(key, ()):
                stream.put(result)
        if self._client is not None:
            with contextlib.suppress(Full):
                self._outbox.put_nowait((key, result))

    def stop(self) -> None:
        if self._client is not None:
            self._outbox.put(None)
            self._publisher.join()

    def _publish(self, client: RedisClient) -> None:
        unheard: TTLCache[SessionKey, bool] = TTLCache(2**16, _PROBE_S)
        quiet_until_s = 0.0
        for key, result in iter(self._outbox.get, None):
            if key in unheard or time.monotonic() < quiet_until_s:
                continue
            try:
                message = self._origin + result.SerializeToString()
                with client.errors():
                    if not client.publish(channel(client, key), message):
                        unheard[key] = True
            except StoreError:
                self._errors.inc()
                quiet_until_s = time.monotonic() + _RETRY_S

    def _relay(self, client: RedisClient, key: SessionKey, stream: Stream[FrameResult]) -> None:
        while stream.mailbox.open:
            try:
                with client.errors():
                    self._listen(client, channel(client, key), stream)
            except StoreError, DecodeError:
                time.sleep(_RETRY_S)

    def _listen(self, client: RedisClient, name: str, stream: Stream[FrameResult]) -> None:
        """Returns when the channel moves, or after a silence, which may be a dead connection."""
        primary, size = client.primary(name), len(self._origin)
        with primary.pubsub() as subscription:
            client.subscribe(subscription, name)
            heard_s = located_s = time.monotonic()
            while stream.mailbox.open and time.monotonic() - heard_s < _SILENCE_S:
                message = subscription.get_message(timeout=_RETRY_S)
                if message and message["type"] in ("message", "smessage"):
                    heard_s = time.monotonic()
                    if message["data"][:size] != self._origin:
                        stream.put(FrameResult.FromString(message["data"][size:]))
                if time.monotonic() - located_s > _LOCATE_S:
                    if client.primary(name) is not primary:
                        return
                    located_s = time.monotonic()
