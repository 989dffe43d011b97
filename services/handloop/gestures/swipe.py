"""Quick, straight strokes.

A stroke is judged when it ends, because until then it looks just like a hand on its way out.
"""

from __future__ import annotations

import math
from collections import deque

from handloop_types import Direction

MOVING = 1.5  # hand sizes a second, at which a stroke starts and ends
BRISK = 3.0  # hand sizes a second, over the whole stroke
SPEED_SPAN_S = 0.09  # speed is taken over at least this long, to see past jitter
SLANT = 0.65  # the most that a stroke may go across, for each unit along
RETURN_S = 1.5  # within this of a swipe, the way back is not another

_AXES: dict[Direction, complex] = {"left": -1, "right": 1, "up": -1j, "down": 1j}


class Swipe:
    def __init__(self, length: float) -> None:
        self._length = length
        self._trail: deque[tuple[float, complex]] = deque()
        self._start: tuple[float, complex] | None = None
        self._counts = False
        self._swiped_s, self._axis = -math.inf, 0j

    @property
    def under_way(self) -> bool:
        return self._start is not None

    def returning(self, now_s: float) -> bool:
        """Whether the hand may still be on its way back from a swipe."""
        return now_s - self._swiped_s < RETURN_S

    def update(self, palm: complex, size: float, allowed: bool, now_s: float) -> Direction | None:
        """Take a frame in which the hand was seen. A swipe must be `allowed` from start to end."""
        trail = self._trail
        trail.append((now_s, palm))
        while len(trail) > 2 and now_s - trail[1][0] >= SPEED_SPAN_S:
            trail.popleft()
        then_s, before = trail[0]
        if then_s == now_s:
            return None
        velocity = (palm - before) / (size * (now_s - then_s))
        if self._start is None:
            if abs(velocity) > MOVING:
                self._start, self._counts = trail[-2], allowed
            return None
        self._counts &= allowed
        start_s, start = self._start
        stroke = (before - start) / size
        onward = (palm - start).conjugate()
        if (velocity * onward).real > MOVING * abs(onward):
            return None
        self._start = None
        return self._judge(stroke, start_s, then_s) if self._counts else None

    def _judge(self, stroke: complex, start_s: float, end_s: float) -> Direction | None:
        if abs(stroke) < max(self._length, BRISK * (end_s - start_s)):
            return None
        for direction, axis in _AXES.items():
            turned = stroke / axis
            if abs(turned.imag) < SLANT * turned.real:
                if axis == -self._axis and self.returning(start_s):
                    self._axis = 0j
                    return None
                self._swiped_s, self._axis = end_s, axis
                return direction
        return None
