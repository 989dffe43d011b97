"""Whether a hand is in clear view, and where it was heading when it last was."""

from __future__ import annotations

import math

import numpy as np

from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import extents, sizes

SKIN_S, EXTENT_S = 1.0, 1.5  # time constants of what is usual
COVERED = 0.5  # a box with less than this of its usual skin has something in front of it
CLEAR_SKIN, CLEAR_EXTENT = 0.8, 0.9  # a hand that is going behind something gets narrower first
STEADY = 5.0  # hand sizes a second. A faster hand that vanishes is blurred, not hidden.


class Cover:
    """One track's view of its hand.

    Attributes:
        clear: Whether the hand was seen whole in the last frame.
        behind: Whether it has been hidden since it was last clear.
        box: Where it was then.
    """

    def __init__(self, box: Boxes, now_s: float) -> None:
        self.clear, self.behind = True, False
        self.box, self._velocity, self._clear_s = box, np.zeros(2, np.float32), now_s
        self._usual_skin, self._usual_extent = 0.0, extents(box)

    @property
    def steady(self) -> bool:
        return math.hypot(*self._velocity.tolist()) < STEADY * float(sizes(self.box))

    def hides(self, skin: float) -> bool:
        return skin < COVERED * self._usual_skin

    def is_whole(self, seen: Boxes, expected: Boxes, skin: float, elapsed_s: float) -> bool:
        """Take in a sighting, and say if it has as much skin and breadth as usual."""
        self._usual_skin = max(skin, self._usual_skin * math.exp(-elapsed_s / SKIN_S))
        faded = self._usual_extent * np.float32(math.exp(-elapsed_s / EXTENT_S))
        self._usual_extent = np.maximum(extents(expected), faded)
        broad = min((extents(seen) / self._usual_extent).tolist()) > CLEAR_EXTENT
        return broad and skin >= CLEAR_SKIN * self._usual_skin

    def note(self, clear: bool, hidden: bool, box: Boxes, velocity: Floats, now_s: float) -> None:
        self.clear, self.behind = clear, (self.behind or hidden) and not clear
        if clear:
            self.box, self._velocity, self._clear_s = box, velocity, now_s

    def coasted(self, now_s: float, coast_s: float) -> tuple[Boxes, Floats]:
        """The box and velocity of a hand that has been slowing down since it was last clear."""
        kept = math.exp(-(now_s - self._clear_s) / coast_s)
        move = self._velocity * np.float32(coast_s * (1 - kept))
        return self.box + np.concatenate([move, move]), self._velocity * np.float32(kept)
