"""What is known of one thing that is being followed, in either profile."""

import enum
from dataclasses import dataclass, field

import numpy as np

from handloop.context.learner import Surroundings
from handloop.imaging.arrays import Boxes, Floats


class State(enum.Enum):
    CANDIDATE = enum.auto()
    """Not yet believed to be a hand."""
    OBSERVED = enum.auto()
    PREDICTED = enum.auto()
    """Reported, though not seen in this frame."""
    MISSING = enum.auto()
    """A hand that is still looked for, but not reported."""
    ENDED = enum.auto()


@dataclass(eq=False)
class Track:
    """In working pixels, and on the session's own clock. Its follower writes it."""

    box: Boxes
    seen_s: float
    """When it was last believed to be where its box is."""
    id: int | None = None
    state: State = State.CANDIDATE
    belief: float = 0.0
    velocity: Floats = field(default_factory=lambda: np.zeros(2, np.float32))
    landmarks: Floats | None = None
    solid: Floats | None = None
    """Of the reading that the landmarks came from."""
    rightness: float = 0.5
    contour: Floats | None = None
    arm: float | None = None
    face: tuple[float, float, float] | None = None
    """The centre and size of its owner's."""
    surroundings: Surroundings = field(default_factory=Surroundings)

    @property
    def reported(self) -> bool:
        return self.state is State.OBSERVED or self.state is State.PREDICTED
