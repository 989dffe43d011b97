"""Webcams and network streams: opening them, and reading them as their frames come."""

from __future__ import annotations

import ssl
import sys
import time
from collections.abc import Iterator

import av
import av.device
from av.container import InputContainer

from handloop_client.errors import DamagedVideoError
from handloop_client.sources.pictures import Pictures
from handloop_client.sources.reader import TimedImage
from handloop_types import BadInputError

_UNTIMED = {"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"}  # FFmpeg makes up 25 frames a second


def open_url(url: str, name: str, timeout_s: float) -> InputContainer:
    scheme, _, rest = url.partition(":")
    options = {
        "rtsp_transport": "tcp",  # over UDP, a lost packet smears the picture until a key frame
        "analyzeduration": "1000000",  # microseconds; what is read meanwhile arrives late
        "tls_verify": "1",
    }
    if authorities := ssl.get_default_verify_paths().cafile:
        options["ca_file"] = authorities
    return _open(f"{scheme.lower()}:{rest}", None, options, name, timeout_s)


def open_webcam(source: str, name: str, timeout_s: float) -> InputContainer:
    return _open(*webcam_input(source, sys.platform), name, timeout_s)


def webcam_input(source: str, platform: str) -> tuple[str, str, dict[str, str]]:
    """FFmpeg's device, format and options for an index or a device's path."""
    if not source.isdigit():
        return source, "v4l2", {}
    index = int(source)
    if platform == "darwin":  # the default, 29.97 a second, is one that built-in cameras refuse
        return f"{index}:none", "avfoundation", {"framerate": "30"}
    if platform == "win32":  # DirectShow knows cameras only by name
        devices = av.device.enumerate_input_devices("dshow")
        cameras = [device for device in devices if "video" in device.media_types]
        if index >= len(cameras):
            raise BadInputError(f"there is no webcam {index}: {len(cameras)} were found")
        return f"video={cameras[index].name}", "dshow", {}
    return f"/dev/video{index}", "v4l2", {}


def _open(
    target: str, form: str | None, options: dict[str, str], name: str, timeout_s: float
) -> InputContainer:
    try:
        return av.open(
            target, "r", form, options=options, timeout=timeout_s, metadata_errors="replace"
        )
    except av.ExitError:
        cause = f"no answer in {timeout_s:g} s"
    except av.FFmpegError as error:
        cause = str(error.strerror)
    # Outside the handler, so that FFmpeg's error, which quotes the whole URL, is not chained.
    raise BadInputError(f"{name} cannot be opened: {cause}")


class Live:
    """A damaged packet is passed over: a camera's next key frame mends the picture."""

    frame_count: int | None = None

    def __init__(self, container: InputContainer, name: str, timeout_s: float) -> None:
        self._container, self._name, self._timeout_s = container, name, timeout_s
        self._pictures = Pictures(container, name)

    def close(self) -> None:
        self._container.close()

    def frames(self) -> Iterator[TimedImage]:
        untimed = self._container.format.name in _UNTIMED
        due_s, cause = time.monotonic() + self._timeout_s, None
        try:
            # FFmpeg's own timeout misses a picture that stops while the sound goes on.
            for packet in self._container.demux():
                if self._pictures.holds(packet):
                    for frame in self._decode(packet):
                        yield self._pictures.show(frame, time.monotonic() if untimed else None)
                        due_s = time.monotonic() + self._timeout_s
                if time.monotonic() >= due_s:
                    break
        except av.FFmpegError as error:
            cause = error.strerror
        if time.monotonic() >= due_s:
            cause = f"no frame came for {self._timeout_s:g} s"
        if cause or not self._pictures.count:
            raise DamagedVideoError(
                f"{self._name} broke off after {self._pictures.count} frames: "
                f"{cause or 'it sent no picture'}"
            )

    def _decode(self, packet: av.Packet[av.stream.Stream]) -> list[av.VideoFrame]:
        try:
            return self._pictures.stream.decode(packet)
        except av.FFmpegError:
            return []
