"""Where results come from: a camera, the page's webcam, or a session that somebody else feeds."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

from handloop_client.camera.feed import Feed
from handloop_client.camera.settings import CameraSettings
from handloop_client.client import Client
from handloop_client.session import Session
from handloop_client.stills import Image, decode_image
from handloop_client.video import TimedImage
from handloop_client.watch import Watch
from handloop_types import FrameResult
from handloop_types.results import NO_CAMERA

State = Literal["live", "no_camera", "reconnecting"]

STALE_S = 2.0  # an idle camera still sends two frames a second
_MAX_WEBCAM_PIXELS = 4_000_000
_STOP_WAIT_S = 1.0


class CameraFeed(Feed):
    """The camera agent's feed, with its results handed on.

    Attributes:
        view: The latest result, and its picture if there is one.
    """

    def __init__(self, camera: CameraSettings, client: Client) -> None:
        super().__init__(camera, client, threading.Event())
        self.view: tuple[FrameResult, Image | None] | None = None
        self._result_s = time.monotonic() - STALE_S

    def start(self, publish: Callable[[FrameResult], object]) -> None:
        """`publish` is called in the feed's thread."""
        self._publish = publish
        for thread in self.threads:
            thread.start()

    def stop(self) -> None:
        self._stop.set()
        for thread in self.threads:
            thread.join(_STOP_WAIT_S)

    @property
    def state(self) -> State:
        if time.monotonic() - self._result_s < STALE_S:
            return "live"
        return "reconnecting" if self._has_camera() else "no_camera"

    def _has_camera(self) -> bool:
        return time.monotonic() - self.status.last_frame_s < STALE_S

    def _track(self, session: Session, image: Image, time_s: float) -> FrameResult:
        result = super()._track(session, image, time_s)
        self._hand_on(result, image)
        return result

    def _hand_on(self, result: FrameResult, image: Image | None) -> None:
        self.view = result, image
        self._result_s = -math.inf if NO_CAMERA in result.degraded else time.monotonic()
        if not self._stop.is_set():
            self._publish(result)


class _Sourceless(CameraFeed):
    def _read(self) -> Iterator[None]:
        self._stop.wait()
        yield from ()


class WebcamFeed(_Sourceless):
    """Its frames are handed to it, so it reads nothing."""

    def take_jpeg(self, data: bytes) -> None:
        image = decode_image(data, ["JPEG"], _MAX_WEBCAM_PIXELS)
        self.status.last_frame_s = now_s = time.monotonic()
        self._newest.put(TimedImage(image, now_s))


class WatchFeed(_Sourceless):
    """It sends nothing, and reads results in place of frames."""

    def __init__(self, name: str, client: Client) -> None:
        super().__init__(CameraSettings(name, name), client)
        self._watch = partial(client.watch, name)
        self._watching: Watch | None = None

    def stop(self) -> None:
        self._stop.set()
        if self._watching:
            self._watching.close()  # a quiet session would keep the thread waiting
        super().stop()

    def _has_camera(self) -> bool:
        # With no server, the camera cannot be blamed.
        return not (self._watching and self._watching.connected)

    def _send(self) -> Iterator[None]:
        self._watching = None
        with self._watch() as results:
            self._watching = results
            for result in results:
                if self._stop.is_set():
                    return
                self._hand_on(result, None)
                yield
