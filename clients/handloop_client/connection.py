"""The channel to one address, and a two-way call on it."""

import json
import threading
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

import grpc

from handloop_client.address import Address
from handloop_client.credentials import File, read_certificates, read_key
from handloop_client.errors import server_error
from handloop_protos.limits import MAX_MESSAGE_BYTES, TOKEN
from handloop_types import BadInputError, HandloopError

# Pings find a peer that vanished without closing its connection.
KEEPALIVE = [
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
]
_OPTIONS = [
    *KEEPALIVE,
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),  # uncapped, it grows to two minutes
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),  # or a new client would inherit another's backoff
    # A name may stand for many replicas. New calls take them in turn.
    ("grpc.service_config", json.dumps({"loadBalancingConfig": [{"round_robin": {}}]})),
]


@dataclass(frozen=True)
class Tls:
    """PEM files. With no `ca` the usual authorities are trusted. Mutual TLS needs the other two."""

    ca: File | None = None
    cert: File | None = None
    key: File | None = None

    def credentials(self) -> grpc.ChannelCredentials:
        if bool(self.cert) != bool(self.key):
            raise BadInputError("mutual TLS needs both a certificate and its key")
        return grpc.ssl_channel_credentials(
            read_certificates(self.ca) if self.ca else None,
            read_key(self.key) if self.key else None,
            read_certificates(self.cert) if self.cert else None,
        )


class Connection:
    def __init__(self, address: str, token: str | None = None, tls: Tls | None = None) -> None:
        self.address = Address.parse(address)
        if token is not None and not TOKEN.fullmatch(token):
            raise BadInputError("a token is at least 16 printable ASCII characters, with no space")
        self.metadata = (("authorization", f"Bearer {token}"),) if token else ()
        # Through a proxy, loopback would mean the proxy's own machine.
        options = [*_OPTIONS, ("grpc.enable_http_proxy", int(not self.address.is_loopback))]
        target = f"dns:///{self.address}"  # so that a host named like a scheme is still a host
        if tls is None:
            self.channel = grpc.insecure_channel(target, options)
        else:
            self.channel = grpc.secure_channel(target, tls.credentials(), options)

    def close(self) -> None:
        self.channel.close()


class Call:
    """A stream each way. Any thread may send, and one receives."""

    def __init__(self, connection: Connection, method: Any) -> None:
        self.address = connection.address
        self._requests: SimpleQueue[object] = SimpleQueue()
        self._call = method(iter(self._requests.get, None), metadata=connection.metadata)
        if not self._call.add_callback(self.finish):  # or gRPC's sending thread would wait for ever
            self.finish()

    def send(self, request: object) -> None:
        self._requests.put(request)

    def finish(self) -> None:
        """Say that nothing more will be sent."""
        self._requests.put(None)

    def cancel(self) -> None:
        self._call.cancel()
        self.finish()

    def receive(self, within_s: float | None = None) -> Any:
        """The next response, or None once the call has ended. A late one cancels it."""
        timer = None if within_s is None else threading.Timer(within_s, self.cancel)
        if timer:
            timer.start()
        try:
            return next(self._call, None)
        except grpc.RpcError:  # `code` has the status
            return None
        finally:
            if timer:
                timer.cancel()

    def code(self) -> grpc.StatusCode:
        """Waits for the end."""
        return self._call.code()

    def error(self) -> HandloopError:
        return server_error(self.address, self._call.code(), self._call.details())
