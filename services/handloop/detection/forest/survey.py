"""How the classic tracker sees its detector, in this process or on a server."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from handloop.detection.forest.priors import LeafCounts, LeafPriors
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Boxes, FloatImage, Floats
from handloop.imaging.boxes import as_boxes
from handloop.imaging.frame import Frame


@dataclass(frozen=True, eq=False)
class Query:
    """What the tracker wants to know about one frame."""

    expected: Boxes
    """Where to look for tracked hands."""
    search: bool
    """Whether to look everywhere else too."""
    use_priors: bool = True


@dataclass(frozen=True, eq=False)
class Survey:
    """What one frame's detection found."""

    sightings: list[Sighting]
    votes: FloatImage | None = None
    """A coarse map of the whole frame, 0 to 1, of where a hand's centre is likely."""
    blind: bool = False
    """Whether detection could not be asked, so that finding nothing means nothing."""
    faces: Boxes = field(default_factory=lambda: as_boxes([]))
    """After a search, best first."""


class ForestSource(Protocol):
    """The forest detector for one stream of frames. It holds that stream's priors."""

    priors: LeafPriors

    def survey(self, frame: Frame, query: Query) -> Survey:
        """Answer a query, with the best sighting first."""

    def learn(
        self, hands: Sequence[Floats], undecided: Boxes, elapsed_s: float
    ) -> LeafCounts | None:
        """Hear the verdict on the last search: the outlines of hands, and boxes still in doubt."""
