"""What a profile must do for the tracker: find hands, and follow them from frame to frame."""

from typing import Protocol

from handloop.detection.forest.priors import LeafPriors
from handloop.imaging.arrays import Floats
from handloop.imaging.frame import Frame
from handloop.tracking.clock import Clock
from handloop.tracking.track import Track


class Follower(Protocol):
    priors: LeafPriors

    @property
    def tracks(self) -> list[Track]:
        """Oldest first, with candidates, and those that ended in the last frame."""

    def follow(self, frame: Frame, clock: Clock, awaited: bool) -> list[str]:
        """Bring every track up to this frame. Returns the services that gave no answer.

        Args:
            awaited: Whether a hand has just been lost, so that a new one is no surprise.
        """

    def face_colours(self, now_s: float) -> list[tuple[float, ...]]:
        """The BGR of each face that was found in this frame."""

    def astray(self) -> list[Track]:
        """The hands that may have slipped from their tracks, whose IDs a new track may claim."""

    def stretch(self, factors: Floats) -> None:
        """Move to frames of another size."""

    def clear(self) -> None:
        """Drop every track."""

    def warm_up(self, frame: Frame, clock: Clock) -> None:
        """Run the kernels that only a hand in view would. It spoils the follower."""
