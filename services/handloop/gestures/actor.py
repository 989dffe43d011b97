"""One hand through time, and what it is doing, whether or not it holds the pointer."""

from __future__ import annotations

from handloop.gestures.dwell import PAUSE_S, Dwell, Stillness
from handloop.gestures.pinch import BLIND_S, Pinch
from handloop.gestures.pointer import Pointer, share
from handloop.gestures.shape import read_shape
from handloop.gestures.swipe import Swipe
from handloop.gestures.view import EDGE_MARGIN, View
from handloop_types import Cursor, Direction, GestureSettings, Hand, ScreenPoint

SIZE_MEMORY_S = 0.5
ZONE_SLACK = 0.25  # hand sizes, so that the screen's very edge can be held
REACH = 1.0  # hand sizes outside the zone, within which a hand may still swipe and pinch
LEAVING = 0.45  # hand sizes from the palm to the picture's edge


class Actor:
    def __init__(self, hand: Hand, view: View, settings: GestureSettings, now_s: float) -> None:
        shape = read_shape(hand.box, hand.landmarks, view)
        self.id, self.side, self.size = hand.id, hand.side, shape.size
        self.pointer, self.pinch = Pointer(shape), Pinch()
        self.seen_s = now_s
        self.used_s = now_s
        """When it was last in the zone, or pinching."""
        self.settled = False
        """Whether it has paused within reach of the zone. Until then it is only passing."""
        self.engaged = False
        """Whether it has ever settled."""
        self.in_zone = view.in_zone(shape.palm, ZONE_SLACK * shape.size)
        self.clicked = False
        self.swiped: Direction | None = None
        """Like `clicked`, in this frame only."""
        self._view, self._palm = view, shape.palm
        self._still, self._dwell = Stillness(shape.palm), Dwell(settings.dwell_s)
        self._swipe = Swipe(settings.swipe_length)

    @property
    def position(self) -> ScreenPoint:
        return self._view.on_screen(self.pointer.point)

    def cursor(self, primary: bool) -> Cursor:
        edges = self._view.edges(self._palm, EDGE_MARGIN * self.size)
        dwell = self._dwell.progress if primary else 0.0
        return Cursor(self.id, self.position, self.pinch.held, dwell, edges)

    def take_pointer(self) -> None:
        """What it did without the pointer must not click now."""
        self._dwell.disarm()
        self.clicked, self.swiped = False, None

    def miss(self, now_s: float) -> None:
        """Take a frame in which the hand is absent, or only predicted."""
        self.clicked, self.swiped = False, None
        self.pinch.expire(now_s)
        if now_s - self.seen_s > BLIND_S:
            self._dwell.disarm()

    def see(self, hand: Hand, now_s: float) -> None:
        self.miss(now_s)
        view, elapsed_s = self._view, now_s - self.seen_s
        shape = read_shape(hand.box, hand.landmarks, view)
        self.seen_s, self.side, self._palm = now_s, hand.side, shape.palm
        self.size += share(elapsed_s, SIZE_MEMORY_S) * (shape.size - self.size)
        size = self.size
        self.pointer.follow(shape, size, elapsed_s)
        if elapsed_s > BLIND_S:
            self._still, self.settled = Stillness(shape.palm), False
        else:
            self._still.update(self.pointer.point, size, elapsed_s)

        self.in_zone = view.in_zone(shape.palm, ZONE_SLACK * size)
        near = view.in_zone(shape.palm, REACH * size) and not view.edges(shape.palm, LEAVING * size)
        self.settled = near and (self.settled or self._still.held_s >= PAUSE_S)
        self.engaged |= self.settled
        self.pinch.update(shape, self.settled, now_s)
        if self.in_zone or self.pinch.held:
            self.used_s = now_s
        free = self.settled and not self.pinch.held
        self.swiped = self._swipe.update(shape.palm, size, free, now_s)
        if self.pinch.held or self._swipe.returning(now_s):
            self._dwell.disarm()
        else:
            self.clicked = self._dwell.update(self._still, size, self.in_zone)
