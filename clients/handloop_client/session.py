"""A tracker that runs on a server."""

from collections import deque
from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Protocol, Self

from handloop_client.errors import ServerError, UnavailableError
from handloop_client.pipeline import Pending, Pipeline
from handloop_client.stills import Image
from handloop_client.wire_images import pack_image
from handloop_protos.v1.tracking_pb2 import TrackRequest
from handloop_types import BadInputError, FrameResult

SENT_AHEAD = 4  # frames, so that the server never waits for the next


class Timed(Protocol):
    """A frame with its time, such as a `Video` yields."""

    @property
    def image(self) -> Image: ...

    @property
    def time_s(self) -> float: ...


class Session:
    """Made by `Client.session`. If its server goes, it resumes on another."""

    def __init__(self, pipeline: Pipeline, jpeg_quality: int | None, timeout_s: float) -> None:
        self._pipeline, self._jpeg_quality, self._timeout_s = pipeline, jpeg_quality, timeout_s

    @property
    def resumed(self) -> bool:
        """Whether its current server took on what it had learned before."""
        return self._pipeline.opened.resumed

    @property
    def profile(self) -> str:
        return self._pipeline.opened.profile

    @property
    def models(self) -> str:
        """A fingerprint of its current server's model files."""
        return self._pipeline.opened.models

    @property
    def address(self) -> str:
        """Of its current server."""
        return str(self._pipeline.call.address)

    def update(self, frame: Image, time_s: float) -> FrameResult:
        """Track one frame, as `handloop.Tracker.update` does.

        Args:
            frame: (H, W, 3) BGR, uint8. Grey and BGRA work too.
            time_s: When it was taken, in seconds from any fixed moment.

        Raises:
            BadInputError: This frame cannot be used. The session goes on.
            ServerError: The session could not be resumed. Open it again to go on.
        """
        return answered(self._wait(self.submit(frame, time_s)))

    def submit(self, frame: Image, time_s: float) -> Pending:
        """Send a frame without waiting, unless 8 are on their way. The buffer is free on return.

        The future's result is None if a live session dropped the frame.
        """
        if not isinstance(time_s, Real):
            raise BadInputError(f"time_s must be a number of seconds, not {type(time_s).__name__}")
        request = TrackRequest()
        request.frame.time_s = float(time_s)
        pack_image(frame, request.frame.image, self._jpeg_quality)
        if (future := self._pipeline.send(request, self._timeout_s)) is None:
            raise self.give_up()
        return future

    def track(self, frames: Iterable[Timed]) -> Iterator[FrameResult]:
        """The results in order, with the next frames sent ahead. It suits files, not cameras."""
        sent: deque[Pending] = deque()
        try:
            for frame in frames:
                sent.append(self.submit(frame.image, frame.time_s))
                while sent and (sent[0].done() or len(sent) >= SENT_AHEAD):
                    yield from filter(None, [self._wait(sent.popleft())])
        except Exception:  # a damaged file's good frames still get their results
            yield from filter(None, map(self._wait, sent))
            raise
        yield from filter(None, map(self._wait, sent))

    def give_up(self) -> UnavailableError:
        """End the session because its server is late."""
        error = UnavailableError(f"no answer from {self.address} in {self._timeout_s:g} s")
        self._pipeline.abandon(error)
        return error

    def close(self) -> None:
        """Wait for the frames that were sent, and end the stream. A named session is stored."""
        self._pipeline.close(self._timeout_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._pipeline.close(0 if kind else self._timeout_s)

    def _wait(self, future: Pending) -> FrameResult | None:
        try:
            return future.result(self._timeout_s)
        except TimeoutError:
            raise self.give_up() from None


def answered(result: FrameResult | None) -> FrameResult:
    if result is None:
        raise ServerError("the live session dropped the frame for a newer one; use `submit`")
    return result
