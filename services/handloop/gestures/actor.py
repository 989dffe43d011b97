"""One hand through time, and what it is doing, whether or not it holds the pointer."""

from __future__ import annotations

import math

from handloop.gestures.dwell import CALM_S, PAUSE_S, Dwell, Stillness
from handloop.gestures.pinch import Pinch
from handloop.gestures.pointer import Pointer, share
from handloop.gestures.shape import read_shape
from handloop.gestures.swipe import Swipe
from handloop.gestures.view import EDGE_MARGIN, View
from handloop_types import Cursor, Direction, GestureSettings, Hand, ScreenPoint

SIZE_MEMORY_S = 0.5
GAP_S, JUMP = 0.18, 0.5  # unseen for so long, and then so many hand sizes away
SIZE_RATIO = 1.5
OUTRUN_S, OUTRUN = 0.5, 2.5  # how long after, and how many hand sizes on, a lost hand may turn up
ZONE_SLACK = 0.25  # hand sizes, so that the screen's very edge can be held
REACH = 1.0  # hand sizes outside the zone, within which a hand may still swipe and pinch
LEAVING = 0.45  # hand sizes from the palm to the picture's edge
SHRUNK = 0.8  # of its usual size: landmarks that crowd onto a part of the hand misread its fingers


class Actor:
    def __init__(self, hand: Hand, view: View, settings: GestureSettings, now_s: float) -> None:
        shape = read_shape(hand.box, hand.landmarks, view)
        self.id, self.side, self.size = hand.id, hand.side, shape.size
        self.pointer, self.pinch = Pointer(shape), Pinch()
        self.seen_s = now_s
        self.used_s = -math.inf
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

    def could_be(self, hand: Hand, now_s: float) -> bool:
        """Whether a new track may be this hand, which outran its own.

        That happens in mid-swipe to a tracker without landmarks. One with them keeps the ID.
        """
        if hand.landmarks is not None or not 0 < now_s - self.seen_s <= OUTRUN_S:
            return False
        shape = read_shape(hand.box, None, self._view)
        near = abs(shape.palm - self._palm) < OUTRUN * self.size
        return self._swipe.under_way and near and self.is_sized(shape.size)

    def is_sized(self, size: float) -> bool:
        """Whether a hand of that size could be the same person's."""
        return 1 / SIZE_RATIO < size / self.size < SIZE_RATIO

    def take_pointer(self) -> None:
        """What it did without the pointer must not click now."""
        self._dwell.disarm()
        self.clicked, self.swiped = False, None

    def miss(self, now_s: float) -> None:
        """Take a frame in which the hand is absent, or only predicted."""
        self.clicked, self.swiped = False, None
        self.pinch.expire(now_s)

    def see(self, hand: Hand, now_s: float) -> None:
        self.miss(now_s)
        view, elapsed_s = self._view, now_s - self.seen_s
        shape = read_shape(hand.box, hand.landmarks, view)
        jump = abs(shape.palm - self._palm)
        self.seen_s, self.side, self._palm = now_s, hand.side, shape.palm
        self.size += share(elapsed_s, SIZE_MEMORY_S) * (shape.size - self.size)
        size = self.size
        self.pointer.follow(shape, size, elapsed_s)
        if elapsed_s > GAP_S and jump > JUMP * size:
            self._dwell.disarm()  # no aim was seen, and the track may have slipped
        # Time out of sight is not time held still.
        self._still.update(self.pointer.point, size, min(elapsed_s, GAP_S))

        self.in_zone = view.in_zone(shape.palm, ZONE_SLACK * size)
        leaving = bool(view.edges(shape.palm, LEAVING * size))
        near = view.in_zone(shape.palm, REACH * size) and not leaving
        self.settled = near and (self.settled or self._still.held_s >= PAUSE_S)
        self.engaged |= self.settled
        if not leaving and shape.size > SHRUNK * size:
            self.pinch.update(shape, self.settled, self._still.held_s >= CALM_S, now_s)
        if self.in_zone or self.pinch.held:
            self.used_s = now_s
        free = self.settled and not self.pinch.held and elapsed_s <= OUTRUN_S
        self.swiped = self._swipe.update(shape.palm, size, free, now_s)
        if self.pinch.held or self._swipe.returning(now_s):
            self._dwell.disarm()
        else:
            self.clicked = self._dwell.update(self._still, size, self.in_zone)
