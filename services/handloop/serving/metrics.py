"""What a server tells Prometheus. No label takes its value from a client."""

import os
import socket
import threading
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler

import prometheus_client as prometheus
from prometheus_client.exposition import ThreadingWSGIServer
from prometheus_client.registry import Collector

from handloop.serving.auth import Tokens
from handloop_client.address import Address
from handloop_types import BadInputError

_BUCKETS_S = (0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.035, 0.05, 0.1, 0.25, 1)


class Metrics:
    def __init__(self) -> None:
        self.registry = prometheus.CollectorRegistry()
        self.processes = _Processes()
        self.registry.register(self.processes)
        own: dict[str, Any] = {"namespace": "handloop", "registry": self.registry}
        self.stages = prometheus.Histogram(
            "stage_seconds", "Time in each stage of a frame", ["stage"], buckets=_BUCKETS_S, **own
        )
        self.latency = prometheus.Histogram(
            "frame_seconds", "From arrival to answer", ["service"], buckets=_BUCKETS_S, **own
        )
        self.frames = prometheus.Counter("frames", "Frames sent to tracking", ["outcome"], **own)
        self.sessions = prometheus.Gauge("sessions", "Sessions with a stream", **own)
        self.capacity = prometheus.Gauge("sessions_limit", "The most there may be", **own)
        self.unsaved = prometheus.Gauge("sessions_unsaved", "Closed, and not yet stored", **own)
        self.hands = prometheus.Gauge("hands", "Hands in the sessions' latest frames", **own)
        self.streams = prometheus.Gauge("streams", "Open streams", ["method"], **own)
        self.refusals = prometheus.Counter("refusals", "Calls ended with an error", ["code"], **own)
        self.store_errors = prometheus.Counter("store_errors", "Redis's failures", ["kind"], **own)
        self.upstream_errors = prometheus.Counter(
            "upstream_errors", "Failed calls to detection or flow", ["service"], **own
        )
        # From zero, so that a rate sees the first of each.
        for counter, values in (
            (self.frames, ("tracked", "degraded", "dropped", "refused")),
            (self.store_errors, ("unavailable", "corrupt", "lost", "publish")),
            (self.upstream_errors, ("detection", "flow")),
            (self.refusals, ("RESOURCE_EXHAUSTED", "UNAUTHENTICATED", "INTERNAL")),
        ):
            for value in values:
                counter.labels(value)


class _Processes(Collector):
    """The usual `process_*` metrics, with CPU time and memory summed over the workers too."""

    def __init__(self) -> None:
        self.workers: Callable[[], list[int]] = list
        self._own = prometheus.ProcessCollector(registry=None)

    def collect(self) -> Iterable[prometheus.Metric]:
        ended = os.times()  # so that a worker's death does not take its time back
        more = {"process_cpu_seconds": ended.children_user + ended.children_system}
        more |= {"process_resident_memory_bytes": 0, "process_virtual_memory_bytes": 0}
        for pid in self.workers():
            for family in prometheus.ProcessCollector(
                pid=partial(str, pid), registry=None
            ).collect():
                if family.name in more:
                    more[family.name] += family.samples[0].value
        for family in self._own.collect():
            own = family.samples[0]
            family.samples[0] = own._replace(value=own.value + more.get(family.name, 0))
            yield family


class MetricsServer:
    """Serves them over HTTP, to token holders if there are tokens."""

    def __init__(self, metrics: Metrics, address: Address, tokens: Tokens) -> None:
        page = prometheus.make_wsgi_app(metrics.registry)

        def guarded(request: dict[str, Any], respond: Any) -> Iterable[bytes]:
            if tokens.tenant(request.get("HTTP_AUTHORIZATION", "")) is None:
                respond("401 Unauthorized", [("WWW-Authenticate", "Bearer")])
                return []
            return page(request, respond)

        try:
            self._http = _Http(address)
        except OSError as error:
            raise BadInputError(f"cannot serve metrics on {address}: {error.strerror}") from error
        self._http.set_app(guarded)
        self.address = Address(address.host, self._http.server_port)
        self._thread = threading.Thread(target=self._http.serve_forever, args=(0.1,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._http.shutdown()
        self._thread.join()
        self._http.server_close()


class _Http(ThreadingWSGIServer):
    def __init__(self, address: Address) -> None:
        host = address.host.strip("[]")
        found = socket.getaddrinfo(host, address.port, type=socket.SOCK_STREAM)
        self.address_family = min(family for family, *_ in found)  # IPv4, for a name with both
        super().__init__((host, address.port), _Quiet)


class _Quiet(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *_: Any) -> None:
        """A line for every scrape would bury the log."""
