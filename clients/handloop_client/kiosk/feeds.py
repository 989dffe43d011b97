"""Where results come from: a camera, the page's webcam, or a session that somebody else feeds."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal

from handloop_client.camera.feed import Feed
from handloop_client.camera.settings import CameraSettings
from handloop_client.client import Client
from handloop_client.errors import NoSuchSessionError, ServerError
from handloop_client.session import Session
from handloop_client.stills import Image, decode_image
from handloop_client.video import TimedImage
from handloop_client.watch import Watch
from handloop_types import Box, FrameResult
from handloop_types.results import NO_CAMERA

State = Literal["live", "no_camera", "reconnecting"]

STALE_S = 2.0  # an idle camera still sends two frames a second
_MAX_WEBCAM_PIXELS = 4_000_000
_STOP_WAIT_S = 1.0
_LOOK_STEP_S = 1.0

_log = logging.getLogger("handloop")


class CameraFeed(Feed):
    """The camera agent's feed, with its results handed on.

    Attributes:
        view: The latest result, and its picture if there is one.
        session_missing: The server has no session of the name that is being watched.
    """

    session_missing = False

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

    @property
    def zone(self) -> Box | None:
        """As shares of the picture that `view` holds, which need not be mirrored."""
        if self.view is None or (zone := self.view[0].gestures.zone) is None:
            return None
        left, top, right, bottom = zone
        return zone if self._camera.mirror else (1 - right, top, 1 - left, bottom)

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


class WebcamFeed(CameraFeed):
    """Its frames are handed to it, so it reads nothing."""

    def _read(self) -> Iterator[None]:
        self._stop.wait()
        yield from ()

    def take_jpeg(self, data: bytes) -> None:
        image = decode_image(data, ["JPEG"], _MAX_WEBCAM_PIXELS)
        self.status.last_frame_s = now_s = time.monotonic()
        self._newest.put(TimedImage(image, now_s))


class WatchFeed(CameraFeed):
    """It sends nothing, and reads results in place of frames."""

    def __init__(self, name: str, client: Client) -> None:
        super().__init__(CameraSettings(name, name), client)
        self._name = name
        self._watching: Watch | None = None

    def stop(self) -> None:
        self._stop.set()
        if self._watching:
            self._watching.close()  # a quiet session would keep the thread waiting
        super().stop()

    @property
    def zone(self) -> None:
        """Only its feeder knows."""

    def _read(self) -> Iterator[None]:
        """A server lets any name be watched, so only asking tells a wrong one from a quiet one."""
        while not self._stop.wait(_LOOK_STEP_S):
            with suppress(ServerError):  # the other thread reports on the server
                missing = self.state == "no_camera" and not self._session_exists()
                if missing and not self.session_missing:
                    names = ", ".join(self._client.list_sessions()) or "none"
                    _log.warning("there is no session %r yet; the server has %s", self._name, names)
                self.session_missing = missing
        yield from ()

    def _session_exists(self) -> bool:
        try:
            self._client.inspect_session(self._name)
        except NoSuchSessionError:
            return False
        return True

    def _has_camera(self) -> bool:
        # With no server, the camera cannot be blamed.
        return not (self._watching and self._watching.connected)

    def _send(self) -> Iterator[None]:
        self._watching = None
        with self._client.watch(self._name) as results:
            self._watching = results
            for result in results:
                if self._stop.is_set():
                    return
                self._hand_on(result, None)
                yield
