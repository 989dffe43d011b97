"""A server's open streams: limited in number, never waited on for ever, and ended together."""

import contextlib
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import grpc

from handloop.serving.auth import Tokens
from handloop.serving.metrics import Metrics
from handloop.serving.refusal import Refusal, stopping
from handloop.serving.shares import Shares
from handloop_client.mailbox import Mailbox

KINDS = 5  # of stream: Track, Watch, Survey, Flow and Render
SPARE = 8  # streams of each kind beyond the limit, for those that are about to replace another
OPEN_WITHIN_S = 10.0
_CANCEL_AFTER_S = 1.0


@dataclass(frozen=True)
class Arrival[Item]:
    item: Item
    arrived_s: float
    """On `time.perf_counter`."""
    dropped: int
    """Just before it."""


class Stream[Item]:
    """What one call's handler waits on."""

    def __init__(self, context: grpc.ServicerContext, size: int, drops: bool) -> None:
        self.mailbox: Mailbox[tuple[Item, float]] = Mailbox(size, drops)
        self._context = context

    def put(self, item: Item) -> bool:
        return self.mailbox.put((item, time.perf_counter()))

    def next(self, within_s: float | None) -> Arrival[Item] | None:
        try:
            got = self.mailbox.get(within_s)
        except TimeoutError:
            message = f"the stream sent nothing for {within_s:g} s"
            raise Refusal(grpc.StatusCode.DEADLINE_EXCEEDED, message) from None
        return None if got is None else Arrival(*got[0], got[1])

    def read(self, requests: Iterator[Item], live: Callable[[Item], bool] | None = None) -> None:
        """Fill it from a thread of its own. The first request may say that later ones can drop."""

        def pump() -> None:
            with contextlib.suppress(grpc.RpcError):
                drops = False
                for index, request in enumerate(requests):
                    if not self.put(request):
                        break
                    # The second could be put only after the first was taken, so that is safe.
                    self.mailbox.drops = drops
                    drops = bool(live and live(request)) if index == 0 else drops
            self.mailbox.finish()

        threading.Thread(target=pump, name="handloop-read", daemon=False).start()

    def end(self, refusal: Refusal) -> None:
        self.mailbox.fail(refusal)
        # A handler that is stuck writing to a client that does not read never sees that.
        cancel = threading.Timer(_CANCEL_AFTER_S, self._context.cancel)
        cancel.daemon = False
        cancel.start()
        when_done(self._context, cancel.cancel)


class Streams:
    """All of one server's.

    Attributes:
        warm: Set once the kernels are ready.
        tracked: Whether any frame has been taken for tracking, which does not wait for that.
    """

    def __init__(self, limit: int, idle_s: float, tokens: Tokens, metrics: Metrics) -> None:
        self.idle_s, self.warm, self.tracked = idle_s, threading.Event(), False
        self._limit, self._tokens, self._metrics = limit, tokens, metrics
        self._open: dict[str, dict[Stream[Any], str]] = defaultdict(dict)  # to their tenants
        self._lock = threading.Lock()
        self._stopping = False

    def open(
        self, method: str, context: grpc.ServicerContext, size: int = 1, drops: bool = False
    ) -> Stream[Any]:
        stream: Stream[Any] = Stream(context, size, drops)
        tenant = self._tokens.caller(context)
        shares = Shares(self._limit + SPARE, self._tokens.tenant_count, f"{method} streams")
        with self._lock:
            if self._stopping:
                raise stopping()
            shares.check_room(tenant, Counter(self._open[method].values()))
            self._open[method][stream] = tenant
        self._metrics.streams.labels(method).inc()

        def closed() -> None:
            stream.mailbox.fail(Refusal(grpc.StatusCode.CANCELLED, "the client has gone"))
            with self._lock:
                del self._open[method][stream]
            self._metrics.streams.labels(method).dec()

        when_done(context, closed)
        return stream

    def answer[Item, Response](
        self,
        method: str,
        service: str,
        requests: Iterator[Item],
        context: grpc.ServicerContext,
        respond: Callable[[Item], Response],
    ) -> Iterator[Response]:
        """The handler of a stream in which each request has one response."""
        stream, latency = self.open(method, context), self._metrics.latency.labels(service)
        stream.read(requests)
        self.warm.wait()
        while arrival := stream.next(self.idle_s):
            response = respond(arrival.item)
            latency.observe(time.perf_counter() - arrival.arrived_s)
            yield response

    def refuse_more(self) -> None:
        self._stopping = True

    def stop(self) -> None:
        with self._lock:
            streams = set().union(*self._open.values())
        for stream in streams:
            stream.end(stopping())
        self.warm.set()  # a handler that still waited would keep the process alive


def when_done(context: grpc.ServicerContext, callback: Callable[[], None]) -> None:
    """A cancelled call's generator is dropped, not resumed, so it cannot be left to clean up.

    The callback runs on gRPC's one polling thread, and must not wait for anything.
    """
    if not context.add_callback(callback):
        callback()
