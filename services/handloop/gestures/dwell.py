"""Holding still, and the click that it makes.

A hand that comes in and rests is still too. So only a stop that follows an aim counts: the hand
has paused somewhere, and then moved on purpose.
"""

STILL = 0.2  # hand sizes that a held hand may stray
PAUSE_S = 0.2  # within that, to have stopped
CALM_S = 0.4  # within that, for the next move to be an aim
AIM = 0.5  # hand sizes from where it was calm


class Stillness:
    """Where a hand is holding, and for how long it has."""

    def __init__(self, point: complex) -> None:
        self.centre = point
        self.held_s = 0.0

    def update(self, point: complex, size: float, elapsed_s: float) -> None:
        if abs(point - self.centre) > STILL * size:
            self.centre, self.held_s = point, 0.0
        else:
            self.held_s += elapsed_s
            # The mean, because the first point is only where the hand began to slow down.
            self.centre += (point - self.centre) * elapsed_s / self.held_s


class Dwell:
    def __init__(self, dwell_s: float) -> None:
        self.progress = 0.0
        self._dwell_s = dwell_s
        self._home: complex | None = None
        self._aimed = False

    def disarm(self) -> None:
        self.progress, self._home, self._aimed = 0.0, None, False

    def update(self, still: Stillness, size: float, in_zone: bool) -> bool:
        """Take a frame in which the hand was seen, and say whether it clicks."""
        self.progress = 0.0
        if self._home is None:
            self._home = still.centre if still.held_s >= CALM_S else None
        elif not in_zone:
            self.disarm()
        elif not self._aimed:
            # A hand that has only crept this far has not aimed.
            self._aimed = still.held_s < CALM_S and abs(still.centre - self._home) > AIM * size
        elif self._dwell_s and still.held_s >= self._dwell_s:
            self._home, self._aimed = still.centre, False
            return True
        elif self._dwell_s and still.held_s > PAUSE_S:
            self.progress = (still.held_s - PAUSE_S) / (self._dwell_s - PAUSE_S)
        return False
