"""The particle filter's arm partition: a hand is the end of a limb (thesis ch. 5, 3.4)."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from handloop.context.learner import Surroundings
from handloop.imaging.arrays import Doubles, FloatImage
from handloop.imaging.compiler import kernel
from handloop.tracking.cues.maps import WINDOW, Window

# Log odds for a forearm that is wholly skin, likelihood or context; and for what lies ahead.
ARM_BY_SKIN, ARM_BY_LIKELIHOOD, ARM_BY_CONTEXT = 7.0, 2.0, 8.0
AHEAD_BY_SKIN, AHEAD_BY_LIKELIHOOD = 2.0, 2.5
ARM_LENGTH, AHEAD_LENGTH, SAMPLES = 0.9, 0.55, 4  # hand sizes from the box
FLANK, BY_FLANKS = 0.55, 0.7  # an arm is a band: a face or a shirt has its colour beside it too
BY_FINGERS, BY_GRAVITY = 0.4, 0.2  # elbows are mostly below
WEIGHT = 0.8  # of the arm's log likelihood, beside the hand's
SWING = 0.8  # radians of unforeseen turn in a second, growing with the root of time
PIVOT = 0.5  # radians for each hand size moved across the arm, since the elbow stays put
NEAR_TURNS, FLIP = 5, 3e-5  # directions tried round the last, and the prior of two random ones


class Limb(NamedTuple):
    """Log odds on a window's grid."""

    arm: FloatImage
    ahead: FloatImage


def limb_maps(window: Window, own: Surroundings) -> Limb:
    skin, likelihood = window.skin, window.likelihood
    arm = ARM_BY_SKIN * skin + ARM_BY_LIKELIHOOD * likelihood
    if own.place:
        arm += ARM_BY_CONTEXT * own.place.resampled(
            own.map, window.place.centre, window.step, WINDOW
        )
    ahead = AHEAD_BY_SKIN * skin + AHEAD_BY_LIKELIHOOD * likelihood
    return Limb(cv2.blur(arm, (4, 4)), cv2.blur(ahead, (4, 4)))


@kernel
def _at(values: FloatImage, x: float, y: float) -> float:
    return float(values[min(max(int(y), 0), WINDOW - 1), min(max(int(x), 0), WINDOW - 1)])


@kernel
def _log_odds(arm: FloatImage, ahead: FloatImage, own: Doubles, cos: float, sin: float) -> float:
    """That a box has an arm on one side, fingers within the other, and nothing beyond them."""
    x, y, width, height = own[0], own[1], own[4], own[5]
    size, edge, total = math.sqrt(width * height), math.hypot(width * cos, height * sin) / 2, 0.0
    du, dv = -FLANK * size * sin, FLANK * size * cos
    for sample in range(SAMPLES):
        share = sample / (SAMPLES - 1)
        along = edge + ARM_LENGTH * size * share
        u, v = x + along * cos, y + along * sin
        flanks = (_at(arm, u + du, v + dv) + _at(arm, u - du, v - dv)) / 2
        beyond, within = edge + AHEAD_LENGTH * size * share, edge * (0.1 + 0.6 * share)
        total += (
            _at(arm, u, v) - BY_FLANKS * flanks - _at(ahead, x - beyond * cos, y - beyond * sin)
        )
        total += BY_FINGERS * _at(ahead, x - within * cos, y - within * sin)
    return total / SAMPLES


@kernel
def sample_arms(
    arms: Doubles,
    weights: Doubles,
    states: Doubles,
    arm: FloatImage,
    ahead: FloatImage,
    sharpness: float,
    elapsed_s: float,
    draws: Doubles,
) -> float:
    """Draw each particle's arm at its own place, and weigh the particle by it. Returns the mean.

    Args:
        states: (N, 6) place, velocity and extent, in the maps' cells.
        draws: (N, 2) uniform from 0 to 1.
    """
    angles, summed = np.empty(NEAR_TURNS + 2), np.empty(NEAR_TURNS + 2)
    x = y = total = 0.0
    for n in range(len(arms)):
        own, mass = states[n], 0.0
        across = own[2] * math.sin(arms[n]) - own[3] * math.cos(arms[n])
        expected = arms[n] + PIVOT * elapsed_s * across / math.sqrt(own[4] * own[5])
        for k in range(len(angles)):
            steps = k - NEAR_TURNS // 2
            angles[k], prior = (
                expected + steps * SWING * math.sqrt(elapsed_s),
                math.exp(-(steps**2) / 2),
            )
            if k >= NEAR_TURNS:
                angles[k], prior = math.pi * (draws[n, 1] + k), FLIP
            cos, sin = math.cos(angles[k]), math.sin(angles[k])
            odds = sharpness * _log_odds(arm, ahead, own, cos, sin) + BY_GRAVITY * sin
            mass = summed[k] = mass + prior * math.exp(odds)
        k = 0
        while k < len(angles) - 1 and summed[k] < draws[n, 0] * mass:
            k += 1
        arms[n], weights[n] = angles[k], weights[n] * mass**WEIGHT
        x, y = x + weights[n] * math.cos(arms[n]), y + weights[n] * math.sin(arms[n])
        total += weights[n]
    for n in range(len(arms)):
        weights[n] /= total
    return math.atan2(y, x)
