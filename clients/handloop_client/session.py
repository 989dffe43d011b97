"""A tracker that runs on a server."""

from __future__ import annotations

from numbers import Real
from typing import Self

from handloop_client.stills import Image
from handloop_client.stream import TrackStream
from handloop_client.wire_images import image_to_message
from handloop_protos.results import result_from_message
from handloop_protos.v1.tracking_pb2 import Frame, SessionOpened, TrackRequest
from handloop_types import BadInputError, FrameResult


class Session:
    """Made by `Client.session`.

    Attributes:
        resumed: Whether the server had this session already, with its hands and learning.
        profile: The profile that the server runs.
    """

    def __init__(
        self, stream: TrackStream, opened: SessionOpened, jpeg_quality: int | None, timeout_s: float
    ) -> None:
        self.resumed = opened.resumed
        self.profile = opened.profile
        self._stream = stream
        self._jpeg_quality = jpeg_quality
        self._timeout_s = timeout_s

    def update(self, frame: Image, time_s: float) -> FrameResult:
        """Track one frame, as `handloop.Tracker.update` does.

        Args:
            frame: (H, W, 3) BGR, uint8. Grey and BGRA work too.
            time_s: When it was taken, in seconds from any fixed moment.

        Raises:
            BadInputError: This frame cannot be used. The session goes on.
            ServerError: The stream has ended. Open the session again to go on.
        """
        if not isinstance(time_s, Real):
            raise BadInputError(f"time_s must be a number of seconds, not {type(time_s).__name__}")
        message = Frame(image=image_to_message(frame, self._jpeg_quality), time_s=float(time_s))
        response = self._stream.ask(TrackRequest(frame=message), self._timeout_s)
        if response.HasField("error"):
            raise BadInputError(response.error.message)
        return result_from_message(response.result)

    def close(self) -> None:
        """End the stream. The server keeps a named session for a while."""
        self._stream.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
