"""The stretch and turn of the line between two pinching hands."""

import cmath

from handloop.gestures.actor import Actor

CLOSEST = 0.3  # hand sizes; between hands that touch, the line's length and angle are noise


class Zoom:
    def __init__(self, first: Actor, second: Actor) -> None:
        self.first, self.second = first, second
        self.scale, self.rotation = 1.0, 0.0
        self._line = second.pointer.point - first.pointer.point
        self._shortest = CLOSEST * first.size
        self._start_length = max(abs(self._line), self._shortest)

    @property
    def middle(self) -> complex:
        return (self.first.pointer.point + self.second.pointer.point) / 2

    def update(self) -> None:
        line = self.second.pointer.point - self.first.pointer.point
        self.scale = max(abs(line), self._shortest) / self._start_length
        if min(abs(line), abs(self._line)) > self._shortest:
            # Summed step by step, so that it can pass half a turn.
            self.rotation += cmath.phase(line / self._line)
        self._line = line
