"""One camera on its way to one session: a thread that reads, and a thread that sends."""

import logging
import random
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait

from handloop_client.camera.metrics import CameraStatus, Link
from handloop_client.camera.pacing import Newest, Pacer, scale_for, shrunk
from handloop_client.camera.settings import CameraSettings
from handloop_client.client import Client
from handloop_client.errors import DamagedVideoError, NoSuchSessionError, TakenOverError
from handloop_client.session import Session, answered
from handloop_client.sources.playback import played
from handloop_client.stills import Image
from handloop_client.video import TimedImage, Video
from handloop_types import FrameResult, HandloopError

FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.25, 5.0
_POLL_S = 0.25  # how soon a waiting thread sees that it is to stop
_LONGEST_STEP_S = 1.0  # between a file's frames, whatever their timestamps say
_EPOCH_S = time.time() - time.monotonic()  # gives clock times that never jump

_log = logging.getLogger("handloop")


class Feed:
    """Each thread retries by itself, so a dead server does not cost the camera its connection.

    Both end when `stop` is set. The feed sets it itself if another stream takes its session.
    """

    def __init__(self, camera: CameraSettings, client: Client, stop: threading.Event) -> None:
        self._camera, self._client, self._stop = camera, client, stop
        self._newest = Newest()
        self.status = CameraStatus(camera.name)
        jobs = [
            (self._read, self.status.source, "the camera is giving frames"),
            (self._send, self.status.server, "the server is answering"),
        ]
        # Daemons, because a read from a hung device cannot be interrupted.
        self.threads = [threading.Thread(target=self._keep, args=job, daemon=True) for job in jobs]

    def _keep(self, work: Callable[[], Iterator[None]], link: Link, good_news: str) -> None:
        """Run `work`, which yields once for each frame, again and again until told to stop."""
        pause_s, last_fault = FIRST_PAUSE_S, None
        while not self._stop.is_set():
            started_s = time.monotonic()
            try:
                for _ in work():
                    if not link.up:
                        _log.info("%s: %s", self._camera.name, good_news)
                    link.up, link.frames, last_fault = True, link.frames + 1, None
            except Exception as error:
                if self._stop.is_set():
                    return
                if link.up and time.monotonic() - started_s > LONGEST_PAUSE_S:
                    pause_s = FIRST_PAUSE_S
                link.up, link.failures = False, link.failures + 1
                if isinstance(error, TakenOverError) and not self._was_deleted():
                    self._give_way()
                    return
                # Another library's message might quote the URL.
                fault = str(error) if isinstance(error, HandloopError) else type(error).__name__
                if fault != last_fault:
                    _log.warning("%s: %s; trying again", self._camera.name, fault)
                self._stop.wait(pause_s * random.uniform(0.5, 1))
                pause_s, last_fault = min(2 * pause_s, LONGEST_PAUSE_S), fault

    def _was_deleted(self) -> bool:
        """Deleting a session ends its stream as a takeover does, but leaves nobody to fight."""
        try:
            self._client.inspect_session(self._camera.name)
        except HandloopError as error:
            return isinstance(error, NoSuchSessionError)
        return False

    def _give_way(self) -> None:
        _log.error(
            "%s: another stream has taken the session of this name, so this camera stops; "
            "give each camera a name of its own",
            self._camera.name,
        )
        self.status.taken_over = True
        self._stop.set()

    def _read(self) -> Iterator[None]:
        camera = self._camera
        try:
            with Video(camera.source, timeout_s=camera.timeout_s, ca_file=camera.ca_file) as video:
                for frame in video if video.live else self._played(video):
                    if self._stop.is_set():
                        return
                    self.status.last_frame_s = now_s = time.monotonic()
                    self._newest.put(TimedImage(frame.image, now_s))
                    yield
        finally:
            self._newest.put(None)  # it would be stale by the time that a dead server came back
        if video.live:
            raise DamagedVideoError(f"{video.name} ended")

    def _played(self, video: Video) -> Iterator[TimedImage]:
        """A recording stands in for a camera, at its own speed."""
        yield from played(video, _LONGEST_STEP_S, self._stop.wait)
        self._stop.wait(1 / self._camera.fps)

    def _send(self) -> Iterator[None]:
        """One frame is on its way at a time, so a slow link lowers the rate and adds no queue."""
        camera, status = self._camera, self.status
        failures = status.source.failures
        if (first := self._newest.wait(_POLL_S)) is None:  # a dead camera takes no place there
            return
        scale = scale_for(first.image, camera.max_side)
        pacer = Pacer(camera.idle_fps, camera.idle_after_s)
        with self._client.session(
            camera.name,
            mirror=camera.mirror,
            jpeg_quality=camera.jpeg_quality,
            gestures=camera.gestures,
            fov_deg=camera.fov_deg,
            **vars(camera.selection(scale)),
        ) as session:
            due_s = 0.0
            while not self._stop.wait(due_s - time.monotonic()):
                if (frame := self._newest.take(_POLL_S)) is None:
                    if status.source.failures > failures:
                        return  # the stream ends with the camera, so that the server knows
                    continue
                placed = camera.region or camera.ignore
                if placed and scale_for(frame.image, camera.max_side) != scale:
                    return  # to open the session again, with the boxes at the new scale
                due_s = max(due_s + 1 / camera.fps, time.monotonic())
                image = shrunk(frame.image, camera.max_side)
                wanted = pacer.admit(image, frame.time_s, status.hands)
                status.idle = pacer.idle
                if wanted:
                    status.hands = len(self._track(session, image, frame.time_s).hands)
                    status.lag_s = time.monotonic() - frame.time_s
                    yield

    def _track(self, session: Session, image: Image, time_s: float) -> FrameResult:
        """As `Session.update`, but a hung server cannot hold up a stop."""
        until_s = time.monotonic() + self._client.timeout_s
        pending = session.submit(image, _EPOCH_S + time_s)
        while not wait([pending], _POLL_S).done:
            if self._stop.is_set() or time.monotonic() > until_s:
                raise session.give_up()
        return answered(pending.result())
