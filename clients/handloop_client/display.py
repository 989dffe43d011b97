"""Panel frames from the display service, for a client with no GPU."""

import threading
from typing import Self

from handloop_client.connection import Call, Connection
from handloop_client.errors import ServerError
from handloop_client.servers import Servers
from handloop_client.stills import Image
from handloop_client.wire_images import image_from_message, image_to_message
from handloop_protos.v1.display_pb2 import RenderRequest, RenderResponse
from handloop_protos.v1.display_pb2_grpc import DisplayServiceStub


class Renderer:
    """One `Render` stream, opened again after it idles out, refuses a frame or loses its server."""

    def __init__(self, servers: Servers, profile: str, timeout_s: float) -> None:
        self._servers, self._profile, self._timeout_s = servers, profile, timeout_s
        self._call: Call | None = None
        self._lock, self._closed = threading.Lock(), False
        self._ask(RenderRequest(profile=profile))  # so that a bad profile fails here

    def render(self, content: Image) -> Image:
        """The panel's BGR frame for grey, BGR or BGRA content of any size."""
        request = RenderRequest(content=image_to_message(content))
        return image_from_message(self._ask(request).panel).copy()

    def close(self) -> None:
        self._closed = True
        if call := self._call:
            call.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, request: RenderRequest) -> RenderResponse:
        def exchange(call: Call) -> RenderResponse | None:
            self._call = call
            if self._closed:
                call.cancel()
                raise ServerError("the renderer is closed")
            call.send(request)
            return call.receive(self._timeout_s)

        def reopen(connection: Connection, _: float) -> RenderResponse:
            request.profile = self._profile
            call = Call(connection, DisplayServiceStub(connection.channel).Render)
            if (response := exchange(call)) is None:
                raise call.error()
            return response

        with self._lock:
            response = exchange(self._call) if self._call else None
            return self._servers.reach(reopen) if response is None else response
