"""Several addresses that do the same work, tried in turn until one answers."""

import random
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

import grpc

from handloop_client.connection import Connection, Tls
from handloop_client.errors import ServerError, ServerFullError, UnavailableError, server_error
from handloop_types import BadInputError

FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.05, 1.0
ATTEMPT_S = 3.0  # for one address to open a stream, so that one that hangs does not use up the wait


class Servers:
    def __init__(
        self, addresses: str | Sequence[str], token: str | None, tls: Tls | None, patience_s: float
    ) -> None:
        listed = addresses.split(",") if isinstance(addresses, str) else addresses
        if not listed:
            raise BadInputError("give at least one address, as HOST:PORT")
        self.patience_s = patience_s
        self.closed = threading.Event()
        self._connections = [Connection(address.strip(), token, tls) for address in listed]
        self._next = random.randrange(len(listed))  # so that many clients spread out

    def reach[Answer](
        self,
        attempt: Callable[[Connection, float], Answer],
        stop: threading.Event | None = None,
        wait_for_room: bool = False,
    ) -> Answer:
        """Make an attempt, with the seconds that it may take, on each address until one works."""
        stop, count = stop or self.closed, len(self._connections)
        until_s, pause_s = time.monotonic() + self.patience_s, FIRST_PAUSE_S
        self._next = start = (self._next + 1) % count
        while not (stop.is_set() or self.closed.is_set()):
            errors = []
            for connection in self._connections[start:] + self._connections[:start]:
                try:
                    return attempt(connection, min(ATTEMPT_S, self.patience_s))
                except UnavailableError as error:
                    errors.append(error)
                except ValueError:  # gRPC's word for a closed channel
                    if not self.closed.is_set():
                        raise
            full = [error for error in errors if isinstance(error, ServerFullError)]
            if errors and ((full and not wait_for_room) or time.monotonic() + pause_s > until_s):
                raise (full or errors)[0]
            stop.wait(pause_s * random.uniform(0.5, 1))
            pause_s = min(2 * pause_s, LONGEST_PAUSE_S)
        raise ServerError("the client is closed")

    def ask(self, method: Callable[[grpc.Channel], Any], request: object, timeout_s: float) -> Any:
        """One request and its response."""

        def attempt(connection: Connection, _: float) -> Any:
            try:
                call = method(connection.channel)
                return call(request, metadata=connection.metadata, timeout=timeout_s)
            except grpc.RpcError as error:
                raise server_error(connection.address, error.code(), error.details()) from None

        return self.reach(attempt)

    def close(self) -> None:
        self.closed.set()
        for connection in self._connections:
            connection.close()
