"""Which fingers are stretched out, and how nearly thumb and index finger touch."""

import math

from handloop.imaging.arrays import Floats
from handloop.imaging.compiler import kernel

Fingers = tuple[bool, ...]

STRAIGHT = 1.1  # how many times as far from the wrist as its middle joint a stretched tip is
THUMB_AWAY = 0.85  # palm lengths from the thumb's tip to the ring finger's knuckle
THUMB_BESIDE = 0.0  # palm breadths by which a flat hand's thumb lies outside the index knuckle
SLACK = 0.04  # by which a finger must pass any of these to change its state
TOUCHING, WIDE = 0.24, 1.3  # palm lengths between the tips


def read_fingers(
    points: Floats, world: Floats, before: Fingers | None = None
) -> tuple[Fingers, float]:
    """The five flags and the pinch, from landmarks with depths and world landmarks.

    Args:
        before: The last frame's flags, which a finger that is half bent keeps.
    """
    thumb, beside, index, middle, ring, little, gap = measure(points)
    # The depths make a fist look open when its knuckles face the camera. The metres do not.
    index, middle, ring, little = map(
        min, (index, middle, ring, little), measure(world)[2:6], strict=True
    )
    slack = [0.0] * 5 if before is None else [SLACK if out else -SLACK for out in before]
    four = (
        index + slack[1] > STRAIGHT,
        middle + slack[2] > STRAIGHT,
        ring + slack[3] > STRAIGHT,
        little + slack[4] > STRAIGHT,
    )
    thumb_out = thumb + slack[0] > THUMB_AWAY or (all(four) and beside + slack[0] > THUMB_BESIDE)
    return (thumb_out, *four), min(max((WIDE - gap) / (WIDE - TOUCHING), 0.0), 1.0)


@kernel
def measure(points: Floats) -> tuple[float, float, float, float, float, float, float]:
    """What THUMB_AWAY, THUMB_BESIDE, STRAIGHT for each finger and TOUCHING are compared with."""
    breadth = _apart(points, 5, 17)
    # A tilt that the depths understate shortens the palm's length or its breadth, seldom both.
    palm = max(_apart(points, 0, 9), 1.35 * breadth)
    beside = 0.0
    for axis in range(3):
        beside += (points[4, axis] - points[5, axis]) * (points[5, axis] - points[17, axis])
    return (
        _apart(points, 4, 13) / palm,
        beside / breadth**2,
        _apart(points, 0, 8) / _apart(points, 0, 6),
        _apart(points, 0, 12) / _apart(points, 0, 10),
        _apart(points, 0, 16) / _apart(points, 0, 14),
        _apart(points, 0, 20) / _apart(points, 0, 18),
        _apart(points, 4, 8) / palm,
    )


@kernel
def _apart(points: Floats, first: int, second: int) -> float:
    squares = 1e-12
    for axis in range(3):
        squares += (points[first, axis] - points[second, axis]) ** 2
    return math.sqrt(squares)
