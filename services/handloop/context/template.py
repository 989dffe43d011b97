"""A picture of a hand and its context, and where it fits in the next frame."""

import math

import cv2
import numpy as np

from handloop.context.learner import Surroundings
from handloop.context.matching import Hint
from handloop.context.patches import Place
from handloop.imaging.arrays import FloatImage, Floats, Image
from handloop.imaging.compiler import kernel

SIDE, REACH = 32, 5  # cells across the template, and by which the expected place may be off
HAND, FAR = 0.4, 0.9  # hand sizes at which the weights of the hand and of its context fall off
BY_HAND, BY_CONTEXT, BY_LIKELIHOOD = 0.7, 1.2, 0.3  # a pixel's weight
OUTLIER = 100.0  # the summed difference of three channels, beyond which none is worse
SHARPNESS, NEAR = 30.0, 4.5  # of the weights on the shifts: by their misfit, and by their length
LEAST_ERROR, BY_MISFIT, BY_SPREAD = 0.018, 0.3, 1.3  # the first two in hand sizes
_WEIGHT = 3  # the channel after blue, green and red
_MIDDLE = (SIDE - 1) / 2


class Template:
    """It covers `span` hand sizes. Hidden pixels are neither matched nor learned."""

    _picture: FloatImage
    _place: Place

    def __init__(self, span: float) -> None:
        self._cell = span / SIDE
        distances = self._cell * np.hypot(*np.indices((SIDE, SIDE), np.float32) - _MIDDLE)
        self._hand = BY_HAND * np.exp(-0.5 * (distances / HAND) ** 4)
        self._near = np.exp(-0.5 * (distances / FAR) ** 2)
        self._pixels: FloatImage | None = None

    def look(self, window: Image, hidden: FloatImage, place: Place) -> Hint | None:
        """Find the hand in a window round its expected place. None until it has been learned."""
        self._picture, self._place = np.empty((SIDE, SIDE, 4), np.float32), place
        self._picture[..., :_WEIGHT] = _shrunk(window)
        self._picture[..., _WEIGHT] = 1 - _shrunk(hidden)
        if self._pixels is None:
            return None
        misfit, shift, spread = _match(self._pixels, self._picture)
        error = BY_SPREAD * self._cell * spread + (LEAST_ERROR + BY_MISFIT * misfit**2)
        size = np.float32(place.hand_size)
        return Hint(place.centre + size * self._cell * shift, size * error.astype(np.float32))

    def learn(self, place: Place, likelihood: FloatImage, own: Surroundings, rate: float) -> None:
        """Learn from the last window, now that the hand is known to be at `place` in it."""
        scale = place.hand_size / self._place.hand_size
        shift = (place.centre - self._place.centre) / (self._cell * self._place.hand_size)
        x, y = (shift + _MIDDLE * (1 - scale)).tolist()
        warp, flags = (
            np.array([[scale, 0, x], [0, scale, y]]),
            cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        picture, weights = (
            cv2.warpAffine(one, warp, (SIDE, SIDE), flags=flags)
            for one in (self._picture, BY_LIKELIHOOD * _shrunk(likelihood))
        )
        if own.place:
            step = self._cell * own.place.hand_size
            weights += BY_CONTEXT * own.place.resampled(own.template, own.place.centre, step, SIDE)
        shown = np.square(np.square(picture[..., _WEIGHT:]))
        picture[..., _WEIGHT] = self._hand + self._near * weights
        if self._pixels is None:
            self._pixels = picture
        self._pixels += rate * shown * (picture - self._pixels)


def _shrunk(window: Image | FloatImage) -> FloatImage:
    return cv2.resize(window, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


@kernel
def _misfit(template: Floats, picture: Floats, start: int) -> tuple[float, float]:
    """The weighted sum of capped differences, and of the weights, over the pixels that show."""
    b, g, r, weights = template[0], template[1], template[2], template[_WEIGHT]
    blue, green, red = picture[0, start:], picture[1, start:], picture[2, start:]
    shown = picture[_WEIGHT, start:]
    total = mass = np.float32(0)
    for k in range(len(weights)):
        difference = abs(b[k] - blue[k]) + abs(g[k] - green[k]) + abs(r[k] - red[k])
        total += weights[k] * shown[k] * min(difference, np.float32(OUTLIER))
        mass += weights[k] * shown[k]
    return float(total) / OUTLIER, float(mass)


@kernel
def _match(template: FloatImage, picture: FloatImage) -> tuple[float, Floats, Floats]:
    """The best misfit, 0 to 1, and the mean and spread of the shifts that come near it."""
    # Each channel is laid out as one padded row, so that any shift is one vectorised loop.
    width, count, whole = SIDE + REACH, 2 * REACH + 1, 1e-3
    own = np.zeros((4, SIDE * width), np.float32)
    found = np.zeros((4, (SIDE + count) * width), np.float32)
    for j in range(SIDE):
        for i in range(SIDE):
            for channel in range(4):
                own[channel, j * width + i] = template[j, i, channel]
                found[channel, (j + REACH) * width + i + REACH] = picture[j, i, channel]
            whole += template[j, i, _WEIGHT]
    sharpness = SHARPNESS * _misfit(own, found, REACH * width + REACH)[1] / whole
    best, best_misfit, total = 0.0, 1.0, 0.0
    mean, spread = np.zeros(2, np.float32), np.zeros(2, np.float32)
    sums = np.zeros((2, 2))
    for dy in range(-REACH, REACH + 1):
        for dx in range(-REACH, REACH + 1):
            summed, mass = _misfit(own, found, (dy + REACH) * width + dx + REACH)
            misfit = (summed + 0.02 * whole) / (mass + 0.04 * whole)
            weight = math.exp(-sharpness * misfit - 0.5 * (dx * dx + dy * dy) / NEAR**2)
            total += weight
            if weight > best:
                best, best_misfit = weight, misfit
            for axis, shift in enumerate((dx, dy)):
                sums[axis, 0] += weight * shift
                sums[axis, 1] += weight * shift * shift
    for axis in range(2):
        mean[axis] = sums[axis, 0] / total
        spread[axis] = math.sqrt(max(sums[axis, 1] / total - mean[axis] ** 2, 0.0))
    return best_misfit, mean, spread
