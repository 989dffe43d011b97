"""What gestures need to know of one hand in one frame."""

import math
from dataclasses import dataclass

from handloop.gestures.view import View
from handloop_types import Detection, Hand

CLOSED, PARTED = 0.87, 0.73  # of `Hand.pinch`
CURLED = 0.53  # hand sizes from the wrist, within which a fist keeps every fingertip
BOX_SIZES = 1.18  # an open hand's box is this much longer than the hand
FACING = 0.6  # the cosine between the palm's normal and the camera's axis
HANGING = 0.6  # the cosine between the hand's length and straight down

Normal = tuple[float, float, float]


@dataclass(frozen=True)
class Shape:
    palm: complex
    """Which stays put when the fingers move."""
    tips: complex
    """The middle of the four fingertips, which a turn of the wrist moves too."""
    size: float
    """Pixels from wrist to middle fingertip, were the hand open."""
    normal: Normal | None = None
    """Of the palm, on the camera's axes. Which side it stands on depends on the hand."""
    facing: bool = False
    """Whether the palm or the back is towards the camera."""
    flat: bool = False
    """Whether at least three fingers are stretched out, as they may be in a pinch."""
    open: bool = False
    """Whether all four are. Seen from the front, a touch of the tips overrules that."""
    fist: bool = False
    hanging: bool = False
    pinch: float | None = None
    """As `Hand.pinch`. None if the tips of thumb and index finger cannot be seen."""

    @property
    def closed(self) -> bool:
        return self.pinch is not None and self.pinch > CLOSED

    @property
    def pinched(self) -> bool:
        """The thumb of a fist or of an open hand only happens to lie by the index finger."""
        return self.closed and not (self.fist or self.open)

    @property
    def parted(self) -> bool:
        return self.pinch is not None and self.pinch < PARTED

    @property
    def letting_go(self) -> bool:
        """Fingers that are flicked open often keep the thumb beside them."""
        return self.parted or self.open


def read_shape(hand: Hand | Detection, view: View) -> Shape:
    if hand.landmarks is None:
        x0, y0, x1, y1 = hand.box
        middle = view.point((x0 + x1) / 2, (y0 + y1) / 2)
        return Shape(middle, middle, max(x1 - x0, y1 - y0, 1.0) / BOX_SIZES)
    joints = [view.point(x, y) for x, y in hand.landmarks.tolist()]
    wrist, tips, length = joints[0], joints[8::4], joints[9] - joints[0]
    # A tilt shortens the palm's length or its breadth, seldom both.
    size = max(2 * abs(length), 2.7 * abs(joints[5] - joints[17]), 1.0)
    stretched = sum(hand.fingers[1:]) if hand.fingers else 0
    normal = _normal(hand)
    facing = normal is not None and abs(normal[2]) > FACING
    touching = facing and (hand.pinch or 0.0) > CLOSED
    return Shape(
        palm=(wrist + joints[9] + joints[13] + joints[17]) / 4,
        tips=sum(tips) / 4,
        size=size,
        normal=normal,
        facing=facing,
        flat=stretched >= 3,
        open=stretched == 4 and not touching,
        fist=max(abs(tip - wrist) for tip in tips) < CURLED * size,
        hanging=length.imag > HANGING * abs(length),
        pinch=None if view.edges(joints[4], 0) or view.edges(joints[8], 0) else hand.pinch,
    )


def _normal(hand: Hand | Detection) -> Normal | None:
    """From the world landmarks: the depths understate how far a hand has turned."""
    if hand.world_landmarks is None:
        return None
    world = hand.world_landmarks.tolist()
    (ox, oy, oz), (ax, ay, az), (bx, by, bz) = world[0], world[5], world[17]
    ax, ay, az, bx, by, bz = ax - ox, ay - oy, az - oz, bx - ox, by - oy, bz - oz
    x, y, z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    length = math.hypot(x, y, z) or 1.0
    return x / length, y / length, z / length
