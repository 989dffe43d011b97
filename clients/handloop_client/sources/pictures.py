"""Decoded frames as a player shows them: upright, in square pixels, at their own times."""

from __future__ import annotations

from pathlib import PurePath
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from handloop_client.sources.reader import USUAL_FPS, TimedImage
from handloop_types import BadInputError

_TEXT_CODECS = {"ansi", "bintext", "idf", "xbin"}  # FFmpeg would draw a text file as a video
_QUARTER_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class Pictures:
    """The moving picture in a container. If there is none, the container is closed."""

    def __init__(self, container: InputContainer, name: str) -> None:
        try:
            self.stream = _picture_stream(container, name)
        except BadInputError:
            container.close()
            raise
        self.count = 0
        self._reformatter = VideoReformatter()
        self._start_s = self._next_s = 0.0

    def holds(self, packet: av.Packet[Any]) -> bool:
        return bool(packet.size) and packet.stream_index == self.stream.index

    def show(self, frame: av.VideoFrame, time_s: float | None = None) -> TimedImage:
        """The next frame, at its own time unless one is given."""
        if time_s is None:
            time_s = self._next_s if frame.pts is None else frame.time
        if self.count == 0:
            self._start_s = time_s
        self._next_s = time_s + (duration_s(frame) or 1 / USUAL_FPS)
        self.count += 1
        width = max(1, round(frame.width * (self.stream.sample_aspect_ratio or 1)))
        converted = self._reformatter.reformat(frame, width, frame.height, "bgr24")
        image = np.ascontiguousarray(converted.to_ndarray(), np.uint8)
        if turns := round(frame.rotation / 90) % 4:
            image = cv2.rotate(image, _QUARTER_TURNS[turns])
        return TimedImage(image, time_s - self._start_s)


def duration_s(item: av.Packet[Any] | av.VideoFrame) -> float:
    return float((item.duration or 0) * (item.time_base or 0))


def _picture_stream(container: InputContainer, name: str) -> av.VideoStream:
    still = container.format.name == "image2" or container.format.name.endswith("_pipe")
    if still and PurePath(name).suffix.lower() not in (".mjpeg", ".mjpg"):
        raise BadInputError(f"{name} is a still image, not a video; use `handloop detect`")
    for stream in container.streams.video:
        if stream.disposition & Disposition.attached_pic:
            continue
        if stream.codec_context is None:
            raise BadInputError(f"{name} uses a video codec that cannot be decoded")
        if stream.codec_context.name not in _TEXT_CODECS:
            return stream
    raise BadInputError(f"{name} is not a video: it holds no moving picture")
