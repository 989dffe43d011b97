"""One `Track` call, used a request at a time and never waited on for ever."""

from __future__ import annotations

import contextlib
import threading
from queue import Empty, SimpleQueue

import grpc

from handloop_client.address import Address
from handloop_client.errors import ServerError
from handloop_protos.v1.tracking_pb2 import TrackRequest, TrackResponse
from handloop_protos.v1.tracking_pb2_grpc import TrackingServiceStub

_CLOSE_WAIT_S = 2.0


class TrackStream:
    def __init__(self, channel: grpc.Channel, address: Address) -> None:
        self._address = address
        self._requests: SimpleQueue[TrackRequest | None] = SimpleQueue()
        self._responses: SimpleQueue[TrackResponse | None] = SimpleQueue()
        self._turn = threading.Lock()
        self._ended: str | None = None
        self._call = TrackingServiceStub(channel).Track(
            iter(self._requests.get, None), wait_for_ready=True
        )
        # gRPC has a deadline for a whole call but none for one response, hence a reading thread.
        self._reader = threading.Thread(target=self._read, name="handloop-stream", daemon=True)
        self._reader.start()

    def ask(self, request: TrackRequest, timeout_s: float) -> TrackResponse:
        with self._turn:
            if self._ended is None and (response := self._exchange(request, timeout_s)) is not None:
                return response
            raise ServerError(self._ended)

    def close(self) -> None:
        """Waits for the server to let go, so that the session's place is free on return."""
        self._end("the session is closed")
        self._reader.join(_CLOSE_WAIT_S)
        self._call.cancel()

    def _exchange(self, request: TrackRequest, timeout_s: float) -> TrackResponse | None:
        response = None
        try:
            self._requests.put(request)
            response = self._responses.get(timeout=timeout_s)
        except Empty:
            self._end(
                f"no answer from {self._address} in {timeout_s:g} s; "
                "check that `handloop serve` is running there"
            )
        finally:
            if response is None:  # a late answer would be taken for the next request's
                self._end("the session was interrupted; open it again")
                self._call.cancel()
        return response

    def _read(self) -> None:
        with contextlib.suppress(grpc.RpcError):  # the call's status is read below
            for response in self._call:
                self._responses.put(response)
        self._end(self._why_it_ended())
        self._responses.put(None)

    def _why_it_ended(self) -> str:
        match self._call.code():
            case grpc.StatusCode.CANCELLED:
                return f"{self._address} ended the stream: a newer one took the session over"
            case grpc.StatusCode.UNAVAILABLE:
                return f"lost the connection to {self._address}; open the session again"
            case grpc.StatusCode.UNIMPLEMENTED:
                return f"{self._address} is not a handloop tracking server"
            case code:
                return f"{self._address} answered {code.name}: {self._call.details()}"

    def _end(self, reason: str) -> None:
        self._ended = self._ended or reason
        self._requests.put(None)
