"""Decoded frames as a player shows them: upright, in square pixels, at their own times."""

import math
import re
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.sidedata.sidedata import SideDataContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from handloop_client.sources.colours import check_colour_space, to_bgr
from handloop_client.sources.containers import DECODER_OPTIONS
from handloop_client.sources.reader import USUAL_FPS, TimedImage
from handloop_client.sources.turning import Turner
from handloop_client.stills import MAX_PHOTO_PIXELS, Image
from handloop_types import BadInputError

_TEXT_CODECS = {"ansi", "bintext", "idf", "xbin"}  # FFmpeg would draw a text file as a video
_MOTION_JPEG_NAME = re.compile(r"(?i)\.mjpe?g($|\?)")
_MAX_PIXEL_ASPECT = 8  # anamorphic and side-by-side video stay within 4


class Pictures:
    """The moving picture in a container. If there is none, the container is closed."""

    def __init__(self, container: InputContainer, name: str) -> None:
        self._name = name
        try:
            self.stream = _picture_stream(container, name)
            self._check(self.stream.codec_context)
        except BadInputError:
            container.close()
            raise
        self.stream.codec_context.options = dict(DECODER_OPTIONS)
        self.count = 0
        self._reformatter, self._turner = VideoReformatter(), Turner()
        self._start_s = self._next_s = 0.0

    def holds(self, packet: av.Packet[Any]) -> bool:
        return bool(packet.size) and packet.stream_index == self.stream.index

    def flush_packet(self) -> av.Packet[Any]:
        """It draws out the frames that the decoder still holds."""
        packet: av.Packet[Any] = av.Packet()
        packet.stream = self.stream
        if self.stream.time_base:
            packet.time_base = self.stream.time_base
        return packet

    def show(self, frame: av.VideoFrame, time_s: float | None = None) -> TimedImage:
        """The next frame, at its own time unless one is given."""
        if time_s is None:
            time_s = self._next_s if frame.time is None else frame.time
        if self.count == 0:
            self._start_s = time_s
        self._next_s = time_s + (duration_s(frame) or 1 / USUAL_FPS)
        self.count += 1
        self._check(frame)  # a stream may change as it goes
        try:
            image = to_bgr(frame, self._square_width(frame.width), self._reformatter)
        except av.FFmpegError as error:
            raise BadInputError(
                f"{self._name} has {frame.format.name} pixels that cannot be converted: "
                f"{error.strerror}"
            ) from error
        return TimedImage(_upright(image, frame, self._turner), time_s - self._start_s)

    def _square_width(self, width: int) -> int:
        return max(1, round(width * (self.stream.sample_aspect_ratio or 1)))

    def _check(self, picture: av.VideoFrame | av.VideoCodecContext) -> None:
        """Before any memory is taken for it."""
        check_colour_space(picture.colorspace, self._name)
        aspect = self.stream.sample_aspect_ratio or 1
        if not 1 / _MAX_PIXEL_ASPECT <= aspect <= _MAX_PIXEL_ASPECT:
            raise BadInputError(
                f"{self._name} has a pixel aspect of {aspect.numerator}:{aspect.denominator}; "
                f"the limit is {_MAX_PIXEL_ASPECT}:1 either way"
            )
        width, height = max(picture.width, self._square_width(picture.width)), picture.height
        if width * height > MAX_PHOTO_PIXELS:
            raise BadInputError(
                f"{self._name} has frames of {width}x{height}; "
                f"the limit is {MAX_PHOTO_PIXELS:,} pixels"
            )


def duration_s(item: av.Packet[Any] | av.VideoFrame) -> float:
    return float((item.duration or 0) * (item.time_base or 0))


def _upright(image: Image, frame: av.VideoFrame, turner: Turner) -> Image:
    """The display matrix, as a flip from top to bottom and then quarter turns."""
    # `frame.side_data` would tie the frame into a cycle, and its pixels would outlive it.
    side_data = SideDataContainer(frame)  # type: ignore[call-arg]
    if (matrix := side_data.get("DISPLAYMATRIX")) is None:
        return image
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if a * d < b * c:
        image = np.ascontiguousarray(image[::-1])
    if turns := round(math.atan2(-b, a) / (math.pi / 2)) % 4:
        image = turner.turned(image, turns)
    return image


def _picture_stream(container: InputContainer, name: str) -> av.VideoStream:
    still = container.format.name == "image2" or container.format.name.endswith("_pipe")
    if still and not _MOTION_JPEG_NAME.search(container.name):
        raise BadInputError(f"{name} is a still image, not a video; use `handloop detect`")
    for stream in container.streams.video:
        if stream.disposition & Disposition.attached_pic:
            continue
        if stream.codec_context is None:
            raise BadInputError(f"{name} uses a video codec that cannot be decoded")
        if stream.codec_context.name not in _TEXT_CODECS:
            return stream
    raise BadInputError(f"{name} is not a video: it holds no moving picture")
