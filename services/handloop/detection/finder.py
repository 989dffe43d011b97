"""How the tracker and the still detector see detection, whichever profile does the work."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from handloop.imaging.arrays import Boxes, FloatImage, Floats, Image
from handloop.imaging.boxes import as_boxes
from handloop.imaging.frame import Frame


@dataclass(frozen=True, eq=False)
class Sighting:
    """Something that may be a hand, in working pixels."""

    box: Boxes
    """(4,)"""
    score: float
    """From 0 to 1."""
    angle: float = math.nan
    """Direction from wrist to fingers, radians clockwise from +x."""
    landmarks: Floats | None = None
    rightness: float = 0.5
    """The probability that it is a right hand, if the picture is not mirrored."""


@dataclass(frozen=True, eq=False)
class Survey:
    """What one frame's detection found."""

    sightings: list[Sighting]
    votes: FloatImage | None = None
    """A coarse map of the whole frame, 0 to 1, of where a hand's centre is likely."""


class Finder(Protocol):
    """Detection for one stream of frames. It holds that stream's leaf priors."""

    still_threshold: float
    """The score from which a sighting in a still is reported by default."""

    def in_still(self, image: Image, min_score: float) -> list[Sighting]:
        """Search a picture thoroughly. Results are in its own pixels, best first."""

    def survey(self, frame: Frame, expected: Sequence[Sighting], search: bool) -> Survey:
        """Look where hands are expected and, if `search`, everywhere else."""

    def learn(self, hands: Sequence[Floats], undecided: Boxes, elapsed_s: float) -> None:
        """Hear the verdict on the last search: the outlines of hands, and boxes still in doubt."""


def boxes_of(sightings: Sequence[Sighting]) -> Boxes:
    return as_boxes([sighting.box for sighting in sightings])
