"""Video that browsers play: H.264, 4:2:0, with the index first."""

import logging
import shutil
import uuid
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import (
    ColorPrimaries,
    ColorRange,
    Colorspace,
    ColorTrc,
    VideoReformatter,
)

from handloop.imaging.arrays import Image
from handloop.output.whole_file import WholeFile

_TICKS_PER_S = 90_000
_MIN_STEP_TICKS = 90  # players drop a frame that shares its time with another
_USUAL_STEP_S = 1 / 30
_MAX_STEP_S = 3600.0  # MP4 cannot hold a frame that lasts many hours
_FRAGMENTS = {"movflags": "+frag_every_frame+delay_moov+default_base_moof", "flush_packets": "1"}
_ENCODER = {
    "crf": "20",
    "preset": "superfast",
    "x264-params": "mbtree=1:rc-lookahead=10",  # this preset's files are twice as large without
    "bf": "0",  # without B-frames the duration is right however unevenly the frames are spaced
}

_log = logging.getLogger("handloop")


class _Pending(bytearray):
    """What the muxer has made. It gets no real file: PyAV crashes after a write that fails."""

    def write(self, data: bytes) -> None:
        self.extend(data)


class Mp4Writer:
    """The first frame sets the size; a frame of another size is fitted inside, between bars.

    The file is a fragmented MP4 until it is closed, so it plays wherever the writing stops.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._file, self._pending = path, WholeFile(path), _Pending()
        self._container = av.open(self._pending, "w", format="mp4", options=_FRAGMENTS)
        self._stream: av.VideoStream | None = None
        self._reformatter = VideoReformatter()
        self._last_time_s: float | None = None
        self._clock_s = 0.0
        self._ticks = -_MIN_STEP_TICKS

    def write(self, image: Image, time_s: float) -> None:
        if self._stream is None:
            self._stream = self._add_stream(image)
        stream, codec = self._stream, self._stream.codec_context
        pixels = np.ascontiguousarray(_fitted(image, codec.width, codec.height))
        frame = self._reformatter.reformat(
            av.VideoFrame.from_numpy_buffer(pixels, "bgr24"),
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
        frame.pts, frame.time_base = self._advance(time_s), Fraction(1, _TICKS_PER_S)
        self._encode(stream, frame)

    def close(self) -> None:
        with self._file:
            with self._container:
                if self._stream is None or self._file.failure:
                    return
                self._encode(self._stream, None)
            self._file.write(self._pending)
        if self._path.is_file():
            _put_index_first(self._path.resolve())

    def _encode(self, stream: av.VideoStream, frame: av.VideoFrame | None) -> None:
        for packet in stream.encode(frame):
            self._container.mux(packet)
            self._file.write(bytes(self._pending))
            self._pending.clear()

    def _add_stream(self, first: Image) -> av.VideoStream:
        stream = self._container.add_stream("libx264", rate=30, options=_ENCODER)
        assert isinstance(stream, av.VideoStream)
        height, width = first.shape[:2]
        codec = stream.codec_context
        codec.width, codec.height = width + width % 2, height + height % 2  # 4:2:0 needs even sides
        codec.pix_fmt = "yuv420p"
        codec.thread_type = "FRAME"  # so that the caller goes on while a frame is encoded
        codec.time_base = Fraction(1, _TICKS_PER_S)
        # Untagged, players guess the colours from the size.
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        return stream

    def _advance(self, time_s: float) -> int:
        """The source's own timing, made to run forwards."""
        step_s = 0.0 if self._last_time_s is None else time_s - self._last_time_s
        self._last_time_s = time_s
        self._clock_s += step_s if 0 <= step_s <= _MAX_STEP_S else _USUAL_STEP_S
        self._ticks = max(self._ticks + _MIN_STEP_TICKS, round(self._clock_s * _TICKS_PER_S))
        return self._ticks


def _put_index_first(path: Path) -> None:
    """Copy the fragments into a plain MP4, which every editor opens and players seek in at once."""
    draft = path.with_name(f".{uuid.uuid4().hex}.mp4")
    try:
        with (
            av.open(str(path)) as source,
            av.open(str(draft), "w", options={"movflags": "+faststart"}) as copy,
        ):
            stream = copy.add_stream_from_template(source.streams.video[0])
            for packet in source.demux():
                if packet.size:
                    packet.stream = stream
                    copy.mux(packet)
        shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        _log.warning("%s is whole, but stays a fragmented MP4: %s", path, error.strerror)
    finally:
        draft.unlink(missing_ok=True)


def _fitted(image: Image, width: int, height: int) -> Image:
    own_height, own_width = image.shape[:2]
    if (own_width, own_height) == (width, height):
        return image
    border = cv2.BORDER_REPLICATE  # an odd side gains one line, and nothing is resampled
    if (own_width + own_width % 2, own_height + own_height % 2) != (width, height):
        border = cv2.BORDER_CONSTANT
        scale = min(width / own_width, height / own_height)
        own_width, own_height = max(1, round(own_width * scale)), max(1, round(own_height * scale))
        image = cv2.resize(image, (own_width, own_height), interpolation=cv2.INTER_AREA)
    left, top = (width - own_width) // 2, (height - own_height) // 2
    right, bottom = width - own_width - left, height - own_height - top
    return cv2.copyMakeBorder(image, top, bottom, left, right, border)
