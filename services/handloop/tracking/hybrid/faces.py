"""The faces in view. One says how large its person's hands are, and which two are a pair."""

import math
from dataclasses import dataclass

from handloop.detection.neural.views import View
from handloop.imaging.arrays import Boxes
from handloop.imaging.boxes import centre_and_size
from handloop.imaging.frame import Frame

KEPT_S = 1.0  # a hand often hides its own face for a moment
ARM = 5.0  # face sizes


@dataclass(eq=False)
class Face:
    """In working pixels."""

    x: float
    y: float
    size: float
    colour: tuple[float, ...]
    brow: tuple[float, ...]
    """The colour between the eyes, which a face mask leaves bare."""
    seen_s: float
    searched_s: float = -math.inf
    """When its surroundings were last searched closely enough to find its hands."""


class Faces:
    def __init__(self) -> None:
        self.known: list[Face] = []

    def update(self, frame: Frame, view: View, boxes: Boxes, now_s: float) -> None:
        for x, y, size in map(centre_and_size, boxes):
            colour = frame.colour_at(x, y, 0.25 * size)
            brow = frame.colour_at(x, y - 0.3 * size, 0.1 * size)
            same = (f for f in self.known if math.hypot(f.x - x, f.y - y) < max(size, f.size) * 0.7)
            if face := next(same, None):
                face.x, face.y, face.size, face.colour, face.seen_s = x, y, size, colour, now_s
                face.brow = brow
            else:
                self.known.append(Face(x, y, size, colour, brow, now_s))
        self.known = [
            f for f in self.known if now_s - f.seen_s < KEPT_S or not view.holds(f.x, f.y)
        ]

    def owner(self, x: float, y: float) -> Face | None:
        """The face whose shoulders are nearest to a hand, if any is within reach."""
        best, least = None, ARM
        for face in self.known:
            if (apart := math.hypot(x - face.x, y - face.y - face.size) / face.size) < least:
                best, least = face, apart
        return best
