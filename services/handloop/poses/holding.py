"""One hand's pose over time. It must be held to start, and clearly left to end."""

import math
from collections.abc import Sequence

MEMORY_S = 0.07  # the time constant of the probabilities
START, END = 0.6, 0.3  # probabilities
HOLD_S = 0.15  # longer than a hand takes to pass through one pose on its way to another
CALM = 1.5  # hand sizes a second, above which no pose starts


class HeldPose:
    """`index` is the classifier's output that is held, and 0 is no pose."""

    def __init__(self) -> None:
        self.index = 0
        self._chances: Sequence[float] = ()
        self._coming, self._waited_s = 0, 0.0

    @property
    def score(self) -> float:
        return self._chances[self.index] if self.index else 0.0

    def update(self, chances: Sequence[float], speed: float, elapsed_s: float) -> None:
        """Take a frame in which the hand was seen, moving at `speed` hand sizes a second."""
        if self._chances:
            kept = math.exp(-elapsed_s / MEMORY_S)
            chances = [n + kept * (o - n) for o, n in zip(self._chances, chances, strict=True)]
        self._chances, best = chances, max(chances)
        if chances[self.index] < END:
            self.index = 0
        coming = chances.index(best) if best > START and speed < CALM else 0
        self._waited_s = self._waited_s + elapsed_s if coming == self._coming else 0.0
        self._coming = coming
        if coming and self._waited_s >= HOLD_S:
            self.index = coming
