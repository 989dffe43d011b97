"""A hand's outline: a CamShift ellipse, pulled onto the hand's edge (thesis ch. 4, 3.5.1)."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from handloop.imaging.arrays import Boxes, Bytes, FloatImage, Floats
from handloop.imaging.compiler import kernel
from handloop.tracking.cues.maps import HAND, WINDOW, Window

POINTS = 32
REACH = int(0.35 * HAND)  # cells that a point may move along its normal, either way
_SUBPIXEL_BITS = 4


@dataclass(frozen=True, eq=False)
class Outline:
    points: Floats
    """(POINTS, 2) in working pixels."""
    mask: Bytes
    """The inside, on the window's grid."""
    fill: float
    """Its area over the box's."""


def find_outline(window: Window, box: Boxes) -> Outline:
    corners = (box.reshape(2, 2) - window.origin) / window.step
    x0, y0 = corners[0].clip(0, WINDOW - 2).astype(int).tolist()
    x1, y1 = (corners[1].clip((x0 + 1, y0 + 1), WINDOW - 1).astype(int) + 1).tolist()
    # What lies outside the box is arm or face, and must not draw the ellipse out.
    boxed = np.zeros((WINDOW, WINDOW), np.float32)
    boxed[y0:y1, x0:x1] = window.skin[y0:y1, x0:x1] + window.likelihood[y0:y1, x0:x1] + 1e-3
    start, once = (x0, y0, x1 - x0, y1 - y0), (cv2.TERM_CRITERIA_COUNT, 1, 0)
    ((x, y), (width, height), degrees), _ = cv2.CamShift(boxed, start, once)
    points = _fit_contour(boxed, x, y, width / 2, height / 2, math.radians(degrees))
    mask = np.zeros((WINDOW, WINDOW), np.uint8)
    fixed_point = ((points - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.fillPoly(mask, [fixed_point], [1], shift=_SUBPIXEL_BITS)
    fill = cv2.contourArea(points) / ((x1 - x0) * (y1 - y0))
    return Outline(window.origin + np.float32(window.step) * points, mask, fill)


@kernel
def _fit_contour(
    skin: FloatImage, x: float, y: float, half_width: float, half_height: float, turn: float
) -> Floats:
    """Move each point to where the mean inside it most exceeds the mean outside, then smooth."""
    moved, sums = np.empty((POINTS, 2)), np.zeros(2 * REACH + 2)
    for k in range(POINTS):
        cos, sin = math.cos(2 * math.pi * k / POINTS), math.sin(2 * math.pi * k / POINTS)
        u, v = half_width * cos, half_height * sin
        start_x = x + u * math.cos(turn) - v * math.sin(turn)
        start_y = y + u * math.sin(turn) + v * math.cos(turn)
        normal = turn + math.atan2(half_width * sin, half_height * cos)
        dx, dy = math.cos(normal), math.sin(normal)
        for s in range(2 * REACH + 1):
            i, j = int(start_x + (s - REACH) * dx), int(start_y + (s - REACH) * dy)
            sums[s + 1] = sums[s] + (skin[j, i] if 0 <= i < WINDOW and 0 <= j < WINDOW else 0.0)
        best, best_drop = REACH, 0.0
        for s in range(2, 2 * REACH):
            drop = sums[s] / s - (sums[-1] - sums[s]) / (2 * REACH + 1 - s)
            # A mean of few samples is noisy, and would otherwise win at the line's ends.
            drop *= math.sqrt(s * (2 * REACH + 1 - s))
            if drop > best_drop:
                best, best_drop = s, drop
        along = best - REACH - 0.5
        moved[k, 0], moved[k, 1] = start_x + along * dx, start_y + along * dy
    points = np.empty((POINTS, 2), np.float32)
    for k in range(POINTS):
        for axis in range(2):
            sides = moved[k - 1, axis] + moved[k + 1 - POINTS, axis]
            points[k, axis] = 0.25 * sides + 0.5 * moved[k, axis]
    return points
