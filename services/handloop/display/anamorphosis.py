"""The cone's inverse map: which point of the picture each panel pixel appears at.

A cone is flat along each line through its apex, so light reflects as in the tangent plane at some
azimuth. The right azimuth is the one whose plane puts the reflection on that very line. With n the
plane's normal and t its level direction, eye E and pixel D then satisfy

    (D.t)(E.n) + (E.t)(D.n) = 0.

That is a quartic in the tangent of half the azimuth, with one root between the eye's azimuth and
the pixel's at which both lie outside the plane.
"""

import math

from handloop.display.rays import Owners
from handloop.imaging.arrays import Doubles, FloatImage
from handloop.imaging.compiler import kernel

_MAX_STEPS = 40
_CLOSE = 1e-5  # Newton's next step would be about its square


@kernel
def invert_cone(
    to_mm: Doubles,
    slope: float,
    apex_z: float,
    eyes: Doubles,
    cameras: Doubles,
    places: FloatImage,
    owners: Owners,
) -> None:
    """Fill in places and owners. A pixel that its viewer cannot see has no owner.

    Args:
        to_mm: (3, 3) from a pixel's column and row.
        slope: The cone's radius over its height.
        eyes: (N, 3) from the apex.
        cameras: (N, 3, 3) from a direction of sight to a homogeneous place.
    """
    ranges = (eyes[:, 0] ** 2 + eyes[:, 1] ** 2) ** 0.5
    heading_x, heading_y = eyes[:, 0] / ranges, eyes[:, 1] / ranges
    # Half-angle tangents of the azimuths at which each eye sees the cone's outline.
    horizons = ((ranges - slope * eyes[:, 2]) / (ranges + slope * eyes[:, 2])) ** 0.5
    for row in range(owners.shape[0]):
        half = 0.0
        for column in range(owners.shape[1]):
            x = to_mm[0, 0] * column + to_mm[0, 1] * row + to_mm[0, 2]
            y = to_mm[1, 0] * column + to_mm[1, 1] * row + to_mm[1, 2]
            viewer = 0
            for other in range(1, len(eyes)):
                if x * (heading_x[other] - heading_x[viewer]) > y * (
                    heading_y[viewer] - heading_y[other]
                ):
                    viewer = other
            cos_e, sin_e = heading_x[viewer], heading_y[viewer]
            ahead, aside = x * cos_e + y * sin_e, y * cos_e - x * sin_e
            eye_lift = slope * eyes[viewer, 2]
            top = min(horizons[viewer], abs(aside) / (math.sqrt(x * x + y * y) + ahead + 1e-12))
            half = _azimuth(ahead, abs(aside), -slope * apex_z, ranges[viewer], eye_lift, half, top)
            scale = 1 / (1 + half * half)
            cos, sin = (1 - half * half) * scale, math.copysign(2 * half * scale, aside)
            depth = ahead * cos + aside * sin + slope * apex_z
            if not (depth > 0 and ranges[viewer] * cos > eye_lift):
                owners[row, column] = -1
                continue
            depth *= 2 / (1 + slope * slope)
            sight_x = x - depth * (cos * cos_e - sin * sin_e) - eyes[viewer, 0]
            sight_y = y - depth * (cos * sin_e + sin * cos_e) - eyes[viewer, 1]
            sight_z = depth * slope - apex_z - eyes[viewer, 2]
            far = _dot(cameras, viewer, 2, sight_x, sight_y, sight_z)
            places[row, column, 0] = _dot(cameras, viewer, 0, sight_x, sight_y, sight_z) / far
            places[row, column, 1] = _dot(cameras, viewer, 1, sight_x, sight_y, sight_z) / far
            owners[row, column] = viewer if far > 0 else -1


@kernel
def _dot(matrices: Doubles, index: int, row: int, x: float, y: float, z: float) -> float:
    return matrices[index, row, 0] * x + matrices[index, row, 1] * y + matrices[index, row, 2] * z


@kernel
def _azimuth(
    x: float, y: float, lift: float, eye: float, eye_lift: float, guess: float, high: float
) -> float:
    """The root from 0 to `high`, for an eye on the x axis. A lift is a height times the slope."""
    lifts = 2 * (x * eye_lift + eye * lift)
    c0, c1, c2 = y * (eye - eye_lift), lifts - 4 * x * eye, -6 * y * eye
    c3, c4 = lifts + 4 * x * eye, y * (eye + eye_lift)
    low, root = 0.0, min(guess, high)
    for _ in range(_MAX_STEPS):
        value = c0 + root * (c1 + root * (c2 + root * (c3 + root * c4)))
        step = value / (c1 + root * (2 * c2 + root * (3 * c3 + root * 4 * c4)))
        if abs(step) < _CLOSE:
            return root - step
        low, high = (root, high) if value > 0 else (low, root)
        if high - low < _CLOSE**2:
            break
        root = root - step if low < root - step < high else (low + high) / 2
    return root
