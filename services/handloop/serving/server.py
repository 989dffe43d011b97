"""One process that runs some or all of the services, with health, reflection and metrics."""

import dataclasses
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Self

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from handloop.display.cache import warm_up as warm_up_display
from handloop.imaging.cores import usable_cores
from handloop.serving.auth import Tokens
from handloop.serving.detection import DetectionService
from handloop.serving.display import DisplayService
from handloop.serving.flow import FlowService
from handloop.serving.gate import Gate
from handloop.serving.metrics import Metrics, MetricsServer
from handloop.serving.registry import SessionRegistry
from handloop.serving.settings import SERVICES, ServerSettings
from handloop.serving.streams import KINDS, SPARE, Streams
from handloop.serving.trackers import Trackers
from handloop.serving.tracking import TrackingService
from handloop.serving.watching import Watchers
from handloop.serving.workers import Workers
from handloop.sessions.memory_store import MemoryStore
from handloop.sessions.store import Store, StoreError, StoreRefusedError
from handloop.tracking.compiling import compile_ahead
from handloop.tracking.warm_up import warm_up_flow
from handloop_client.address import Address
from handloop_client.connection import KEEPALIVE
from handloop_client.credentials import read_certificates, read_key
from handloop_protos.limits import MAX_MESSAGE_BYTES
from handloop_protos.v1.detection_pb2_grpc import add_DetectionServiceServicer_to_server
from handloop_protos.v1.display_pb2_grpc import add_DisplayServiceServicer_to_server
from handloop_protos.v1.flow_pb2_grpc import add_FlowServiceServicer_to_server
from handloop_protos.v1.tracking_pb2_grpc import add_TrackingServiceServicer_to_server
from handloop_types import BadInputError

# redis-py takes 10 MB, which a server without Redis need not hold.
lazy from handloop.sessions.redis_client import connect
lazy from handloop.sessions.redis_store import RedisStore

_SPARE_THREADS = 32  # a stream holds a thread, and health checks and single calls need one too
_STOP_GRACE_S = 1.5
_OPTIONS = [
    *KEEPALIVE,
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.so_reuseport", 0),  # or a second server would silently share the port
    ("grpc.http2.min_ping_interval_without_data_ms", 1_000),
    # Clients look a name up again when a connection ages, and so find new replicas. Its streams
    # go on.
    ("grpc.max_connection_age_ms", 60_000),
]

_log = logging.getLogger(__name__)


def service_name(service: str) -> str:
    return f"handloop_protos.v1.{service.title()}Service"


