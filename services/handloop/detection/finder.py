"""How the tracker and the still detector see detection, whichever profile does the work."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from handloop.detection.forest.priors import LeafPriors, Lesson
from handloop.imaging.arrays import Boxes, FloatImage, Floats, Image
from handloop.imaging.boxes import as_boxes, centres, covered, ious, sizes
from handloop.imaging.frame import Frame
from handloop_types import Side

NESTED, NESTED_SCORE = 0.75, 0.88  # the share of one box in the other, and a poor score
ALIKE = 0.16  # hand sizes between two readings' landmarks, by axis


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
    guessed: bool = False
    """Whether the landmarks are a guess, fitted into the box for want of better."""
    support: float = math.nan
    """The proposal net's own score for it. In a query, NaN asks for a fresh one."""

    def scaled(self, factors: Floats) -> Sighting:
        landmarks = None if self.landmarks is None else self.landmarks * factors
        return self._with((self.box.reshape(2, 2) * factors).ravel(), landmarks)

    def shifted(self, shift: Floats) -> Sighting:
        landmarks = None if self.landmarks is None else self.landmarks + shift
        return self._with((self.box.reshape(2, 2) + shift).ravel(), landmarks)

    def fitted_to(self, box: Boxes) -> Sighting:
        """The same hand in another box. Its landmarks move and grow, but keep their shape."""
        if self.landmarks is None:
            return self._with(box, None)
        growth = sizes(box) / sizes(self.box)
        return self._with(box, centres(box) + growth * (self.landmarks - centres(self.box)))

    def _with(self, box: Boxes, landmarks: Floats | None) -> Sighting:
        rest = self.rightness, self.guessed, self.support
        return Sighting(box, self.score, self.angle, landmarks, *rest)


@dataclass(frozen=True, eq=False)
class Query:
    """What the tracker wants to know about one frame."""

    expected: Sequence[Sighting]
    """Where to look for tracked hands, with what was last seen of each."""
    carried: Sequence[Sighting]
    """Tracked hands that need no look."""
    search: bool
    """Whether to look everywhere else too."""
    motion: FloatImage
    """A coarse map of the whole frame, 0 to 1."""
    use_priors: bool = True


@dataclass(frozen=True, eq=False)
class Survey:
    """What one frame's detection found."""

    sightings: list[Sighting]
    votes: FloatImage | None = None
    """A coarse map of the whole frame, 0 to 1, of where a hand's centre is likely."""
    blind: bool = False
    """Whether detection could not be asked, so that finding nothing means nothing."""


class Surveyor(Protocol):
    """Detection for one stream of frames, here or on a server. It holds that stream's priors."""

    priors: LeafPriors

    def survey(self, frame: Frame, query: Query) -> Survey:
        """Answer a query, with the best sighting first."""

    def learn(self, hands: Sequence[Floats], undecided: Boxes, elapsed_s: float) -> Lesson | None:
        """Hear the verdict on the last search: the outlines of hands, and boxes still in doubt."""


class Finder(Surveyor, Protocol):
    """Detection in this process."""

    still_threshold: float
    """The score from which a sighting in a still is reported by default."""

    def in_still(self, image: Image, min_score: float) -> list[Sighting]:
        """Search a picture thoroughly. Results are in its own pixels, best first."""

    def warm_up(self, frame: Frame) -> None:
        """Run whatever a survey of a frame with no hands does not reach."""


def side_of(rightness: float, mirror: bool = False) -> Side:
    return "right" if (rightness > 0.5) != mirror else "left"


def same_hand(first: Sighting, second: Sighting) -> bool:
    """Two hands can share a box, but not their landmarks."""
    iou = ious(first.box, second.box)[0, 0]
    if iou > 0.1 and min(first.score, second.score) < NESTED_SCORE:
        # A poor reading round or within a hand has taken in the arm, or left out the fingers.
        both = boxes_of([first, second])
        if covered(both, both)[[0, 1], [1, 0]].max() > NESTED:
            return True
    if first.guessed or second.guessed or first.landmarks is None or second.landmarks is None:
        return iou > 0.5
    return iou > 0.3 and np.abs(first.landmarks - second.landmarks).mean() < ALIKE * sizes(
        first.box
    )


def boxes_of(sightings: Sequence[Sighting]) -> Boxes:
    return as_boxes([sighting.box for sighting in sightings])
