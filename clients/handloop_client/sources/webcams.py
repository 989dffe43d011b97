"""Finding a webcam, and opening it in a mode that suits tracking."""

import logging
import os
import sys
import threading
from itertools import product

import av
import av.device
from av.container import InputContainer

from handloop_client.sources.containers import open_container
from handloop_client.sources.names import Webcam
from handloop_types import BadInputError

USUAL_SIZE, USUAL_RATE = "640x480", "30"

_DRIVERS = {"darwin": "avfoundation", "win32": "dshow"}
_listing = threading.Lock()  # PyAV lists a Mac's devices by changing FFmpeg's global log level


def find_webcam(webcam: Webcam) -> tuple[str, str]:
    """FFmpeg's names for the device and its driver. The device is not opened."""
    driver = _DRIVERS.get(sys.platform, "v4l2")
    if driver == "v4l2" or not webcam.device.isdigit():
        path = f"/dev/video{int(webcam.device)}" if webcam.device.isdigit() else webcam.device
        if not os.path.exists(path):
            raise BadInputError(f"there is no {webcam}: {path} does not exist")
        return path, driver
    with _listing:
        devices = av.device.enumerate_input_devices(driver)
    # AVFoundation numbers the screens on from the last camera.
    cameras = [
        device
        for device in devices
        if "video" in device.media_types and not device.description.startswith("Capture screen")
    ]
    if (index := int(webcam.device)) >= len(cameras):
        raise BadInputError(f"there is no {webcam}: {len(cameras)} were found")
    return f"video={cameras[index].name}" if driver == "dshow" else f"{index}:none", driver


def open_webcam(webcam: Webcam, timeout_s: float) -> InputContainer:
    device, driver = find_webcam(webcam)
    for options in _modes(webcam, driver):
        try:
            container = open_container(device, timeout_s, options, driver)
        except av.FFmpegError as error:
            cause = error.strerror
        else:
            _warn_of_another_mode(container, webcam)
            return container
    if chosen := [part for part in (webcam.size, webcam.rate, webcam.pixels) if part]:
        cause = f"{cause}; check that it has a mode with {', '.join(chosen)}"
    raise BadInputError(f"{webcam} cannot be opened: {cause}")


def _modes(webcam: Webcam, driver: str) -> list[dict[str, str]]:
    """FFmpeg's options, the best first. What the user chose is in all of them.

    Left to itself, V4L2 keeps the mode of the last program, and raw frames of a large one fill
    USB 2 at 5 a second. The other drivers choose the compression to fit the size and the rate.
    """
    sizes = [webcam.size] if webcam.size else [USUAL_SIZE, None]
    rates = [webcam.rate] if webcam.rate else [USUAL_RATE, None]
    if driver == "v4l2":
        key, formats = "input_format", [webcam.pixels] if webcam.pixels else ["mjpeg", None]
    else:
        key, formats = "pixel_format", [None if webcam.pixels == "mjpeg" else webcam.pixels]
    keys = "framerate", "video_size", key
    return [
        {key: value for key, value in zip(keys, mode, strict=True) if value}
        for mode in product(rates, sizes, formats)
    ]


def _warn_of_another_mode(container: InputContainer, webcam: Webcam) -> None:
    """V4L2 takes the nearest mode in silence."""
    for stream in container.streams.video[:1]:
        codec = stream.codec_context
        size, rate = f"{codec.width}x{codec.height}", float(stream.average_rate or 0)
        if size != (webcam.size or size) or 0 < rate < 0.9 * float(webcam.rate or USUAL_RATE):
            logging.getLogger("handloop").warning(
                "%s gives %s at %.3g frames a second, its nearest mode", webcam, size, rate
            )