class Server:
    """Listens from the moment it is made, and is healthy once `warm_up` has returned.

    Attributes:
        address: Where it listens, with the port filled in. So is `metrics_address`.
    """

    def __init__(self, settings: ServerSettings) -> None:
        self.metrics, self._tokens = Metrics(), Tokens(settings.tokens)
        self._settings, self._names = settings, list[str]()
        self._streams = Streams(settings.max_sessions, settings.idle_s, self._tokens, self.metrics)
        threads = KINDS * (settings.max_sessions + SPARE) + _SPARE_THREADS
        self._pool = ThreadPoolExecutor(threads, "handloop-serve")
        self._gate = Gate(self._tokens, threads, self.metrics)
        self._server = grpc.server(
            self._pool,
            interceptors=[self._gate],
            options=_OPTIONS,
            maximum_concurrent_rpcs=threads,  # refuse a call rather than queue it behind streams
        )
        self._health = health.HealthServicer()
        self._closing = ExitStack()
        with self._closing:
            # Made first, so that a bad profile or model folder fails before the port is taken.
            self._trackers = self._make_trackers()
            self.metrics_address = self._serve_metrics(settings.metrics)
            self._closing.callback(self._stop_grpc)
            self._closing.callback(self._streams.stop)
            self._add_services()
            self._set_health(health_pb2.HealthCheckResponse.NOT_SERVING)
            self.address = self._bind(Address.parse(settings.listen))
            self._server.start()
            self._closing = self._closing.pop_all()

    def warm_up(self) -> None:
        """Compile or load every kernel. A frame that comes sooner waits for those that it needs."""
        if self._trackers:
            self._trackers.warm_up()
        if self._settings.only == "detection":
            self._detection.warm_up()
        if self._settings.runs("flow"):
            warm_up_flow()
        if self._settings.runs("display"):
            warm_up_display()
        self._streams.warm.set()
        self._set_health(health_pb2.HealthCheckResponse.SERVING)

    @property
    def untouched(self) -> bool:
        """Whether it is still warming up, and has tracked no frame."""
        return not (self._streams.warm.is_set() or self._streams.tracked)

    def stop(self) -> None:
        """Say so, store every session, and then tell the streams to go elsewhere."""
        self._health.enter_graceful_shutdown()
        self._streams.refuse_more()
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _stop_grpc(self) -> None:
        """Leave no daemon thread running, here or in any other part of the server.

        Python ends a daemon thread wherever it is when the process exits, and inside a C++
        destructor that aborts the process. gRPC's polling thread is one: it reports the stop, and
        only then drops the last call's callbacks, and with them a tracker's OpenVINO requests.
        """
        self._server.stop(_STOP_GRACE_S).wait()
        self._pool.shutdown()
        if self._gate.poller:
            self._gate.poller.join()

    def _make_trackers(self) -> Trackers | Workers | None:
        """Detection alone has them too, since they load and warm up all that it runs."""
        settings, errors = self._settings, self.metrics.upstream_errors
        if not (settings.runs("tracking") or settings.runs("detection")):
            return None

        def on_error(service: str) -> None:
            errors.labels(service).inc()

        compile_ahead(settings.profile)
        count = settings.workers or usable_cores()
        trackers = (
            Trackers(settings, on_error) if count == 1 else Workers(settings, count, on_error)
        )
        self._closing.callback(trackers.close)
        if isinstance(trackers, Workers):
            self.metrics.processes.workers = trackers.pids
        return trackers

    def _add_services(self) -> None:
        settings, server = self._settings, self._server
        if settings.runs("tracking"):
            add_TrackingServiceServicer_to_server(self._tracking(), server)
        if settings.runs("detection"):
            self._detection = DetectionService(settings, self._streams, self.metrics)
            add_DetectionServiceServicer_to_server(self._detection, server)
        if settings.runs("flow"):
            add_FlowServiceServicer_to_server(FlowService(self._streams), server)
        if settings.runs("display"):
            add_DisplayServiceServicer_to_server(DisplayService(self._streams), server)
        self._names = [service_name(one) for one in SERVICES if settings.runs(one)]
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        names = [*self._names, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, server)

    def _tracking(self) -> TrackingService:
        settings, metrics, ttl_s = self._settings, self.metrics, self._settings.session_ttl_s
        client = connect(settings.redis) if settings.redis else None
        tenants = self._tokens.tenant_count
        store = _checked(RedisStore(client, ttl_s)) if client else MemoryStore(ttl_s, tenants)
        trackers = self._trackers
        assert trackers is not None
        self._closing.callback(trackers.close)  # also before gRPC stops, to end waiting frames
        watchers = Watchers(client, metrics)
        self._closing.callback(watchers.stop)
        registry = SessionRegistry(store, settings.max_sessions, tenants, metrics)
        self._closing.callback(registry.stop)
        return TrackingService(
            settings, trackers, registry, watchers, self._streams, self._tokens, metrics
        )

    def _serve_metrics(self, address: str | None) -> Address | None:
        if address is None:
            return None
        server = MetricsServer(self.metrics, Address.parse(address), self._tokens)
        self._closing.callback(server.stop)
        return server.address

    def _bind(self, address: Address) -> Address:
        settings = self._settings
        try:
            if settings.tls_key and settings.tls_cert:
                pair = read_key(settings.tls_key), read_certificates(settings.tls_cert)
                authority = settings.tls_client_ca
                clients = read_certificates(authority) if authority else None
                credentials = grpc.ssl_server_credentials([pair], clients, clients is not None)
                port = self._server.add_secure_port(str(address), credentials)
            else:
                port = self._server.add_insecure_port(str(address))
        except RuntimeError as error:
            raise BadInputError(
                f"cannot listen on {address}: the port is in use or not allowed, the host is not "
                "this machine, or --tls-key is not the key of --tls-cert"
            ) from error
        return dataclasses.replace(address, port=port)

    def _set_health(self, status: int) -> None:
        for service in (health.OVERALL_HEALTH, *self._names):
            self._health.set(service, status)


def _checked(store: RedisStore) -> Store:
    """An outage passes, and sessions wait in memory. A refusal would last, with nothing stored."""
    try:
        store.check()
    except StoreRefusedError as error:
        raise BadInputError(f"--redis cannot be used. {error}") from None
    except (TypeError, ValueError, LookupError) as error:  # redis-py uses some only on connecting
        raise BadInputError(f"--redis has an option that cannot be used: {error}") from None
    except StoreError as error:
        _log.warning("%s; sessions are kept in memory until it does", error)
    return store
