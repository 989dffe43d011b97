"""The second stage's lessons: what a look at a box should answer, and what a wrong answer costs."""

import math

import numpy as np
from scipy.special import expit, softmax

from handloop.detection.forest.look import DIRECTIONS, FACE, HAND, TO_FACE, TO_HAND, TURNS
from handloop.detection.forest.rotated import Rotated, corrections_between, rotated_sizes
from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import around, covered, ious
from handloop.training.views import View

TARGETS = TURNS + 1  # as a look's outputs, but with one turn. NaN teaches nothing.
IN_REACH = 0.2  # the overlap from which a box is corrected
PLACE_WEIGHT, FACE_WEIGHT, TURN_WEIGHT = 1.0, 0.3, 0.4
SMALL_ERROR = 0.15  # in box sizes; a larger one pulls no harder


def targets(view: View, boxes: Rotated, overlaps: tuple[float, float]) -> Floats:
    """(N, TARGETS) for boxes in a view.

    Args:
        overlaps: Below the first a box is no hand, and from the second it surely is one.
    """
    wanted = np.full((len(boxes), TARGETS), np.nan, np.float32)
    wanted[:, HAND] = 0
    if len(view.objects):
        overlap = ious(_squares(boxes), _squares(view.objects))
        best, nearest = overlap.max(axis=1), overlap.argmax(axis=1)
        wanted[:, HAND] = np.interp(best, overlaps, (0, 1))
        near, corrections = best > IN_REACH, corrections_between(boxes, view.objects[nearest])
        wanted[near, TO_HAND:TO_FACE] = corrections[near, :4]
        directed = near & view.directed[nearest]
        wanted[directed, TURNS] = corrections[directed, 4]
    unsure = covered(_squares(boxes), view.ignore).max(axis=1, initial=0) > 0.3
    wanted[unsure & (wanted[:, HAND] < 0.5), HAND] = np.nan
    wanted[(wanted[:, HAND] > 0.5) | (view.faces is not None), FACE] = 0
    if view.faces is not None and len(view.faces):
        overlap = ious(_squares(boxes), _squares(view.faces))
        best, faces = overlap.max(axis=1), view.faces[overlap.argmax(axis=1)]
        wanted[:, FACE], near = np.interp(best, (0.15, 0.45), (0, 1)), best > 0.1
        wanted[near, TO_FACE:TURNS] = corrections_between(boxes, faces)[near, :4]
    return wanted


def slopes(outputs: Floats, wanted: Floats) -> Floats:
    """The gradient of cross entropy for odds and directions, and of Huber's loss for places."""
    result = np.empty_like(outputs)
    result[:, :TO_HAND] = expit(outputs[:, :TO_HAND]) - wanted[:, :TO_HAND]
    errors = outputs[:, TO_HAND:TURNS] - wanted[:, TO_HAND:TURNS]
    result[:, TO_HAND:TURNS] = PLACE_WEIGHT * 0.5 * (errors / SMALL_ERROR).clip(-1, 1)
    directions = np.arange(DIRECTIONS, dtype=np.float32) * (math.tau / DIRECTIONS)
    bump = np.exp(12 * (np.cos(directions - wanted[:, TURNS:]) - 1))
    bump /= bump.sum(axis=1, keepdims=True)
    result[:, TURNS:] = TURN_WEIGHT * (softmax(outputs[:, TURNS:], axis=1) - bump)
    result[:, FACE] *= FACE_WEIGHT
    result[:, TO_FACE:TURNS] *= FACE_WEIGHT
    result[np.isnan(result)] = 0
    return result


def jittered(boxes: Rotated, spread: float, turn: float, rng: np.random.Generator) -> Rotated:
    """Boxes that are off by about `spread` of their size, and by `turn` radians."""
    noise = rng.standard_normal((len(boxes), 4)).astype(np.float32)
    moved = boxes.copy()
    moved[:, :2] += spread * rotated_sizes(boxes)[:, None] * noise[:, :2]
    moved[:, 2:4] *= np.exp(1.5 * spread * noise[:, 2:3])
    moved[:, 4] += turn * noise[:, 3]
    return moved


def _squares(boxes: Rotated) -> Boxes:
    return around(boxes[:, :2], rotated_sizes(boxes)[:, None])
