"""Pick the corners in an object's box that most likely lie on the object."""

import math

import numpy as np

from handloop.flow.matching import MARGIN_PX
from handloop.imaging.arrays import Floats, Image, Ints
from handloop.imaging.compiler import kernel

CLEAR_CHANGE = 4.0  # grey levels between frames at which a corner counts as half moved


def on_object(
    before: Image, after: Image, points: Ints, offset: tuple[int, int], count: int
) -> Ints:
    """At most `count` of the points, favouring the middle of the box and pixels that changed.

    A hand has weaker corners than the clutter behind it, so the strongest would report the
    motion of the background. Where nothing changed, the middle alone decides.

    Args:
        before: The box and MARGIN_PX all round.
        offset: What turns the pixels of `before` into those of `after`.
    """
    doubts = _doubts(before, after, points, *offset)
    return points.take(doubts.argsort(kind="stable")[:count], axis=0)


@kernel
def _doubts(before: Image, after: Image, points: Ints, offset_x: int, offset_y: int) -> Floats:
    height, width = before.shape
    doubts = np.empty(len(points), np.float32)
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        change = 0.0
        for row in range(y - 2, y + 3):
            for column in range(x - 2, x + 3):
                later = after[row + offset_y, column + offset_x]
                change += abs(float(before[row, column]) - float(later))
        across = (2 * x + 1 - width) / (width - 2 * MARGIN_PX)
        down = (2 * y + 1 - height) / (height - 2 * MARGIN_PX)
        stillness = 1 + CLEAR_CHANGE / (1 + change / 25)
        doubts[i] = stillness * math.exp(across * across + down * down)
    return doubts
