"""What gestures need to know of one hand in one frame. None of it depends on roll or distance."""

from __future__ import annotations

from dataclasses import dataclass

from handloop.gestures.view import View
from handloop_types import Box, Points

CLOSED_GAP, OPEN_GAP = 0.19, 0.26  # hand sizes between the tips of thumb and index finger
CURLED = 0.53  # hand sizes from the wrist, within which a fist keeps every fingertip
BOX_SIZES = 1.18  # an open hand's box is this much longer than the hand


@dataclass(frozen=True)
class Shape:
    palm: complex
    """Which stays put when the fingers move."""
    size: float
    """Pixels from wrist to middle fingertip, were the hand open."""
    gap: float | None = None
    """Between the tips of thumb and index finger, in hand sizes. None if they cannot be seen."""
    fist: bool = False

    @property
    def pinched(self) -> bool:
        return self.gap is not None and self.gap < CLOSED_GAP and not self.fist

    @property
    def parted(self) -> bool:
        return self.gap is not None and self.gap > OPEN_GAP


def read_shape(box: Box, landmarks: Points | None, view: View) -> Shape:
    if landmarks is None:
        x0, y0, x1, y1 = box
        size = max(x1 - x0, y1 - y0, 1.0) / BOX_SIZES
        return Shape(view.point((x0 + x1) / 2, (y0 + y1) / 2), size)
    joints = [view.point(x, y) for x, y in landmarks.tolist()]
    wrist, thumb, index = joints[0], joints[4], joints[8]
    # A tilt shortens the palm's length or its breadth, seldom both.
    size = max(2 * abs(joints[9] - wrist), 2.7 * abs(joints[5] - joints[17]), 1.0)
    palm = (wrist + joints[9] + joints[13] + joints[17]) / 4
    if view.edges(thumb, 0) or view.edges(index, 0):
        return Shape(palm, size)
    fist = max(abs(tip - wrist) for tip in joints[8::4]) < CURLED * size
    return Shape(palm, size, abs(thumb - index) / size, fist)
