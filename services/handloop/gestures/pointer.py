"""A point that follows the palm, and holds still against tremor and closing fingers."""

from __future__ import annotations

import math

from handloop.gestures.shape import Shape

REST_RATE = 2.0  # a second: how fast it creeps to a palm that is close by
SLACK = 0.035  # hand sizes of lag at which that rate has doubled
CLOSING_SLACK = 0.2  # the same while the fingers open or close, which jolts the whole hand
CLOSING = 0.11  # between `Hand.pinch` and its recent mean
PINCH_MEMORY_S = 0.15


def share(elapsed_s: float, memory_s: float) -> float:
    """How much of a new value a running mean with that time constant takes on."""
    return 1 - math.exp(-elapsed_s / memory_s)


class Pointer:
    def __init__(self, shape: Shape) -> None:
        self.point = shape.palm
        self._usual_pinch = shape.pinch

    def follow(self, shape: Shape, size: float, elapsed_s: float) -> None:
        slack = SLACK
        if shape.pinch is None or self._usual_pinch is None:
            self._usual_pinch = shape.pinch
        else:
            change = shape.pinch - self._usual_pinch
            self._usual_pinch += share(elapsed_s, PINCH_MEMORY_S) * change
            if abs(change) > CLOSING:
                slack = CLOSING_SLACK
        lag = shape.palm - self.point
        rate = REST_RATE * (1 + (abs(lag) / (slack * size)) ** 2)
        self.point += share(elapsed_s, 1 / rate) * lag
