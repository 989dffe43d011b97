"""Webcams and network streams, read as their frames come."""

import time
from collections.abc import Iterator
from typing import Any

import av
from av.container import InputContainer

from handloop_client.errors import DamagedVideoError
from handloop_client.sources.pictures import Pictures
from handloop_client.sources.playback import played
from handloop_client.sources.reader import TimedImage

_UNTIMED = {"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"}  # FFmpeg makes up 25 frames a second
_POLL_S = 0.002


def is_endless_playlist(container: InputContainer) -> bool:
    return container.format.name == "hls" and not container.duration


class Live:
    """A damaged packet is passed over: a camera's next key frame mends the picture."""

    frame_count: int | None = None

    def __init__(self, container: InputContainer, name: str, timeout_s: float) -> None:
        self._container, self._name, self._timeout_s = container, name, timeout_s
        self._pictures = Pictures(container, name)
        self._due_s = 0.0

    def close(self) -> None:
        self._container.close()

    def frames(self) -> Iterator[TimedImage]:
        # HLS brings seconds of frames at once, and a reader that keeps the newest would see one.
        if is_endless_playlist(self._container):
            return played(self._arrivals(), self._timeout_s)
        return self._arrivals()

    def _arrivals(self) -> Iterator[TimedImage]:
        untimed = self._container.format.name in _UNTIMED
        self._due_s, cause = time.monotonic() + self._timeout_s, None
        try:
            for packet in self._packets():
                for frame in self._decode(packet):
                    yield self._pictures.show(frame, time.monotonic() if untimed else None)
                    self._due_s = time.monotonic() + self._timeout_s
        except av.FFmpegError as error:
            cause = error.strerror
        if self._overdue():
            cause = f"no frame came for {self._timeout_s:g} s"
        if cause or not self._pictures.count:
            raise DamagedVideoError(
                f"{self._name} broke off after {self._pictures.count} frames: "
                f"{cause or 'it sent no picture'}"
            )
        for frame in self._decode(self._pictures.flush_packet()):
            yield self._pictures.show(frame, time.monotonic() if untimed else None)

    def _packets(self) -> Iterator[av.Packet[Any]]:
        """The picture's, until the stream ends or a frame is overdue."""
        while not self._overdue():
            try:
                # FFmpeg's own timeout misses a picture that stops while the sound goes on.
                for packet in self._container.demux():
                    if self._overdue():  # it may be the leftover that a timeout flushes out
                        return
                    if self._pictures.holds(packet):
                        yield packet
                return
            except BlockingIOError:  # AVFoundation's way to say that the next frame is not ready
                time.sleep(_POLL_S)

    def _overdue(self) -> bool:
        return time.monotonic() >= self._due_s

    def _decode(self, packet: av.Packet[Any]) -> list[av.VideoFrame]:
        try:
            return self._pictures.stream.decode(packet)
        except av.FFmpegError:
            return []
