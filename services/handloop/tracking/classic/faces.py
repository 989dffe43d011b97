"""Where the detector last found faces, and how a track compares with them."""

import math

from handloop.detection.forest.faces import HAND, beside_faces
from handloop.imaging.arrays import Boxes
from handloop.imaging.boxes import as_boxes, sizes

MEMORY_S = 3.0  # a hand in front of a face hides it from the detector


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
        return beside_faces(box, self._boxes)
