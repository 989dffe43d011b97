"""Where the detector last found faces, and how a track compares with them."""

import math

import numpy as np

from handloop.imaging.arrays import Boxes
from handloop.imaging.boxes import as_boxes, centres, covered, grown, sizes

MEMORY_S = 3.0  # a hand in front of a face hides it from the detector
HEAD = 1.5  # face sizes, with the ears, hair and neck
HAND = 0.7  # face sizes
UNKNOWN_MISMATCH, MOST_MISMATCH = 0.3, 0.7


class Faces:
    def __init__(self) -> None:
        self._boxes, self._seen_s = as_boxes([]), -math.inf

    @property
    def hand_size(self) -> float | None:
        """What the clearest face's owner would have."""
        return HAND * float(sizes(self._boxes[0])) if len(self._boxes) else None

    def update(self, found: Boxes, now_s: float) -> None:
        if len(found) or now_s - self._seen_s > MEMORY_S:
            self._boxes, self._seen_s = found, now_s

    def compare(self, box: Boxes) -> tuple[float, float]:
        """The share of a box on the nearest head, and how ill its size fits, as a log."""
        if not len(self._boxes):
            return 0.0, UNKNOWN_MISMATCH
        nearest = self._boxes[np.abs(centres(self._boxes) - centres(box)).sum(axis=1).argmin()]
        mismatch = abs(math.log(sizes(box) / (HAND * sizes(nearest))))
        return covered(box, grown(nearest, HEAD)).item(), min(mismatch, MOST_MISMATCH)
