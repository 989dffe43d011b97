"""A video that has an end, read to its last good frame."""

import heapq
import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from handloop_client.errors import DamagedVideoError
from handloop_client.files import check_file
from handloop_client.sources.containers import open_container
from handloop_client.sources.pictures import Pictures, duration_s
from handloop_client.sources.reader import TimedImage
from handloop_types import BadInputError

_DURATION_SLACK_S = 0.5  # muxers differ on whether a duration counts delays and the last frame


def open_file(path: Path, timeout_s: float) -> InputContainer:
    """The timeout is for a playlist, which may be waiting for a segment that never comes."""
    check_file(path)
    waits = path.suffix.lower() in (".m3u8", ".m3u")
    try:
        # An absolute path, so that FFmpeg takes no part of a name with a colon for a protocol.
        return open_container(str(path.absolute()), timeout_s if waits else None)
    except PermissionError as error:
        raise BadInputError(f"{path} cannot be read: {error.strerror}") from error
    except av.FFmpegError as error:
        raise BadInputError(f"{path} is not a video, or is too damaged to open") from error


class Recording:
    def __init__(self, container: InputContainer, name: str) -> None:
        self._container, self._name = container, name
        self._pictures = Pictures(container, name)
        self._stream = self._pictures.stream
        self._stream.codec_context.thread_type = "AUTO"
        self._damaged = False
        self._read_to_s = 0.0
        self._due: list[int] = []  # a heap of the times of the frames that have yet to be shown
        self.frame_count = self._stream.frames or None

    def close(self) -> None:
        self._container.close()

    def frames(self) -> Iterator[TimedImage]:
        patched = 0
        for frame in self._decoded():
            patched += frame.is_corrupt
            yield replace(self._pictures.show(frame), lost=self._lost_before(frame))
        if (count := self._pictures.count) == 0:
            raise DamagedVideoError(f"{self._name} holds no frame that can be decoded")
        if self._damaged or self._ends_early():
            raise DamagedVideoError(
                f"{self._name} is truncated or damaged: only {count} frames could be read"
            )
        if patched:  # none is known to be lost, and recorders often stop in mid-frame
            logging.getLogger("handloop").warning(
                "%s: the decoder patched damage in %d of %d frames", self._name, patched, count
            )

    def _lost_before(self, frame: av.VideoFrame) -> int:
        passed = 0
        while self._due and frame.pts is not None and self._due[0] <= frame.pts:
            passed += heapq.heappop(self._due) < frame.pts
        return passed if self._damaged else 0  # a sound file may have packets that show nothing

    def _decoded(self) -> Iterator[av.VideoFrame]:
        """Decoding goes on past damage, since the frames after the next key frame are good."""
        for packet in self._packets():
            try:
                frames = self._stream.decode(packet)
            except av.FFmpegError:
                self._damaged = True
                continue
            yield from frames

    def _packets(self) -> Iterator[av.Packet[Any]]:
        try:
            # Every stream is read, because sound may outlast the picture and set the duration.
            for packet in self._container.demux():
                if packet.pts is not None and packet.time_base:
                    end_s = float(packet.pts * packet.time_base) + duration_s(packet)
                    self._read_to_s = max(self._read_to_s, end_s)
                if self._pictures.holds(packet):
                    if packet.pts is not None and not packet.is_discard:
                        heapq.heappush(self._due, packet.pts)
                    if packet.is_corrupt:
                        self._damaged = True
                    else:
                        yield packet
        except av.FFmpegError:
            self._damaged = True
        yield self._pictures.flush_packet()

    def _ends_early(self) -> bool:
        """FFmpeg takes a cut for the end, so hold what was read against the header."""
        size, index = self._container.size or 0, self._stream.index_entries
        if size > 0 and len(index) and index[-1].pos + index[-1].size > size:
            return True
        if self._container.format.name == "avi":  # FFmpeg fits an AVI's duration to what is left
            promised_s = float(self._stream.frames * (self._stream.time_base or 0))
        elif self._container.format.name in ("matroska,webm", "flv"):
            promised_s = (self._container.duration or 0) / av.time_base
        else:  # an MP4's index is exact, and other durations are only estimates
            return False
        return self._read_to_s < promised_s - _DURATION_SLACK_S
