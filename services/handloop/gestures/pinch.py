"""Whether one hand is pinching: two thresholds, and a short wait at each."""

from handloop.gestures.shape import Shape

PRESS_S = 0.05  # longer than one misread frame lasts
RELEASE_S = 0.09  # longer still, as fingers are misread just before a hand is lost
MOVING_RELEASE_S = 0.22  # a hand that slides behind something seems to open for about this long
TAP_S = 0.15  # a shorter pinch may be a misreading, so it clicks only if it is clean
WIDE = 0.6  # of `Hand.pinch`, to which a clean one opens
BLIND_S = 0.35  # for which a pinch outlasts the sight of its fingertips


class Pinch:
    def __init__(self) -> None:
        self.held = False
        self.released = False
        """Whether the last pinch ended in a click, with the fingers seen to part."""
        self._ready = False
        self._since_s: float | None = None
        self._read_s = self._pressed_s = self._closed_s = 0.0

    def update(self, shape: Shape, may_start: bool, still: bool, now_s: float) -> None:
        """Take a frame in which the hand was seen."""
        self.expire(now_s)
        if shape.pinch is not None:
            self._read_s = now_s
        if self.held:
            if not shape.parted:
                self._closed_s = now_s
            if self._lasted(shape.parted, RELEASE_S if still else MOVING_RELEASE_S, now_s):
                clean = still and shape.facing and (shape.pinch or 0.0) < WIDE
                lasted = self._closed_s - self._pressed_s + PRESS_S > TAP_S
                self.held, self.released = False, clean or lasted
        elif not (self._ready and may_start) or (shape.closed and shape.fist):
            # A hand that arrives closed, perhaps round a cup, has not pressed anything.
            # Nor has a fist that loosens.
            self._ready, self._since_s = shape.parted, None
        elif self._lasted(shape.pinched, PRESS_S, now_s):
            self.held, self.released = True, False
            self._pressed_s = self._closed_s = now_s

    def expire(self, now_s: float) -> None:
        if now_s - self._read_s > BLIND_S:
            self.cancel()

    def cancel(self) -> None:
        self.held, self._ready, self._since_s = False, False, None

    def _lasted(self, condition: bool, wait_s: float, now_s: float) -> bool:
        if not condition:
            self._since_s = None
        elif self._since_s is None:
            self._since_s = now_s
        elif now_s - self._since_s >= wait_s:
            self._since_s = None
            return True
        return False
