"""The connection to a server."""

from __future__ import annotations

from typing import Self
from weakref import WeakSet

import grpc

from handloop_client.address import Address
from handloop_client.errors import ServerError
from handloop_client.session import Session
from handloop_client.stream import TrackStream
from handloop_protos.limits import check_session_id
from handloop_protos.v1.tracking_pb2 import OpenSession, TrackRequest
from handloop_types import BadInputError

_CHANNEL_OPTIONS = [
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),  # uncapped, it grows to two minutes
]


class Client:
    """A connection to `handloop serve`, which any number of sessions and threads may share.

    Args:
        address: HOST:PORT.
        connect_timeout_s: How long opening a session waits for the server to be there.
        timeout_s: How long a frame waits for its result. The default outlasts a new server's
            one-off compilation.
    """

    def __init__(
        self, address: str, *, connect_timeout_s: float = 10.0, timeout_s: float = 120.0
    ) -> None:
        if not (connect_timeout_s > 0 and timeout_s > 0):
            raise BadInputError("a timeout must be more than 0 seconds")
        self._address = Address.parse(address)
        self._connect_timeout_s = connect_timeout_s
        self._timeout_s = timeout_s
        self._streams: WeakSet[TrackStream] = WeakSet()
        self._closed = False
        # Through a proxy, loopback would mean the proxy's own machine.
        proxy = ("grpc.enable_http_proxy", int(not self._address.is_loopback))
        self._channel = grpc.insecure_channel(address, [*_CHANNEL_OPTIONS, proxy])

    def session(
        self,
        name: str | None = None,
        *,
        mirror: bool = False,
        seed: int = 0,
        jpeg_quality: int | None = None,
    ) -> Session:
        """Start a session, or go on with the one of that name.

        Args:
            name: Takes the session over from any stream that holds it. None gives a private
                session, which ends when it is closed.
            mirror: As for `handloop.Tracker`.
            seed: As for `handloop.Tracker`.
            jpeg_quality: From 1 to 100, to send frames as JPEG. By default they go without loss,
                and the results equal the library's.
        """
        if self._closed:
            raise ServerError("the client is closed")
        if name is not None:
            check_session_id(name)
        if not (isinstance(seed, int) and 0 <= seed < 2**64):
            raise BadInputError(f"seed must be a whole number from 0 to 2**64 - 1, not {seed!r}")
        if not (
            jpeg_quality is None or (isinstance(jpeg_quality, int) and 0 < jpeg_quality <= 100)
        ):
            raise BadInputError(f"jpeg_quality must be from 1 to 100, not {jpeg_quality!r}")
        request = TrackRequest(open=OpenSession(session_id=name, mirror=mirror, seed=seed))
        stream = TrackStream(self._channel, self._address)
        self._streams.add(stream)
        response = stream.ask(request, self._connect_timeout_s)
        return Session(stream, response.opened, jpeg_quality, self._timeout_s)

    def close(self) -> None:
        """Close the connection, and every session still open on it."""
        self._closed = True
        for stream in list(self._streams):
            stream.close()
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
