"""One hand through time, and what it is doing, whether or not it holds the pointer."""

import math

from handloop.gestures.dwell import CALM_S, PAUSE_S, Dwell, Stillness
from handloop.gestures.grip import Grip
from handloop.gestures.pinch import Pinch
from handloop.gestures.pointer import Pointer, share
from handloop.gestures.shape import Shape, read_shape
from handloop.gestures.swipe import Swipe
from handloop.gestures.view import EDGE_MARGIN, View
from handloop.gestures.zone import SLACK, Face, Zone
from handloop_types import Cursor, Direction, GestureSettings, Hand, ScreenPoint

SIZE_MEMORY_S = 0.5
GAP_S, JUMP = 0.18, 0.5  # unseen for so long, and then so many hand sizes away
SIZE_RATIO = 1.5
OUTRUN_S, OUTRUN = 0.5, 2.5  # how long after, and how many hand sizes on, a lost hand may turn up
REACH = 1.0  # hand sizes outside the zone, within which a hand may still pinch
BOX_REACH = 2.5  # and end a swipe, if all that is known is its box, which a tilt makes smaller
LEAVING = 0.45  # hand sizes from the palm to the picture's edge
SHRUNK = 0.8  # of its usual size: landmarks that crowd onto a part of the hand misread its fingers
SLIPPED = 1.7  # times its usual size: the track has moved onto something else
LOWERED_S = 1.5  # after which a hand is no longer a visitor's
LOST_S = 0.3  # unseen, after which its stroke has ended


class Actor:
    def __init__(
        self, hand: Hand, face: Face | None, view: View, settings: GestureSettings, now_s: float
    ) -> None:
        shape = read_shape(hand, view)
        self.zone = Zone(view, settings.zone)
        self.zone.follow(face, shape, math.inf)
        self.id, self.side, self.size = hand.id, hand.side, shape.size
        self.pointer, self.pinch = Pointer(shape), Pinch()
        self.seen_s = now_s
        self.used_s = -math.inf
        """When it was last in the zone, or pinching."""
        self.settled = False
        """Whether it has paused within reach of the zone. Until then it is only passing."""
        self.engaged = False
        """Whether it has ever settled."""
        self.in_zone = self.zone.holds(shape.palm, SLACK * shape.size)
        self.clicked = False
        self.swiped: Direction | None = None
        """Like `clicked`, in this frame only."""
        self._view, self._palm = view, shape.palm
        self._still, self._dwell = Stillness(shape.palm), Dwell(settings.dwell_s)
        self._swipe = Swipe(settings.swipe_length, shape, now_s)
        self._raised_s = now_s if self.zone.is_raised(shape) else -math.inf
        self._grip = Grip(shape, now_s)

    @property
    def visiting(self) -> bool:
        """Whether it is raised, or has just been. No other hand gets a cursor."""
        return self.pinch.held or self.seen_s - self._raised_s < LOWERED_S

    @property
    def position(self) -> ScreenPoint:
        return self.zone.on_screen(self.pointer.point)

    def cursor(self, primary: bool) -> Cursor:
        edges = self._view.edges(self._palm, EDGE_MARGIN * self.size)
        dwell = self._dwell.progress if primary else 0.0
        return Cursor(self.id, self.position, self.pinch.held, dwell, edges)

    def could_be(self, hand: Hand, now_s: float) -> bool:
        """Whether a new track may be this hand, which outran its own.

        That happens in mid-swipe to a tracker without landmarks. One with them keeps the ID.
        """
        if hand.landmarks is not None or not 0 < now_s - self.seen_s <= OUTRUN_S:
            return False
        shape = read_shape(hand, self._view)
        near = abs(shape.palm - self._palm) < OUTRUN * self.size
        return self._swipe.under_way and near and self.is_sized(shape.size)

    def is_sized(self, size: float) -> bool:
        """Whether a hand of that size could be the same person's."""
        return 1 / SIZE_RATIO < size / self.size < SIZE_RATIO

    def take_pointer(self) -> None:
        """What it did without the pointer must not click now."""
        self._dwell.disarm()
        self.clicked = False

    def miss(self, now_s: float) -> None:
        """Take a frame in which the hand is absent, or only predicted."""
        self.clicked, self.swiped = False, None
        self.pinch.expire(now_s)
        if now_s - self.seen_s > LOST_S:
            self.swiped = self._swipe.lose()

    def see(self, hand: Hand, face: Face | None, now_s: float) -> None:
        self.clicked, self.swiped = False, None
        self.pinch.expire(now_s)
        view, elapsed_s = self._view, now_s - self.seen_s
        shape = read_shape(hand, view)
        jump = abs(shape.palm - self._palm)
        self.seen_s, self.side, self._palm = now_s, hand.side, shape.palm
        self.size += share(elapsed_s, SIZE_MEMORY_S) * (shape.size - self.size)
        size = self.size
        self.pointer.follow(shape, size, elapsed_s)
        if elapsed_s > GAP_S and jump > JUMP * size:
            self._dwell.disarm()  # no aim was seen, and the track may have slipped
        # Time out of sight is not time held still.
        self._still.update(self.pointer.steady, size, min(elapsed_s, GAP_S))

        if not self.pinch.held:
            self.zone.follow(face, shape, elapsed_s if self.engaged else math.inf)
        if raised := self.zone.is_raised(shape):
            self._raised_s = now_s
        self.in_zone = self.zone.holds(shape.palm, SLACK * size)
        leaving = bool(view.edges(shape.palm, LEAVING * size))
        reach = BOX_REACH if hand.landmarks is None and self.settled else REACH
        near = self.zone.holds(shape.palm, reach * size) and not leaving
        self.settled = near and (self.settled or self._still.held_s >= PAUSE_S)
        self.engaged |= self.settled
        if not leaving and shape.size > SHRUNK * size:
            may_start = self.settled and self.visiting and SHRUNK * shape.size < size
            self.pinch.update(shape, may_start, self._still.held_s >= CALM_S, now_s)
        if self.in_zone or self.pinch.held:
            self.used_s = now_s
        self._follow_swipe(shape, raised, elapsed_s, now_s)
        if self.pinch.held or self._swipe.returning(now_s):
            self._dwell.disarm()
        else:
            self.clicked = self._dwell.update(self._still, size, self.in_zone)

    def _follow_swipe(self, shape: Shape, raised: bool, elapsed_s: float, now_s: float) -> None:
        busy = self._grip.update(shape, self.size, self.pinch.held, now_s)
        if busy or not self.visiting or shape.size > SLIPPED * self.size:
            self._swipe.restart(shape, now_s)
            return
        settled = self.settled and raised and elapsed_s <= OUTRUN_S
        self.swiped = self._swipe.update(shape, self.size, settled, now_s)
        if self.pinch.held and shape.letting_go and (self.swiped or self._swipe.likely):
            self.pinch.cancel()
