"""Boxes that turn with what they hold, so that a hand has one size at every angle."""

import math

import numpy as np
from numpy.typing import NDArray

from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import centres, extents
from handloop.imaging.compiler import kernel
from handloop.imaging.crops import UP

Rotated = NDArray[np.float32]
"""(N, 5) as centre x, centre y, length, width, and the direction of the length: from wrist to
fingers, in radians clockwise from +x."""

ELLIPSE = 2.0  # the roundness that best fits the box round a hand's landmarks


def upright(boxes: Boxes) -> Rotated:
    rotated = np.empty((len(boxes), 5), np.float32)
    rotated[:, :2], rotated[:, 2:4], rotated[:, 4] = centres(boxes), extents(boxes)[:, ::-1], UP
    return rotated


def enclosing(boxes: Rotated, roundness: float = ELLIPSE) -> Boxes:
    """The upright box round the ellipse in each or, at a roundness of 1, round its corners."""
    return _enclosing(boxes, roundness)


def rotated_sizes(boxes: Rotated) -> Floats:
    return np.sqrt(boxes[:, 2] * boxes[:, 3])


def corrections_between(boxes: Rotated, right: Rotated) -> Floats:
    """(N, 5): shift right and down in the box's window, log length and log width, all over the
    box's size; and the turn."""
    size = rotated_sizes(boxes)[:, None]
    offset = (right[:, :2] - boxes[:, :2]) / size
    shift = (offset[:, 0] + 1j * offset[:, 1]) * np.exp(-1j * (boxes[:, 4] - UP))
    columns = [shift.real, shift.imag, np.log(right[:, 2:4] / size), right[:, 4] - boxes[:, 4]]
    return np.column_stack(columns).astype(np.float32)


@kernel
def corrected(boxes: Rotated, corrections: Floats) -> Rotated:
    """The inverse of `corrections_between`."""
    moved = np.empty((len(boxes), 5), np.float32)
    for n in range(len(boxes)):
        size, angle = math.sqrt(boxes[n, 2] * boxes[n, 3]), boxes[n, 4]
        right, down = size * corrections[n, 0], size * corrections[n, 1]
        moved[n, 0] = boxes[n, 0] - right * math.sin(angle) - down * math.cos(angle)
        moved[n, 1] = boxes[n, 1] + right * math.cos(angle) - down * math.sin(angle)
        for side in (2, 3):
            moved[n, side] = size * math.exp(min(max(corrections[n, side], -1), 1))
        moved[n, 4] = angle + corrections[n, 4]
    return moved


@kernel
def _enclosing(boxes: Rotated, roundness: float) -> Boxes:
    result = np.empty((len(boxes), 4), np.float32)
    for n in range(len(boxes)):
        along, across = abs(math.cos(boxes[n, 4])), abs(math.sin(boxes[n, 4]))
        for axis in range(2):
            power = (boxes[n, 2] * along) ** roundness + (boxes[n, 3] * across) ** roundness
            half = power ** (1 / roundness) / 2
            result[n, axis], result[n, axis + 2] = boxes[n, axis] - half, boxes[n, axis] + half
            along, across = across, along
    return result
