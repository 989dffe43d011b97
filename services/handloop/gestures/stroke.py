"""A hand's path, cut into strokes wherever it stops or turns."""

from collections import deque
from dataclasses import dataclass

from handloop.gestures.shape import Shape

STEP = 0.08  # hand sizes; less is tremor
TURN = 0.25  # hand sizes back or aside, at which a new stroke has begun
ONWARD = 0.4  # the cosine between a stroke and a step that continues it
STALL_S = 0.25  # seen without a step, after which the hand has stopped
FRAME_S = 0.1  # the most that one frame adds to that, as time out of sight is no stop
SPEED_SPAN_S = 0.09  # speed is taken over at least this long, to see past jitter
EDGE_ON = 0.75  # the cosine between the palm's normal and the way that it pushes the air


@dataclass
class Stroke:
    """Of the fingertips. Lengths are in hand sizes."""

    start_s: float
    end_s: float
    starts_flat: bool
    travel: complex = 0j
    carried: complex = 0j
    """The palm's own travel."""
    speed: float = 0.0
    """The highest, in hand sizes a second."""
    fanned: complex = 0j
    """How much of the travel along each axis was made with the palm or the back leading."""
    flat: float = 0.0
    """How much of it was made with the fingers stretched."""
    ends_flat: bool = False
    in_3d: bool = False
    """Whether the hand's shape and turn are known at all."""
    settled: bool = True
    """Whether the hand was settled from start to end."""
    stopped: bool = False
    """Whether it ended in a stop, and not in a turn."""
    judged: bool = False

    @property
    def length(self) -> float:
        return abs(self.travel)


class Strokes:
    def __init__(self, shape: Shape, now_s: float) -> None:
        self._trail = deque([(now_s, shape.tips)])
        self.restart(shape, now_s)

    def restart(self, shape: Shape, now_s: float) -> None:
        self.current = Stroke(now_s, now_s, shape.flat)
        self._reached, self._stalled_s = shape, 0.0

    def update(self, shape: Shape, size: float, settled: bool, now_s: float) -> Stroke | None:
        """Take a frame in which the hand was seen, and return the stroke that it ends, if any."""
        before_s, ended = self._trail[-1][0], None
        speed = self._speed(shape.tips, now_s) / size
        stroke, step = self.current, (shape.tips - self._reached.tips) / size
        onward = (step * stroke.travel.conjugate()).real >= ONWARD * abs(step) * stroke.length
        stroke.settled &= settled
        if abs(step) > (STEP if onward else TURN):
            if not (onward and stroke.travel):
                ended = stroke
                self.current = Stroke(before_s, now_s, self._reached.flat, settled=settled)
            self.current.carried += (shape.palm - self._reached.palm) / size
            self._extend(shape, step, speed, now_s)
        else:
            stroke.ends_flat |= shape.flat  # fingers that are flicked open arrive blurred
            self._stalled_s += min(now_s - before_s, FRAME_S)
            if self._stalled_s >= STALL_S:
                ended, stroke.stopped = stroke, True
                self.restart(shape, now_s)
        return ended if ended and ended.travel else None

    def _speed(self, point: complex, now_s: float) -> float:
        trail = self._trail
        trail.append((now_s, point))
        while len(trail) > 2 and now_s - trail[1][0] >= SPEED_SPAN_S:
            trail.popleft()
        return abs(point - trail[0][1]) / max(now_s - trail[0][0], SPEED_SPAN_S)

    def _extend(self, shape: Shape, step: complex, speed: float, now_s: float) -> None:
        stroke, before = self.current, self._reached
        stroke.travel += step
        stroke.end_s, stroke.speed = now_s, max(stroke.speed, speed)
        stroke.ends_flat = shape.flat
        stroke.flat += abs(step) * (shape.flat + before.flat) / 2
        if before.normal and shape.normal:
            stroke.in_3d = True
            # A hand that shows its other side has been edge-on, though it is often lost just then.
            turned = before.normal[2] * shape.normal[2] < 0
            across = turned or max(abs(before.normal[0]), abs(shape.normal[0])) > EDGE_ON
            upright = max(abs(before.normal[1]), abs(shape.normal[1])) > EDGE_ON
            stroke.fanned += complex(across * abs(step.real), upright * abs(step.imag))
        self._reached, self._stalled_s = shape, 0.0
