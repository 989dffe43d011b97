"""Moves each landmark by its own optical flow, and says how far to trust the result."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from handloop.imaging.arrays import Boxes, Bytes, Floats
from handloop.imaging.compiler import kernel
from handloop.imaging.crops import Crop
from handloop.imaging.frame import Frame

PIXELS, HAND, BLOCK = 88, 44, 8  # across a patch, and along the hand's longer side in it
WINDOW, LEVELS, STOP = (7, 7), 2, (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05)
FURTHEST = 0.25 * HAND  # that one landmark may stray from the rest in a frame
MOVING, STUCK = 0.8, 0.6  # patch pixels a frame, and the share of that which a stuck point moves
_MIDDLE = (slice((PIXELS - HAND) // 2, (PIXELS + HAND) // 2),) * 2


@dataclass(frozen=True, eq=False)
class Movement:
    landmarks: Floats
    shift: Floats
    """(2,) their median movement."""
    bend: float
    """How far they moved beside that, in hand lengths."""
    misfit: float
    """How unlike their old surroundings the new ones are, over the hand's contrast."""
    change: float
    """The same for whatever part of the patch has changed most since the last reading.

    A finger that comes out from behind the hand moves no landmark, and shows only in this.
    """


class LandmarkFlow:
    """It keeps a small grey patch round the hand, so its cost does not depend on the frame."""

    def __init__(self, frame: Frame, box: Boxes) -> None:
        self._patch = _grey_patch(frame, box, np.zeros(2, np.float32), _length(box))
        self._first = _blocks(self._patch)

    def carry(self, frame: Frame, landmarks: Floats, box: Boxes, expected: Floats) -> Movement:
        """Follow landmarks of the last frame into this one.

        Args:
            expected: (2,) a first guess of their movement.
        """
        old, step = self._patch, float(self._patch.axes[0, 0])
        new = self._patch = _grey_patch(frame, box, expected, step * HAND)
        starts = (landmarks - old.origin) / np.float32(step)
        guesses = ((landmarks + expected - new.origin) / step).astype(np.float32)
        ends, found, errors = cv2.calcOpticalFlowPyrLK(
            old.image,
            new.image,
            starts,
            guesses.copy(),
            winSize=WINDOW,
            maxLevel=LEVELS,
            criteria=STOP,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        x, y, bend, error = _settle(guesses, ends, expected / step, found.ravel(), errors.ravel())
        contrast = cv2.meanStdDev(old.image[_MIDDLE])[1].item() + 4
        shift = expected + np.array([x * step, y * step], np.float32)
        change = cv2.norm(_blocks(new), self._first, cv2.NORM_INF) / contrast
        moved = new.origin + ends * np.float32(step)
        return Movement(moved, shift, bend / HAND, error / contrast, change)


def _blocks(patch: Crop) -> Bytes:
    return cv2.resize(patch.image, (PIXELS // BLOCK,) * 2, interpolation=cv2.INTER_AREA)


def _length(box: Boxes) -> float:
    x0, y0, x1, y1 = box.tolist()
    return max(x1 - x0, y1 - y0)


def _grey_patch(frame: Frame, box: Boxes, shift: Floats, length: float) -> Crop:
    cut = frame.crop((box[:2] + box[2:]) / 2 + shift, length / HAND * PIXELS, PIXELS, smooth=False)
    grey = cv2.cvtColor(cut.image, cv2.COLOR_BGR2GRAY)
    if (gain := float(frame.gains[1])) > 1.3:
        grey = cv2.blur(cv2.convertScaleAbs(grey, alpha=gain), (3, 3))
    return Crop(grey, cut.origin, cut.axes)


@kernel
def _settle(
    guesses: Floats, ends: Floats, expected: Floats, found: Bytes, errors: Floats
) -> tuple[float, float, float, float]:
    """Move the points that were lost, strayed or stuck to the background with the rest.

    Returns the median movement, the root mean square of the rest, and the mean error.
    """
    count = 0
    across, down = np.zeros(len(ends), np.float32), np.zeros(len(ends), np.float32)
    for n in range(len(ends)):
        if found[n]:
            _insert(across, count, ends[n, 0] - guesses[n, 0])
            _insert(down, count, ends[n, 1] - guesses[n, 1])
            count += 1
    x, y = across[count // 2], down[count // 2]
    pace = math.hypot(x + expected[0], y + expected[1])
    squares = error = 0.0
    for n in range(len(ends)):
        own_x, own_y = ends[n, 0] - guesses[n, 0], ends[n, 1] - guesses[n, 1]
        apart = math.hypot(own_x - x, own_y - y)
        stuck = (
            pace > MOVING and math.hypot(own_x + expected[0], own_y + expected[1]) < STUCK * pace
        )
        if found[n]:
            squares, error = squares + min(apart, FURTHEST) ** 2, error + errors[n]
        if not found[n] or apart > FURTHEST or stuck:
            ends[n, 0], ends[n, 1] = guesses[n, 0] + x, guesses[n, 1] + y
    if count < 5:
        return x, y, FURTHEST, 64.0
    return x, y, math.sqrt(squares / count), error / count


@kernel
def _insert(ordered: Floats, count: int, value: float) -> None:
    """numba takes seconds to compile its own sort."""
    while count and ordered[count - 1] > value:
        ordered[count] = ordered[count - 1]
        count -= 1
    ordered[count] = value
