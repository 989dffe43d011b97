"""A small perceptron that names the pose of 21 world landmarks."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from handloop.imaging.arrays import Floats
from handloop.imaging.compiler import kernel
from handloop.models.store import Model

SHAPE, FEATURES = 63, 67
"""The first features are the hand's shape, whatever its roll. The others give that roll."""
LIKELY = 0.4


@dataclass(frozen=True, eq=False)
class PoseClassifier(Model):
    """Each layer is (inputs + 1, outputs), with the biases as its last row."""

    FILE: ClassVar[str] = "poses.npz"

    names: NDArray[np.str_]
    """Of each output but the first, which is for no pose."""
    first: Floats
    second: Floats
    last: Floats

    def __post_init__(self) -> None:
        layers = self.first, self.second, self.last
        if not (
            all(layer.ndim == 2 and layer.dtype == np.float32 for layer in layers)
            and (len(self.first), self.last.shape[1]) == (FEATURES + 1, self.names.size + 1)
            and all(below.shape[1] + 1 == len(above) for below, above in pairwise(layers))
        ):
            raise ValueError("its layers do not fit together")

    @cached_property
    def poses(self) -> list[str | None]:
        """What each output stands for."""
        return [None, *self.names.tolist()]

    def probabilities(self, points: Floats) -> list[float]:
        """Of each of `poses`, for (21, 3) world landmarks in any unit."""
        return _classify(points, self.first, self.second, self.last).tolist()

    def classify(self, points: Floats) -> tuple[str | None, float]:
        """The pose and its probability, or None and 0."""
        chances = self.probabilities(points)
        best = max(chances)
        pose = self.poses[chances.index(best)]
        return (pose, best) if pose and best > LIKELY else (None, 0.0)


def features_of(hands: Floats) -> Floats:
    """(N, FEATURES) for (N, 21, 3) world landmarks."""
    hands = np.ascontiguousarray(hands, np.float32)
    return np.array([_features(points) for points in hands], np.float32).reshape(-1, FEATURES)


@kernel
def _features(points: Floats) -> Floats:
    """The landmarks centred, at unit size and pointing along x; the hand's way, and the thumb's."""
    features, spread = np.empty(FEATURES, np.float32), 1e-12
    for axis in range(3):
        mean = 0.0
        for n in range(21):
            mean += points[n, axis] / 21
        for n in range(21):
            features[3 * n + axis] = points[n, axis] - mean
            spread += (points[n, axis] - mean) ** 2 / 21
    cos, sin = _direction(
        points[5, 0] + points[9, 0] + points[13, 0] + points[17, 0] - 4 * points[0, 0],
        points[5, 1] + points[9, 1] + points[13, 1] + points[17, 1] - 4 * points[0, 1],
    )
    gain = 1 / math.sqrt(spread)
    for n in range(0, SHAPE, 3):
        x, y = gain * features[n], gain * features[n + 1]
        features[n], features[n + 1] = cos * x + sin * y, cos * y - sin * x
        features[n + 2] *= gain
    features[SHAPE], features[SHAPE + 1] = cos, sin
    thumb = _direction(points[4, 0] - points[2, 0], points[4, 1] - points[2, 1])
    features[SHAPE + 2], features[SHAPE + 3] = thumb
    return features


@kernel
def _direction(x: float, y: float) -> tuple[float, float]:
    length = math.hypot(x, y) + 1e-12
    return x / length, y / length


@kernel
def _classify(points: Floats, first: Floats, second: Floats, last: Floats) -> Floats:
    odds = _layer(_layer(_layer(_features(points), first, False), second, True), last, True)
    most, total = odds[0], 0.0
    for value in odds:
        most = max(most, value)
    for n in range(len(odds)):
        odds[n] = math.exp(odds[n] - most)
        total += odds[n]
    for n in range(len(odds)):
        odds[n] /= total
    return odds


@kernel
def _layer(inputs: Floats, weights: Floats, rectify: bool) -> Floats:
    outputs = np.zeros(weights.shape[1], np.float32)
    for row in range(len(weights)):
        value = inputs[row] if row < len(inputs) else np.float32(1)
        if value > 0 or not rectify:
            for column in range(len(outputs)):
                outputs[column] += value * weights[row, column]
    return outputs
