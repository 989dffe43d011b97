"""A session's own time, which only runs forwards, whatever the camera's does."""

from __future__ import annotations

import math
from numbers import Real

from handloop_types import BadInputError

SHORTEST_STEP_S = 1e-3
LONGEST_STEP_S = 5.0  # by then every track has ended, so a longer gap is no different


class Clock:
    def __init__(self) -> None:
        self.now_s = 0.0
        self.step_s = 1 / 30
        self._usual_step_s = self.step_s
        self._last_stamp_s: float | None = None

    def tick(self, stamp_s: float) -> None:
        """A stamp that repeats or goes back counts as one ordinary frame later."""
        if not isinstance(stamp_s, Real) or not math.isfinite(stamp_s):
            raise BadInputError(f"time_s must be a finite number of seconds, not {stamp_s!r}")
        gap_s = 0.0 if self._last_stamp_s is None else float(stamp_s) - self._last_stamp_s
        self.step_s = min(max(gap_s, SHORTEST_STEP_S), LONGEST_STEP_S)
        if gap_s <= 0:
            self.step_s = self._usual_step_s
        elif gap_s < 0.25:
            self._usual_step_s = self.step_s
        self._last_stamp_s = float(stamp_s)
        self.now_s += self.step_s
