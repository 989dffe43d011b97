"""A point that follows the palm, and holds still against tremor and closing fingers."""

import math

from handloop.gestures.shape import Shape

REST_RATE = 2.0  # a second: how fast it creeps to a palm that is close by
SLACK = 0.035  # hand sizes of lag at which that rate has doubled
CLOSING_SLACK = 0.2  # the same while the fingers open or close, which jolts the whole hand
CLOSING = 0.11  # between `Hand.pinch` and its recent mean
PINCH_MEMORY_S = 0.15
TREMOR_SPEED = 0.35  # hand sizes a second, beyond which the palm is on its way somewhere
RATE_PER_SPEED = 100.0  # what each further hand size a second adds to the rate
SPEED_MEMORY_S = 0.06


def share(elapsed_s: float, memory_s: float) -> float:
    """How much of a new value a running mean with that time constant takes on."""
    return 1 - math.exp(-elapsed_s / memory_s)


class Pointer:
    """Two filters of the palm's place, which agree at rest.

    Attributes:
        point: For the cursor. It keeps up with a palm that moves.
        steady: For telling whether the hand is still. It lags, and so takes no pause for a stop.
    """

    def __init__(self, shape: Shape) -> None:
        self.point = self.steady = self._palm = shape.palm
        self._velocity = 0j
        self._usual_pinch = shape.pinch

    def follow(self, shape: Shape, size: float, elapsed_s: float) -> None:
        velocity, self._palm = (shape.palm - self._palm) / elapsed_s, shape.palm
        self._velocity += share(elapsed_s, SPEED_MEMORY_S) * (velocity - self._velocity)
        slack, speed = SLACK, max(abs(self._velocity) / size - TREMOR_SPEED, 0.0)
        if shape.pinch is None or self._usual_pinch is None:
            self._usual_pinch = shape.pinch
        else:
            change = shape.pinch - self._usual_pinch
            self._usual_pinch += share(elapsed_s, PINCH_MEMORY_S) * change
            if abs(change) > CLOSING:
                slack, speed = CLOSING_SLACK, 0.0

        def step(lag: complex, least_rate: float) -> complex:
            rate = least_rate + REST_RATE * (abs(lag) / (slack * size)) ** 2
            return share(elapsed_s, 1 / rate) * lag

        self.steady += step(shape.palm - self.steady, REST_RATE)
        self.point += step(shape.palm - self.point, REST_RATE + RATE_PER_SPEED * speed)
