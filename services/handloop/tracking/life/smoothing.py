"""The One Euro filter (Casiez, Roussel and Vogel, 2012), for all of a hand's points at once."""

import math

import numpy as np

from handloop.imaging.arrays import Floats
from handloop.imaging.compiler import kernel

REST_HZ = 1.0  # the cut-off for a point at rest
HZ_PER_SPEED = 15.0  # what each hand size a second adds to it
SPEED_HZ = 3.0


class OneEuro:
    """Smooths hard at rest, where jitter shows, and hardly at all in motion, where lag does."""

    def __init__(self) -> None:
        self._points = self._velocities = np.empty((0, 2), np.float32)

    def smooth(self, points: Floats, hand_size: float, elapsed_s: float) -> Floats:
        if points.shape != self._points.shape:
            self._points, self._velocities = points.copy(), np.zeros_like(points)
        else:
            gain = HZ_PER_SPEED / hand_size
            _step(self._points, self._velocities, points, REST_HZ, gain, elapsed_s)
        return self._points.copy()


@kernel
def _step(
    smooth: Floats,
    velocities: Floats,
    points: Floats,
    rest_hz: float,
    gain: float,
    elapsed_s: float,
) -> None:
    for n in range(len(points)):
        for axis in range(2):
            velocity = (points[n, axis] - smooth[n, axis]) / elapsed_s
            velocities[n, axis] += _share(SPEED_HZ, elapsed_s) * (velocity - velocities[n, axis])
        share = _share(rest_hz + gain * math.hypot(velocities[n, 0], velocities[n, 1]), elapsed_s)
        for axis in range(2):
            smooth[n, axis] += share * (points[n, axis] - smooth[n, axis])


@kernel
def _share(cutoff_hz: float, elapsed_s: float) -> float:
    return 1 / (1 + 1 / (2 * math.pi * cutoff_hz * elapsed_s))
