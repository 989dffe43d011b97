"""The shape of a hand, from its landmarks."""

import math

import cv2
import numpy as np

from handloop.imaging.arrays import Bytes, Floats
from handloop.imaging.compiler import kernel
from handloop.tracking.cues.maps import WINDOW, Window

POINTS = 32
FINGER = 0.08  # half its width, in hand sizes
PALM = [0, 1, 2, 5, 9, 13, 17]


def hand_mask(landmarks: Floats, window: Window) -> Bytes:
    """The palm and fingers on a window's grid."""
    points = ((landmarks - window.origin) / window.step).astype(np.int32)
    mask = np.zeros((WINDOW, WINDOW), np.uint8)
    cv2.fillPoly(mask, [points[PALM]], [1])
    return cv2.polylines(mask, points[1:].reshape(5, 4, 2), False, [1], 2)


@kernel
def hand_contour(landmarks: Floats, size: float) -> Floats:
    """(POINTS, 2): the landmarks' convex hull, grown by half a finger's width."""
    contour = np.empty((POINTS, 2), np.float32)
    for k in range(POINTS):
        cos, sin = math.cos(2 * math.pi * k / POINTS), math.sin(2 * math.pi * k / POINTS)
        best, farthest = 0, -1e30
        for n in range(len(landmarks)):
            along = cos * landmarks[n, 0] + sin * landmarks[n, 1]
            if along > farthest:
                best, farthest = n, along
        contour[k, 0] = landmarks[best, 0] + FINGER * size * cos
        contour[k, 1] = landmarks[best, 1] + FINGER * size * sin
    return contour
