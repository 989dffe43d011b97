"""What one tracker can hand to another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handloop.detection.forest.priors import LeafPriors
from handloop.imaging.arrays import Boxes, Doubles, Floats
from handloop.tracking.cues.colour import ColourModels


@dataclass(frozen=True)
class Progress:
    """The highest hand ID and event number so far, and the number of frames."""

    hand_id: int = 0
    event: int = 0
    frames: int = 0


@dataclass(frozen=True, eq=False)
class KnownHand:
    id: int
    box: Boxes
    rightness: float


@dataclass(frozen=True, eq=False)
class Learning:
    """The arrays of `ColourModels` and `LeafPriors`."""

    slow: Floats
    fast: Floats
    trust: float
    seconds: Floats
    totals: Doubles

    @classmethod
    def of(cls, colours: ColourModels, priors: LeafPriors) -> Learning:
        own = colours.slow.copy(), colours.fast.copy(), colours.trust
        return cls(*own, priors.seconds.copy(), priors.totals.copy())

    def add_to(self, colours: ColourModels, priors: LeafPriors) -> None:
        """Maxima, not sums, so that hearing the same thing twice changes nothing."""
        if self.slow.any():
            colours.replace(self.slow, self.fast, self.trust)
        seconds = np.maximum(priors.seconds, self.seconds)
        priors.replace(seconds, np.maximum(priors.totals, self.totals))


@dataclass(frozen=True, eq=False)
class Memory:
    progress: Progress
    learning: Learning
    size: tuple[int, int]
    """Of the working picture that the hands' boxes are in."""
    hands: Sequence[KnownHand]
