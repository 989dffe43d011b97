"""The linear second stage: is this box a hand, and where exactly is it (thesis ch. 2, 3.3)."""

import math
from dataclasses import dataclass

import numpy as np

from handloop.detection.forest.window import LENGTH, window_features
from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import around, centres, extents, sizes
from handloop.imaging.compiler import kernel
from handloop.imaging.pyramid import Pyramid
from handloop.models.store import Model

COMPONENTS = 124
SOFTNESS = 0.4  # discriminants are too sure of one kind; this lets near kinds correct the box too


@dataclass(frozen=True, eq=False)
class SecondStage(Model):
    """Linear discriminants for several kinds of hand and of background.

    One plane cannot part hands of every pose from faces, arms and clutter. LDA with a class for
    each kind can, for the price of one matrix product.
    """

    FILE = "second_stage.npz"

    weights: Floats
    """(LENGTH, kinds + 4 + COMPONENTS): a discriminant for each kind, hands first; then the box
    correction; then the features' principal components."""
    biases: Floats
    experts: Floats
    """(COMPONENTS + 1, kinds of hand, 4): each kind's own linear addition to the correction."""
    calibration: Floats
    """(3,) factors of the margin and of the log vote, and a constant, for the score's logit."""

    def __post_init__(self) -> None:
        if (
            self.weights.shape != (LENGTH, len(self.biases))
            or self.experts.shape[::2] != (COMPONENTS + 1, 4)
            or self.experts.shape[1] + 4 + COMPONENTS >= len(self.biases)
        ):
            raise ValueError("its weights do not fit the window's features")

    def judge(self, pyramid: Pyramid, boxes: Boxes) -> tuple[Floats, Boxes]:
        """Each box's margin, above 0 for a likely hand, and a better box."""
        outputs = _project(window_features(pyramid, boxes), self.weights, self.biases)
        margins, corrections = np.empty(len(boxes), np.float32), np.empty_like(outputs[:, :4])
        _combine(outputs, self.experts, margins, corrections)
        size = sizes(boxes)[:, None]
        centre = centres(boxes) + size * corrections[:, :2]
        return margins, around(centre, size * np.exp(corrections[:, 2:].clip(-1, 1)))

    def settle(self, pyramid: Pyramid, boxes: Boxes, steps: int) -> tuple[Floats, Boxes]:
        """Judge again and again, since one correction goes only part of the way."""
        for _ in range(steps):
            margins, boxes = self.judge(pyramid, boxes)
        return margins, boxes

    def scores(self, margins: Floats, votes: Floats) -> Floats:
        """The probability of a hand, from both stages."""
        by_margin, by_vote, constant = self.calibration
        logit = by_margin * margins + by_vote * np.log(votes + 1e-6) + constant
        return 1 / (1 + np.exp(-logit.clip(-30, 30)))


def corrections_between(boxes: Boxes, right: Boxes) -> Floats:
    """Shift of the centre, log width and log height, all over the first box's size."""
    size = sizes(boxes)[:, None]
    return np.hstack([(centres(right) - centres(boxes)) / size, np.log(extents(right) / size)])


@kernel
def _project(features: Floats, weights: Floats, biases: Floats) -> Floats:
    """A matrix product. For a few rows, BLAS spends longer packing the weights than using them."""
    outputs = np.empty((len(features), len(biases)), np.float32)
    for n in range(len(features)):
        for j in range(len(biases)):
            outputs[n, j] = biases[j]
    for k in range(0, LENGTH, 4):
        first, second, third, fourth = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for n in range(len(features)):
            a, b, c, d = features[n, k], features[n, k + 1], features[n, k + 2], features[n, k + 3]
            own = outputs[n]
            for j in range(len(own)):
                own[j] += a * first[j] + b * second[j] + c * third[j] + d * fourth[j]
    return outputs


@kernel
def _combine(outputs: Floats, experts: Floats, margins: Floats, corrections: Floats) -> None:
    hands, kinds = experts.shape[1], outputs.shape[1] - 4 - COMPONENTS
    for n in range(len(outputs)):
        own = outputs[n]
        best_hand = best_other = -1e30
        for kind in range(kinds):
            if kind < hands:
                best_hand = max(best_hand, own[kind])
            else:
                best_other = max(best_other, own[kind])
        hand_mass = other_mass = total_say = 0.0
        for kind in range(hands, kinds):
            other_mass += math.exp(own[kind] - best_other)
        addition = np.zeros(4)
        for kind in range(hands):
            hand_mass += math.exp(own[kind] - best_hand)
            say = math.exp(SOFTNESS * (own[kind] - best_hand))
            if say > 0.05:
                total_say += say
                for k in range(COMPONENTS + 1):
                    component = own[kinds + 4 + k] if k < COMPONENTS else 1.0
                    for axis in range(4):
                        addition[axis] += say * component * experts[k, kind, axis]
        margins[n] = best_hand - best_other + math.log(hand_mass / other_mass)
        for axis in range(4):
            corrections[n, axis] = own[kinds + axis] + addition[axis] / total_say
