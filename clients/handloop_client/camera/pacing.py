"""Which frames are worth sending."""

import math
import threading

import numpy as np

from handloop_client.sources.reader import TimedImage
from handloop_client.stills import Image, averaged

_CELLS = (64, 48)  # averaging over a cell takes out the sensor's noise
_ROWS = 240  # of a frame, evenly spaced, are enough for that
_CHANGED_LEVELS = 12
_MOVING_CELLS = 6  # fewer than a hand covers when it is a twentieth of the frame's width


class Newest:
    """Holds one frame. A newer one replaces it, so no queue can grow."""

    def __init__(self) -> None:
        self._frame: TimedImage | None = None
        self._changed = threading.Condition()

    def put(self, frame: TimedImage | None) -> None:
        with self._changed:
            self._frame = frame
            self._changed.notify()

    def wait(self, timeout_s: float) -> TimedImage | None:
        """The frame stays."""
        with self._changed:
            self._changed.wait_for(lambda: self._frame is not None, timeout_s)
            return self._frame

    def take(self, timeout_s: float) -> TimedImage | None:
        with self._changed:
            self.wait(timeout_s)
            frame, self._frame = self._frame, None
            return frame


class Pacer:
    """Passes every frame while something moves or a hand is tracked, and few otherwise."""

    def __init__(self, idle_fps: float, idle_after_s: float) -> None:
        self.idle = False
        self._idle_step_s, self._idle_after_s = 1 / idle_fps, idle_after_s
        self._passed: Image | None = None
        self._passed_s = self._active_s = -math.inf

    def admit(self, image: Image, time_s: float, hands: int) -> bool:
        """`hands` is how many the last result held."""
        cells = None if hands else averaged(image[:: max(len(image) // _ROWS, 1)], _CELLS)
        if cells is None or self._moved(cells):
            self._active_s = time_s
        self.idle = time_s - self._active_s > self._idle_after_s
        if self.idle and time_s - self._passed_s < self._idle_step_s:
            return False
        self._passed, self._passed_s = cells, time_s
        return True

    def _moved(self, cells: Image) -> bool:
        """Against the last frame that passed, so that slow movement adds up while idle."""
        if self._passed is None:
            return True
        changed = np.abs(cells.astype(np.int16) - self._passed).max(axis=2) > _CHANGED_LEVELS
        return bool(np.count_nonzero(changed) >= _MOVING_CELLS)


def scale_for(image: Image, max_side: int) -> float:
    return min(1.0, max_side / max(image.shape[:2]))


def shrunk(image: Image, max_side: int) -> Image:
    height, width = image.shape[:2]
    if (scale := scale_for(image, max_side)) == 1:
        return image
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return averaged(image, size)
