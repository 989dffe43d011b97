"""A hand in 3D: what the landmark net last read, brought to where the landmarks are now."""

import math

import numpy as np

from handloop.imaging.arrays import Floats
from handloop.imaging.compiler import kernel
from handloop_types import BONES

DEPTH_GAIN = 2.5  # the net answers 0.4 of a depth, and MediaPipe undoes that too
FROM_WORLD = 0.25  # of a world landmark's x and y; the landmarks in the picture are more exact
SKELETON_M = 0.72  # all of an average hand's bones; the net's own metres vary with the pose
_BONES = np.array(BONES)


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
    read_per_m = math.sqrt(read_spread / world_spread)
    for n in range(21):
        now = complex(landmarks[n, 0], landmarks[n, 1])
        then = complex(read[n, 0], read[n, 1]) - read_mean
        apart = read_per_m * (complex(metres[n, 0], metres[n, 1]) - world_mean) - then
        flat = now - now_mean + FROM_WORLD * factor * apart
        points[n, 0], points[n, 1] = now.real, now.imag
        points[n, 2] = DEPTH_GAIN * scale * (read[n, 2] - read[0, 2])
        world[n, 0], world[n, 1] = flat.real, flat.imag
        world[n, 2] = scale * read_per_m * (metres[n, 2] - z_mean)
    return _to_metres(world)


@kernel
def _to_metres(world: Floats) -> float:
    """Scale a hand that is in pixels to the average one, and return the pixels in a metre."""
    pixels = 1e-9
    for bone in _BONES:
        squares = 0.0
        for axis in range(3):
            squares += (world[bone[0], axis] - world[bone[1], axis]) ** 2
        pixels += math.sqrt(squares)
    for n in range(21):
        for axis in range(3):
            world[n, axis] *= SKELETON_M / pixels
    return pixels / SKELETON_M
