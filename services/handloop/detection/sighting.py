"""What either detector says it has seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import as_boxes, centres, sizes
from handloop_types import Side


@dataclass(frozen=True, eq=False)
class Sighting:
    """Something that may be a hand."""

    box: Boxes
    """(4,)"""
    score: float
    """From 0 to 1."""
    angle: float = math.nan
    """Direction from wrist to fingers, radians clockwise from +x."""
    landmarks: Floats | None = None
    rightness: float = 0.5
    """The probability that it is a right hand, if the picture is not mirrored."""
    solid: Floats | None = None
    """The landmark net's own 3D answer, as `poses.solid.in_3d` takes it. Moving leaves it alone."""

    def scaled(self, factors: Floats) -> Sighting:
        landmarks = None if self.landmarks is None else self.landmarks * factors
        return replace(self, box=(self.box.reshape(2, 2) * factors).ravel(), landmarks=landmarks)

    def fitted_to(self, box: Boxes) -> Sighting:
        """The same hand in another box. Its landmarks move and grow, but keep their shape."""
        if self.landmarks is None:
            return replace(self, box=box)
        growth = sizes(box) / sizes(self.box)
        landmarks = centres(box) + growth * (self.landmarks - centres(self.box))
        return replace(self, box=box, landmarks=landmarks)


def side_of(rightness: float, mirror: bool = False) -> Side:
    return "right" if (rightness > 0.5) != mirror else "left"


def side_conflict(first: float, second: float) -> float:
    """From 0 to 1: how surely hands of these two rightnesses are not the same one."""
    return max(0.0, (1 - 2 * first) * (2 * second - 1))


def logit(score: float) -> float:
    """Log odds, bounded so that a net that is sure and wrong can be outvoted."""
    return math.log((score + 0.02) / (1.02 - score))


def boxes_of(sightings: Sequence[Sighting]) -> Boxes:
    return as_boxes([sighting.box for sighting in sightings])
