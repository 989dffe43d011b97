"""From a context map to a measurement of the hand, by normalised cross-correlation."""

import math
from dataclasses import dataclass

import numpy as np

from handloop.context.patches import CELL, DISTANCES, GRID, Place
from handloop.imaging.arrays import FloatImage, Floats
from handloop.imaging.compiler import kernel

REACH = 3  # cells by which the expected place may be off
LEAST_FIT = 0.68
LEAST_CONTRAST = 0.06  # the standard deviation of a map that shows anything
SHARPNESS = 14.0  # of the weights on the shifts, by their correlation
BY_MISFIT = (
    5.0  # hand sizes of error. What is partly hidden fits poorly, and pulls towards the rest.
)
# The hand is left out, as it is what gets hidden. What is far from it moves less with it.
WEIGHTS = ((DISTANCES > 0.55) * np.exp(-0.5 * (DISTANCES / 0.7) ** 2)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Hint:
    """Where the context puts a hand's centre, in working pixels."""

    centre: Floats
    error: Floats
    """(2,) standard deviations. An upright arm says much about x and little about y."""


def match(template: FloatImage, found: FloatImage, place: Place) -> Hint | None:
    """None if either map is blank or they differ, as when the context is hidden too."""
    fit, shift, spread = _match(template, found)
    if fit < LEAST_FIT:
        return None
    cell = np.float32(CELL * place.hand_size)
    misfit = np.float32(BY_MISFIT * (1 - fit) * place.hand_size)
    return Hint(place.centre + cell * shift, cell * spread + misfit + np.float32(0.5))


@kernel
def correlation(template: FloatImage, found: FloatImage, dx: int, dy: int) -> float:
    """Weighted, from -1 to 1, with the template moved by whole cells. 0 if either is blank."""
    total = a = b = aa = bb = ab = np.float32(0)
    for j in range(max(-dy, 0), min(GRID - dy, GRID)):
        for i in range(max(-dx, 0), min(GRID - dx, GRID)):
            weight, first, second = WEIGHTS[j, i], template[j, i], found[j + dy, i + dx]
            total, a, b = total + weight, a + weight * first, b + weight * second
            aa, bb = aa + weight * first * first, bb + weight * second * second
            ab += weight * first * second
    first_spread, second_spread = aa - a * a / total, bb - b * b / total
    if min(first_spread, second_spread) < total * LEAST_CONTRAST**2:
        return 0.0
    return float(ab - a * b / total) / math.sqrt(first_spread * second_spread)


@kernel
def _match(template: FloatImage, found: FloatImage) -> tuple[float, Floats, Floats]:
    """The best correlation, and the mean and spread of the shifts that come near it."""
    best, total = -1.0, 0.0
    mean, spread = np.zeros(2, np.float32), np.zeros(2, np.float32)
    for dy in range(-REACH, REACH + 1):
        for dx in range(-REACH, REACH + 1):
            fit = correlation(template, found, dx, dy)
            weight = math.exp(SHARPNESS * (fit - 1) - (dx * dx + dy * dy) / 8)
            best, total = max(best, fit), total + weight
            for axis, shift in enumerate((dx, dy)):
                mean[axis] += weight * shift
                spread[axis] += weight * shift * shift
    for axis in range(2):
        mean[axis] /= total
        spread[axis] = math.sqrt(max(spread[axis] / total - mean[axis] ** 2, 0.0))
    return best, mean, spread
