"""Which strokes are meant as swipes, and which only wind up for one or return from one."""

import math

from handloop.gestures.forms import swipe_direction
from handloop.gestures.shape import Shape
from handloop.gestures.stroke import Stroke, Strokes
from handloop_types import Direction

SURE = 1.6  # times the shortest swipe: too long for a wind-up, so it need not end first
WIND_UP = 1.25  # how many times as long as its wind-up a swipe is
GLITCH_S = 0.1  # no hand comes back so soon, but a track that has jumped does
RETURN_S = 4.0  # within this of a swipe, the way back may be only a return
RETHINK_S = 0.6  # after which it is a swipe back, if it is
AS_FAST = 0.8  # of the first one's speed
RESTING_S = 1.5  # after a swipe, in which a stop is no aim


class Swipe:
    def __init__(self, length: float, shape: Shape, now_s: float) -> None:
        self._length, self._strokes = length, Strokes(shape, now_s)
        self._doubtful: Stroke | None = None
        """A swipe, unless the stroke that it turned into shows it to be a wind-up."""
        self._out: Stroke | None = None
        """The last swipe, until the hand has come back from it."""
        self._swiped_s = -math.inf

    @property
    def under_way(self) -> bool:
        return bool(self._strokes.current.travel)

    @property
    def likely(self) -> bool:
        """Whether the stroke so far has a swipe's form, and half of its length."""
        return swipe_direction(self._strokes.current, self._length / 2) is not None

    def returning(self, now_s: float) -> bool:
        """Whether the hand may still be on its way back from a swipe."""
        return now_s - self._swiped_s < RESTING_S

    def restart(self, shape: Shape, now_s: float) -> None:
        """Take a frame in which the hand was seen doing something else."""
        self._strokes.restart(shape, now_s)
        self._doubtful = None

    def update(self, shape: Shape, size: float, settled: bool, now_s: float) -> Direction | None:
        """Take a frame in which the hand was seen."""
        ended = self._strokes.update(shape, size, settled, now_s)
        stroke = ended or self._strokes.current
        return self._judge(stroke, stroke.stopped) if ended or self._is_sure(stroke) else None

    def lose(self) -> Direction | None:
        """End a sideways stroke where the hand was last seen: edge-on, it is easily lost."""
        stroke = self._strokes.current
        return self._judge(stroke, True) if self._doubtful or self._is_sideways(stroke) else None

    def _judge(self, stroke: Stroke, last: bool) -> Direction | None:
        if stroke.judged:
            return None
        stroke.judged = True
        doubtful, self._doubtful = self._doubtful, None
        if doubtful and _snaps_back(stroke, doubtful):
            return None
        if doubtful and not (self._direction(stroke) and _outdoes(stroke, doubtful)):
            swiped = self._fire(doubtful)
            self._is_return(stroke)
            return swiped
        if self._is_return(stroke) or not self._direction(stroke):
            return None
        if self._goes_on(stroke):
            return None
        if last or doubtful or stroke.length >= SURE * self._length:
            return self._fire(stroke)
        self._doubtful = stroke
        return None

    def _is_sure(self, stroke: Stroke) -> bool:
        """Any other stroke must end first, as until then it looks like a hand on its way out."""
        return (
            stroke.length >= SURE * self._length
            and self._is_sideways(stroke)
            and not (self._doubtful and not _outdoes(stroke, self._doubtful))
            and not ((out := self._undone_by(stroke)) and not _is_rethought(stroke, out))
        )

    def _is_sideways(self, stroke: Stroke) -> bool:
        return stroke.in_3d and self._direction(stroke) in ("left", "right")

    def _fire(self, stroke: Stroke) -> Direction | None:
        self._out, self._swiped_s = stroke, stroke.end_s
        return self._direction(stroke)

    def _goes_on(self, stroke: Stroke) -> bool:
        """Whether it is only the rest of the last swipe, which a wobble cut in two."""
        out = self._out
        if out is None or stroke.start_s - out.end_s > RETHINK_S:
            return False
        return self._direction(stroke) == self._direction(out)

    def _undone_by(self, stroke: Stroke) -> Stroke | None:
        """The last swipe, if this stroke goes back along it."""
        out = self._out
        if out is None or stroke.start_s - out.end_s > RETURN_S:
            return None
        back = -stroke.travel / out.travel
        return out if back.real > abs(back.imag) else None

    def _is_return(self, stroke: Stroke) -> bool:
        """Also notes when the hand is back, after which it may swipe either way."""
        if (out := self._undone_by(stroke)) is None:
            return False
        if stroke.length > out.length / 2:
            self._out = None
        return not _is_rethought(stroke, out)

    def _direction(self, stroke: Stroke) -> Direction | None:
        return swipe_direction(stroke, self._length)


def _is_rethought(stroke: Stroke, out: Stroke) -> bool:
    return stroke.start_s - out.end_s > RETHINK_S and stroke.speed > AS_FAST * out.speed


def _snaps_back(stroke: Stroke, earlier: Stroke) -> bool:
    return stroke.end_s - earlier.end_s < GLITCH_S and stroke.length > earlier.length / 2


def _outdoes(stroke: Stroke, earlier: Stroke) -> bool:
    return stroke.length > WIND_UP * earlier.length and stroke.speed > earlier.speed
