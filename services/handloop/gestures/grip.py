"""Whether a hand is moving something, or going back to take hold of it again."""

import math

from handloop.gestures.shape import Shape

DRAG = 0.4  # hand sizes that a pinch moves to be a drag
DRAG_S = 0.2  # for which it then stays closed, as the bunched fingers of a flick do not
REGRIP_S = 1.2  # after a drag, in which the hand goes back


class Grip:
    def __init__(self, shape: Shape, now_s: float) -> None:
        self._place, self._there_s, self._dragged_s = shape.palm, now_s, -math.inf

    def update(self, shape: Shape, size: float, pinching: bool, now_s: float) -> bool:
        """Take a frame in which the hand was seen, and say whether it is too busy to swipe."""
        closed = pinching and not shape.letting_go
        if not pinching:
            self._place = shape.palm
        if abs(shape.palm - self._place) < DRAG * size:
            self._there_s = now_s
        elif closed and now_s - self._there_s > DRAG_S:
            self._dragged_s = now_s
        # No flick starts from a pinch with the other fingers out.
        return (closed and shape.flat) or now_s - self._dragged_s < REGRIP_S
