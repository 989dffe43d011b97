"""A hand in 3D: what the landmark net last read, brought to where the landmarks are now."""

from __future__ import annotations

import math

import numpy as np

from handloop.imaging.arrays import Floats
from handloop.imaging.compiler import kernel

DEPTH_GAIN = 2.5  # the net answers 0.4 of a depth, and MediaPipe undoes that too


def in_3d(solid: Floats, landmarks: Floats) -> tuple[Floats, Floats, float]:
    """Turn and scale a reading to fit the landmarks, and bend it as they have bent since.

    Args:
        solid: (2, 21, 3): the net's landmarks in its crop, and those in metres, on the same axes.
        landmarks: (21, 2) in the picture.

    Returns:
        The landmarks with their depths, and the world landmarks, each (21, 3); and how many pixels
        a metre spans at the hand.
    """
    points, world = np.empty((21, 3), np.float32), np.empty((21, 3), np.float32)
    return points, world, _fit(solid, landmarks, points, world)


def focal_length(width: int, height: int, fov_deg: float) -> float:
    """In pixels."""
    return max(width, height) / 2 / math.tan(math.radians(fov_deg) / 2)


@kernel
def _fit(solid: Floats, landmarks: Floats, points: Floats, world: Floats) -> float:
    """Points in the plane are complex here, so that one factor both turns and scales."""
    read, metres = solid[0], solid[1]
    now_mean, read_mean, world_mean, z_mean = 0j, 0j, 0j, 0.0
    for n in range(21):
        now_mean += complex(landmarks[n, 0], landmarks[n, 1]) / 21
        read_mean += complex(read[n, 0], read[n, 1]) / 21
        world_mean += complex(metres[n, 0], metres[n, 1]) / 21
        z_mean += metres[n, 2] / 21
    factor, read_spread, world_spread = 1e-9 + 0j, 1e-9, 1e-12
    for n in range(21):
        then = complex(read[n, 0], read[n, 1]) - read_mean
        flat = complex(metres[n, 0], metres[n, 1]) - world_mean
        factor += (complex(landmarks[n, 0], landmarks[n, 1]) - now_mean) * then.conjugate()
        read_spread += then.real**2 + then.imag**2
        world_spread += flat.real**2 + flat.imag**2
    factor *= 1 / read_spread
    scale = abs(factor)
    turn, pixels_per_m = factor * (1 / scale), scale * math.sqrt(read_spread / world_spread)
    for n in range(21):
        now = complex(landmarks[n, 0], landmarks[n, 1])
        bend = now - now_mean - factor * (complex(read[n, 0], read[n, 1]) - read_mean)
        flat = turn * (complex(metres[n, 0], metres[n, 1]) - world_mean) + bend * (1 / pixels_per_m)
        points[n, 0], points[n, 1] = now.real, now.imag
        points[n, 2] = DEPTH_GAIN * scale * (read[n, 2] - read[0, 2])
        world[n, 0], world[n, 1], world[n, 2] = flat.real, flat.imag, metres[n, 2] - z_mean
    return pixels_per_m
