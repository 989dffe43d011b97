"""Video files, as a player shows them: upright, in square pixels, at their own times."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from handloop_client.errors import DamagedVideoError
from handloop_client.files import check_file
from handloop_client.stills import Image
from handloop_types import BadInputError

_USUAL_STEP_S = 1 / 30  # for a frame with neither a time nor a duration
_DURATION_SLACK_S = 0.5  # muxers differ on whether a duration counts delays and the last frame
_TEXT_CODECS = {"ansi", "bintext", "idf", "xbin"}  # FFmpeg would draw a text file as a video
_QUARTER_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


@dataclass(frozen=True, eq=False)
class TimedImage:
    image: Image
    time_s: float
    """Since the first frame. A file may repeat a time, or go back."""


class Video:
    """The frames of a video file, to be iterated once.

    Raises:
        BadInputError: On opening, if the file is not a video.
        DamagedVideoError: After the last good frame, if the file is cut short or damaged.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._container = _open(self.path)
        try:
            self._stream = _picture_stream(self._container, self.path)
        except BadInputError:
            self.close()
            raise
        self._stream.thread_type = "AUTO"
        self._reformatter = VideoReformatter()
        self._damaged = False
        self._read_to_s = 0.0
        self._frames = self._read()

    @property
    def frame_count(self) -> int | None:
        """What the header promises, if anything. Good enough for a progress bar."""
        return self._stream.frames or None

    def __iter__(self) -> Iterator[TimedImage]:
        return self._frames

    def close(self) -> None:
        self._container.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self) -> Iterator[TimedImage]:
        count, patched, start_s, next_s = 0, 0, 0.0, 0.0
        for frame in self._decoded():
            time_s = next_s if frame.pts is None else frame.time
            if count == 0:
                start_s = time_s
            next_s = time_s + (_seconds(frame) or _USUAL_STEP_S)
            count += 1
            patched += frame.is_corrupt
            yield TimedImage(self._as_shown(frame), time_s - start_s)
        if count == 0:
            raise DamagedVideoError(f"{self.path} holds no frame that can be decoded")
        if self._damaged or self._ends_early():
            raise DamagedVideoError(
                f"{self.path} is truncated or damaged: only {count} frames could be read"
            )
        if patched:  # none is known to be lost, and recorders often stop in mid-frame
            logging.getLogger("handloop").warning(
                "%s: the decoder patched damage in %d of %d frames", self.path, patched, count
            )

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
                    end_s = float(packet.pts * packet.time_base) + _seconds(packet)
                    self._read_to_s = max(self._read_to_s, end_s)
                if packet.size and packet.stream_index == self._stream.index:
                    if packet.is_corrupt:
                        self._damaged = True
                    else:
                        yield packet
        except av.FFmpegError:
            self._damaged = True
        flush: av.Packet[Any] = av.Packet()  # draws out the frames that the decoder still holds
        flush.stream = self._stream
        if self._stream.time_base:
            flush.time_base = self._stream.time_base
        yield flush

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

    def _as_shown(self, frame: av.VideoFrame) -> Image:
        width = max(1, round(frame.width * (self._stream.sample_aspect_ratio or 1)))
        converted = self._reformatter.reformat(frame, width, frame.height, "bgr24")
        image = np.ascontiguousarray(converted.to_ndarray(), np.uint8)
        turns = round(frame.rotation / 90) % 4
        return cv2.rotate(image, _QUARTER_TURNS[turns]) if turns else image


def _open(path: Path) -> InputContainer:
    check_file(path)
    try:
        # An absolute path, so that FFmpeg takes no part of a name with a colon for a protocol.
        return av.open(str(path.absolute()), metadata_errors="replace")
    except PermissionError as error:
        raise BadInputError(f"{path} cannot be read: {error.strerror}") from error
    except av.FFmpegError as error:
        raise BadInputError(f"{path} is not a video, or is too damaged to open") from error


def _picture_stream(container: InputContainer, path: Path) -> av.VideoStream:
    still = container.format.name == "image2" or container.format.name.endswith("_pipe")
    if still and path.suffix.lower() not in (".mjpeg", ".mjpg"):
        raise BadInputError(f"{path} is a still image, not a video; use `handloop detect`")
    for stream in container.streams.video:
        if stream.disposition & Disposition.attached_pic:
            continue
        if stream.codec_context is None:
            raise BadInputError(f"{path} uses a video codec that cannot be decoded")
        if stream.codec_context.name not in _TEXT_CODECS:
            return stream
    raise BadInputError(f"{path} is not a video: it holds no moving picture")


def _seconds(item: av.Packet[Any] | av.VideoFrame) -> float:
    return float((item.duration or 0) * (item.time_base or 0))
