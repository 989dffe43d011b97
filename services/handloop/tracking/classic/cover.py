"""Whether a hand is in clear view, or has something in front of it."""

import math

import numpy as np

from handloop.imaging.arrays import Boxes
from handloop.imaging.boxes import extents

SKIN_S, EXTENT_S = 1.0, 1.5  # time constants of what is usual
COVERED = 0.5  # a box with less than this of its usual skin has something in front of it
CLEAR_SKIN, CLEAR_EXTENT = 0.8, 0.9  # a hand that is going behind something gets narrower first


class Cover:
    """One track's view of its hand.

    Attributes:
        clear: Whether the hand was seen whole in the last frame.
        box: Where it last was so.
    """

    def __init__(self, box: Boxes) -> None:
        self.clear, self.box = True, box
        self._usual_skin, self._usual_extent = 0.0, extents(box)

    def hides(self, skin: float) -> bool:
        return skin < COVERED * self._usual_skin

    def is_whole(self, seen: Boxes, expected: Boxes, skin: float, elapsed_s: float) -> bool:
        """Take in a sighting, and say if it has as much skin and breadth as usual."""
        self._usual_skin = max(skin, self._usual_skin * math.exp(-elapsed_s / SKIN_S))
        faded = self._usual_extent * np.float32(math.exp(-elapsed_s / EXTENT_S))
        self._usual_extent = np.maximum(extents(expected), faded)
        broad = min((extents(seen) / self._usual_extent).tolist()) > CLEAR_EXTENT
        return broad and skin >= CLEAR_SKIN * self._usual_skin

    def note(self, clear: bool, box: Boxes) -> None:
        self.clear = clear
        if clear:
            self.box = box
