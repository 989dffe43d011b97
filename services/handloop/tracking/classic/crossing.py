"""Two hands that overlap, so that flow and colour may give both tracks the one in front."""

import math
from dataclasses import dataclass

from handloop.imaging.arrays import Floats

PASSING = 1.0  # hand sizes a second, each towards the other, below which two hands only meet
NEARER = 0.45  # how much nearer flow must be to the other hand's velocity than to its own
LONGEST_S = 0.5


@dataclass
class Crossing:
    """One hand's side of it, with both velocities as they were when it began."""

    own: Floats
    other: Floats
    age_s: float = 0.0
    _behind: bool = False

    @property
    def behind(self) -> bool:
        """Whether this hand is passing behind the other, and only its velocity says where it is."""
        return self._behind and self.age_s < LONGEST_S

    def update(self, shift: Floats | None, size: float, elapsed_s: float) -> None:
        """Take the flow in this hand's box."""
        self.age_s += elapsed_s
        if shift is not None and -float(self.own @ self.other) > (PASSING * size) ** 2:
            velocity = shift / elapsed_s
            self._behind |= math.dist(velocity, self.other) < NEARER * math.dist(velocity, self.own)
