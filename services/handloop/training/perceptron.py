"""Fit a perceptron by AdamW.

scikit-learn's cannot learn scores, corrections and directions in one net, and a net for each
would cost a frame three times as much.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from tqdm import trange

from handloop.detection.forest.perceptron import UNIT, Packed, Perceptron
from handloop.imaging.arrays import Floats
from handloop.imaging.compiler import kernel

BATCH = 256
RATE, DECAY = 1.2e-3, 0.15
DROPPED = 0.15  # share of the features that each window is shown without

Slopes = Callable[[Floats, Floats], Floats]
"""The gradient of a loss, from outputs and their targets."""


class Trainer:
    """One net, which goes on from where it was each time that it is fitted."""

    def __init__(self, widths: Sequence[int], slopes: Slopes, rng: np.random.Generator) -> None:
        self._slopes, self._rng = slopes, rng
        self._layers = [np.zeros((a + 1, b), np.float32) for a, b in pairwise(widths)]
        for layer in self._layers[:-1]:
            layer[:-1] = rng.normal(0, len(layer) ** -0.5, layer[:-1].shape)
        self._moments = [np.zeros((2, layer.size), np.float32) for layer in self._layers]
        self._mean = self._gain = np.empty(0, np.float32)
        self._steps = 0

    def fit(self, features: Packed, targets: Floats, steps: int, task: str) -> Perceptron:
        if not self._steps:
            some = features[:: 1 + len(features) // 5000].astype(np.float32)
            self._mean, self._gain = some.mean(axis=0), 0.5 / (some.std(axis=0) + 0.05 * UNIT)
        kept = (self._rng.random(16 * features.shape[1]) > DROPPED) / (1 - DROPPED)
        mask = kept.astype(np.float32)
        inputs = np.empty((BATCH, features.shape[1]), np.float32)
        for step in trange(steps, desc=task, unit="step", disable=None):
            rows = self._rng.integers(len(features), size=BATCH)
            starts = self._rng.integers(len(mask) - features.shape[1], size=BATCH)
            _gather(features, rows, self._mean, self._gain, mask, starts, inputs)
            self._step(inputs, targets[rows], RATE * min((step + 1) / 50, 1 - step / steps))
        return self._for_plain_features()

    def _step(self, inputs: Floats, targets: Floats, rate: float) -> None:
        values = [inputs]
        for layer in self._layers[:-1]:
            values.append(np.maximum(values[-1] @ layer[:-1] + layer[-1], 0))
        last = self._layers[-1]
        slopes = self._slopes(values[-1] @ last[:-1] + last[-1], targets)
        self._steps += 1
        for layer, moments, below in reversed(
            list(zip(self._layers, self._moments, values, strict=True))
        ):
            gradient = np.empty_like(layer)
            np.matmul(below.T, slopes, out=gradient[:-1])
            gradient[-1] = slopes.sum(axis=0)
            if below is not inputs:
                slopes = (slopes @ layer[:-1].T) * (below > 0)
            _adamw(layer.ravel(), gradient.ravel(), moments, rate, self._steps)

    def _for_plain_features(self) -> Perceptron:
        first, *rest = (layer.copy() for layer in self._layers)
        first[-1] -= (self._mean * self._gain) @ first[:-1]
        first[:-1] *= UNIT * self._gain[:, None]
        return Perceptron((first, *rest))


@kernel
def _gather(
    features: Packed,
    rows: NDArray[np.int64],
    mean: Floats,
    gain: Floats,
    mask: Floats,
    starts: NDArray[np.int64],
    inputs: Floats,
) -> None:
    for n in range(len(rows)):
        row, kept, own = features[rows[n]], mask[starts[n] :], inputs[n]
        for k in range(len(own)):
            own[k] = (np.float32(row[k]) - mean[k]) * gain[k] * kept[k]


@kernel
def _adamw(weights: Floats, gradient: Floats, moments: Floats, rate: float, steps: int) -> None:
    means, squares = moments[0], moments[1]
    pace = np.float32(rate * np.sqrt(1 - 0.99**steps) / (1 - 0.9**steps))
    kept, tiny = np.float32(1 - rate * DECAY), np.float32(1e-12)
    for k in range(len(weights)):
        slope = gradient[k] + tiny  # or an idle unit's moments fade into slow subnormal numbers
        means[k] += np.float32(0.1) * (slope - means[k])
        squares[k] += np.float32(0.01) * (slope * slope - squares[k])
        weights[k] = kept * weights[k] - pace * means[k] / (np.sqrt(squares[k]) + np.float32(1e-6))
