"""How likely each direction of the forearm is, given context, skin and the hand's own axis."""

import cmath
import math

import numpy as np

from handloop.context.patches import CELL, GRID
from handloop.imaging.arrays import Doubles, FloatImage, Floats
from handloop.imaging.compiler import kernel

DIRECTIONS = 36
NEAR, FAR, SAMPLES = 0.3, 1.5, 5  # along the arm from the wrist, in hand sizes
FLANK, BY_FLANKS = 0.6, 0.5  # an arm is a band: a shirt of its colour has nothing beside it
BY_CONTEXT, BY_SKIN = 24.0, 10.0  # log odds for a band that is wholly one or the other
BY_AXIS = 5.0  # concentration about the line from the knuckles through the wrist
BY_GRAVITY = 0.5  # and about straight down, where elbows mostly are
_UNIT_VECTORS = np.exp(2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)


def arm_likelihoods(
    context: FloatImage, skin: FloatImage, wrist: Floats, hand_angle: float
) -> Doubles:
    """(DIRECTIONS,) clockwise from +x, scaled so that the best has 1.

    Args:
        context, skin: (GRID, GRID) probabilities round the hand.
        wrist: (2,) from the map's middle in hand sizes.
        hand_angle: From wrist to fingers.
    """
    odds = BY_CONTEXT * context + BY_SKIN * skin
    return _likelihoods(odds, float(wrist[0]), float(wrist[1]), hand_angle)


def mean_direction(likelihoods: Doubles) -> float:
    return cmath.phase(likelihoods @ _UNIT_VECTORS)


@kernel
def _at(context: FloatImage, x: float, y: float) -> float:
    column = min(max(x / CELL + GRID // 2, 0.0), GRID - 1.001)
    row = min(max(y / CELL + GRID // 2, 0.0), GRID - 1.001)
    i, j = int(column), int(row)
    upper = context[j, i] + (column - i) * (context[j, i + 1] - context[j, i])
    lower = context[j + 1, i] + (column - i) * (context[j + 1, i + 1] - context[j + 1, i])
    return upper + (row - j) * (lower - upper)


@kernel
def _likelihoods(context: FloatImage, x: float, y: float, hand_angle: float) -> Doubles:
    logs, top = np.empty(DIRECTIONS), -math.inf
    for k in range(DIRECTIONS):
        angle = 2 * math.pi * k / DIRECTIONS
        cos, sin, band = math.cos(angle), math.sin(angle), 0.0
        for sample in range(SAMPLES):
            along = NEAR + (FAR - NEAR) * sample / (SAMPLES - 1)
            u, v, du, dv = x + along * cos, y + along * sin, -FLANK * sin, FLANK * cos
            flanks = (_at(context, u + du, v + dv) + _at(context, u - du, v - dv)) / 2
            band += (_at(context, u, v) - BY_FLANKS * flanks) / SAMPLES
        logs[k] = band - BY_AXIS * math.cos(angle - hand_angle) + BY_GRAVITY * sin
        top = max(top, logs[k])
    for k in range(DIRECTIONS):  # an array's own `max` makes numba load SciPy, for 20 MB
        logs[k] = math.exp(logs[k] - top)
    return logs
