"""Notices timestamps that are in milliseconds, which is MediaPipe's unit and not ours."""

import math
from collections import deque
from collections.abc import Sequence
from itertools import pairwise

from handloop_types import BadInputError, Hand

VIDEO_GAPS_MS = (7.0, 130.0)  # from 144 frames a second down to 8
TIME_LAPSE_GAPS_S, SLACK = (10, 15, 30, 60, 90, 120), 0.03
FRAMES = 6
LEAST_TRAVEL, LONGEST_STEP, STRAIGHT = 0.15, 0.6, 0.7  # hand sizes, and travel over path length


class MillisecondCheck:
    """A time-lapse can have the same stamps. But in one, no hand glides from frame to frame."""

    def __init__(self) -> None:
        self._recent: deque[dict[int, Hand]] = deque(maxlen=FRAMES)

    def check(self, gap_s: float) -> None:
        """Raise if this gap, after those before it, must be in milliseconds."""
        if len(self._recent) < FRAMES or not _is_suspect(gap_s):
            return
        for hand_id in set(self._recent[0]).intersection(*self._recent):
            if _glides([hands[hand_id] for hands in self._recent]):
                raise BadInputError(
                    f"time_s rises by {gap_s:.0f} a frame while a hand moves as in ordinary video: "
                    "it looks like milliseconds, and must be in seconds"
                )

    def note(self, gap_s: float, hands: Sequence[Hand]) -> None:
        if _is_suspect(gap_s):
            self._recent.append({hand.id: hand for hand in hands})
        else:
            self._recent.clear()


def _is_suspect(gap: float) -> bool:
    return VIDEO_GAPS_MS[0] < gap < VIDEO_GAPS_MS[1] and not any(
        math.isclose(gap, usual, rel_tol=SLACK) for usual in TIME_LAPSE_GAPS_S
    )


def _glides(hands: list[Hand]) -> bool:
    x0, y0, x1, y1 = hands[0].box
    size = math.sqrt((x1 - x0) * (y1 - y0))
    places = [((h.box[0] + h.box[2]) / 2 / size, (h.box[1] + h.box[3]) / 2 / size) for h in hands]
    steps, travel = (
        [math.dist(*pair) for pair in pairwise(places)],
        math.dist(places[0], places[-1]),
    )
    # One jump between two rests is not a glide.
    even = max(steps) < min(LONGEST_STEP, 0.5 * travel)
    return even and travel > max(LEAST_TRAVEL, STRAIGHT * sum(steps))
