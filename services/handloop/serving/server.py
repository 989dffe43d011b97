"""One process that serves tracking, health and reflection."""

from __future__ import annotations

import dataclasses
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from handloop.serving.registry import SessionRegistry
from handloop.serving.settings import ServerSettings
from handloop.serving.tracking import TrackingService
from handloop.tracking.tracker import Tracker
from handloop_client.address import Address
from handloop_protos.limits import MAX_MESSAGE_BYTES
from handloop_protos.v1 import tracking_pb2, tracking_pb2_grpc
from handloop_types import BadInputError

TRACKING_SERVICE = tracking_pb2.DESCRIPTOR.services_by_name["TrackingService"].full_name

_SPARE_THREADS = 16  # a stream holds a thread, and health checks and takeovers need one too
_STOP_GRACE_S = 0.5  # camera streams never end, so a longer wait would gain nothing
_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.so_reuseport", 0),  # or a second server would silently share the port
    # Pings free the session of a camera that vanished without closing its connection.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
]


class Server:
    """Listens from the moment it is made, and is healthy once `warm_up` has returned.

    Attributes:
        address: Where it listens, with the port filled in.
    """

    def __init__(self, settings: ServerSettings) -> None:
        # Made first, so that a bad profile or model folder fails before the port is taken.
        self._first_tracker = Tracker(settings.profile, models=settings.models)
        self.sessions = SessionRegistry(settings)
        self._warm = threading.Event()
        self._health = health.HealthServicer()
        self._set_health(health_pb2.HealthCheckResponse.NOT_SERVING)

        threads = settings.max_sessions + _SPARE_THREADS
        self._server = grpc.server(
            ThreadPoolExecutor(threads, "handloop-serve"),
            options=_OPTIONS,
            maximum_concurrent_rpcs=threads,  # refuse a call rather than queue it behind streams
        )
        tracking = TrackingService(self.sessions, settings.profile, self._warm)
        tracking_pb2_grpc.add_TrackingServiceServicer_to_server(tracking, self._server)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = [TRACKING_SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self._server)
        self.address = self._bind(Address.parse(settings.listen))
        self._server.start()

    def warm_up(self) -> None:
        """Compile or load every kernel. Frames that arrive sooner wait."""
        self._first_tracker.warm_up()
        self._warm.set()
        self._set_health(health_pb2.HealthCheckResponse.SERVING)

    def stop(self) -> None:
        self._health.enter_graceful_shutdown()
        stopped = self._server.stop(_STOP_GRACE_S)
        self._warm.set()  # a stream that still waits would keep the process alive
        stopped.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _bind(self, address: Address) -> Address:
        try:
            return dataclasses.replace(address, port=self._server.add_insecure_port(str(address)))
        except RuntimeError as error:
            raise BadInputError(
                f"cannot listen on {address}: the port is in use or not allowed, "
                "or the host is not this machine"
            ) from error

    def _set_health(self, status: int) -> None:
        for service in (health.OVERALL_HEALTH, TRACKING_SERVICE):
            self._health.set(service, status)
