"""Following a session that somebody else feeds."""

from __future__ import annotations

import contextlib
import threading
from typing import Any, Self

import grpc

from handloop_client.connection import Connection
from handloop_client.errors import ServerError, UnavailableError, server_error
from handloop_client.servers import Servers
from handloop_protos.results import result_from_message
from handloop_protos.v1.tracking_pb2 import WatchRequest
from handloop_protos.v1.tracking_pb2_grpc import TrackingServiceStub
from handloop_types import FrameResult


class Watch:
    """Made by `Client.watch`. Iterating gives each result as it comes, until it is closed."""

    def __init__(self, servers: Servers, name: str) -> None:
        self._servers, self._request = servers, WatchRequest(session_id=name)
        self._stop = threading.Event()
        self._call, self._address = servers.reach(self._open)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> FrameResult:
        while not self._stop.is_set():
            with contextlib.suppress(grpc.RpcError, StopIteration):
                return result_from_message(next(self._call).result)
            try:
                error = server_error(self._address, self._call.code(), self._call.details())
                if not isinstance(error, UnavailableError):
                    raise error
                self._call, self._address = self._servers.reach(self._open, self._stop, True)
            except ServerError:
                if not self._stop.is_set():
                    raise
        self._call.cancel()
        raise StopIteration

    def close(self) -> None:
        """Any thread may call it."""
        self._stop.set()
        self._call.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, connection: Connection, within_s: float) -> tuple[Any, object]:
        stub = TrackingServiceStub(connection.channel)
        call = stub.Watch(self._request, metadata=connection.metadata)
        timer = threading.Timer(within_s, call.cancel)
        timer.start()
        accepted = "watching" in dict(call.initial_metadata() or ())
        timer.cancel()
        if not accepted:
            raise server_error(connection.address, call.code(), call.details())
        return call, connection.address
