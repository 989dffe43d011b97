"""A session's own time, which only runs forwards, whatever the camera's does."""

import math
from numbers import Real

from handloop_types import BadInputError

SHORTEST_STEP_S, LONGEST_STEP_S = 1e-3, 0.25
BREAK_S, BREAK_FACTOR = 5.0, 3.0  # a gap this long, and this many times the last, is a break


class Clock:
    """Tracks age by at most a quarter of a second a frame, so they last at any frame rate.

    Attributes:
        now_s, step_s: The time that tracks live by, and its last step.
        real_s, gap_s: The camera's time, with its jumps back taken out, and its last step.
        after_break: Whether the stream paused for so long that its hands may be new ones.
    """

    def __init__(self) -> None:
        self.now_s = self.real_s = 0.0
        self.step_s = self.gap_s = self._usual_step_s = 1 / 30
        self.after_break = False
        self._last_stamp_s: float | None = None
        self._last_gap_s = math.inf

    def gap_to(self, stamp_s: float) -> float:
        """The time from the last frame to this stamp; 0 before the first."""
        if not isinstance(stamp_s, Real) or not math.isfinite(stamp_s):
            raise BadInputError(f"time_s must be a finite number of seconds, not {stamp_s!r}")
        return 0.0 if self._last_stamp_s is None else float(stamp_s) - self._last_stamp_s

    def tick(self, stamp_s: float) -> None:
        """A stamp that repeats or goes back counts as one ordinary frame later."""
        gap_s = self.gap_to(stamp_s)
        self.after_break = gap_s > max(BREAK_S, BREAK_FACTOR * self._last_gap_s)
        if gap_s > 0:
            self._last_gap_s = gap_s
        self.gap_s = max(gap_s, SHORTEST_STEP_S) if gap_s > 0 else self._usual_step_s
        self.step_s = min(self.gap_s, LONGEST_STEP_S)
        if self.gap_s < LONGEST_STEP_S:
            self._usual_step_s = self.gap_s
        self._last_stamp_s = float(stamp_s)
        self.now_s += self.step_s
        self.real_s += min(self.gap_s, BREAK_S)
