"""Following a session that somebody else feeds."""

import contextlib
import threading
import weakref
from typing import Any, Self

import grpc

from handloop_client.connection import Connection
from handloop_client.errors import UnavailableError, server_error
from handloop_client.mailbox import Mailbox
from handloop_client.servers import LONGEST_PAUSE_S, Servers
from handloop_protos.limits import WATCH_BACKLOG
from handloop_protos.results import camera_lost, result_from_message
from handloop_protos.v1 import types_pb2
from handloop_protos.v1.tracking_pb2 import WatchRequest
from handloop_protos.v1.tracking_pb2_grpc import TrackingServiceStub
from handloop_types import FrameResult, HandloopError
from handloop_types.results import NO_CAMERA


class Watch:
    """Made by `Client.watch`. Iterating gives each result as it comes, until it is closed.

    The newest 16 wait for a slow caller. When results stop, one more comes with no hands and with
    "camera" in `degraded`. It outlasts an outage of any length.
    """

    def __init__(self, servers: Servers, name: str) -> None:
        self._reader = _Reader(servers, name)
        weakref.finalize(self, self._reader.stop)

    @property
    def connected(self) -> bool:
        """False while it is looking for a server."""
        return self._reader.connected

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> FrameResult:
        if (waiting := self._reader.results.get()) is None or self._reader.stopped.is_set():
            raise StopIteration
        return result_from_message(waiting[0])

    def close(self) -> None:
        """Any thread may call it."""
        self._reader.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Reader:
    """Reads all the time, or gRPC's buffers would keep megabytes of old results for the caller.

    It is apart from `Watch` so that its thread does not keep an abandoned one open.
    """

    def __init__(self, servers: Servers, name: str) -> None:
        self._servers, self._request = servers, WatchRequest(session_id=name, confirm=True)
        self.results: Mailbox[types_pb2.FrameResult] = Mailbox(WATCH_BACKLOG, drops=True)
        self.stopped = threading.Event()
        self._call, self._address = servers.reach(self._open)
        self.connected = True
        threading.Thread(target=self._run, name="handloop-watch", daemon=True).start()

    def stop(self) -> None:
        self.stopped.set()
        self.results.finish()
        self._call.cancel()

    def _run(self) -> None:
        try:
            while not self.stopped.is_set():
                self._read()
                error = server_error(self._address, self._call.code(), self._call.details())
                if not isinstance(error, UnavailableError):
                    raise error
                self._reopen()
        except HandloopError as error:
            if not self.stopped.is_set():
                self.results.fail(error)
        finally:
            self.connected = False
            self.results.finish()
            self._call.cancel()

    def _read(self) -> None:
        self.connected, last = True, None
        with contextlib.suppress(grpc.RpcError):
            for response in self._call:
                if response.HasField("result"):
                    self.results.put(last := response.result)
        self.connected = False
        if last is not None and NO_CAMERA not in last.degraded:
            self.results.put(camera_lost(last))

    def _reopen(self) -> None:
        while True:
            try:
                self._call, self._address = self._servers.reach(self._open, self.stopped, True)
                return
            except UnavailableError:
                self.stopped.wait(LONGEST_PAUSE_S)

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
