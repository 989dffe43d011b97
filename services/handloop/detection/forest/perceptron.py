"""A perceptron over a window's features. With no hidden layer it is a linear classifier."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from handloop.imaging.arrays import Floats
from handloop.imaging.compiler import kernel

UNIT = 80  # a feature of 1, as it is kept in a byte

Packed = NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class Perceptron:
    layers: tuple[Floats, ...]
    """(inputs + 1, outputs) for each layer, with the biases last."""

    def fits(self, inputs: int, outputs: int) -> bool:
        for layer in self.layers:
            if layer.ndim != 2 or len(layer) != inputs + 1 or inputs % 4:
                return False
            inputs = layer.shape[1]
        return inputs == outputs and all(np.isfinite(layer).all() for layer in self.layers)

    def outputs(self, features: Floats) -> Floats:
        values = _project_bytes(packed(features), *self._first_in_bytes)
        for layer in self.layers[1:]:
            values = project(np.maximum(values, 0), layer)
        return values

    @cached_property
    def _first_in_bytes(self) -> tuple[Packed, Floats, Floats]:
        """Nearly all the work is in the first layer. In bytes it fits the processor's cache."""
        weights, biases = self.layers[0][:-1].T, self.layers[0][-1]
        steps = np.abs(weights).max(axis=1, initial=1e-9) / 127
        return np.rint(weights / steps[:, None]).astype(np.int8, order="C"), steps / UNIT, biases


@kernel
def packed(features: Floats) -> Packed:
    result = np.empty(features.shape, np.int8)
    for n in range(len(features)):
        for k in range(features.shape[1]):
            level = np.float32(UNIT) * features[n, k]
            result[n, k] = np.int32(np.rint(min(max(level, np.float32(-127)), np.float32(127))))
    return result


@kernel
def _project_bytes(features: Packed, weights: Packed, steps: Floats, biases: Floats) -> Floats:
    outputs = np.empty((len(features), len(weights)), np.float32)
    wide = features.astype(np.int16)
    for j in range(len(weights)):
        own = weights[j]
        for n in range(len(features)):
            row, total = wide[n], np.int32(0)
            for k in range(len(own)):
                # The casts keep the sum in 32 bits, for which there is one instruction.
                total = np.int32(total + np.int32(row[k]) * np.int32(own[k]))
            outputs[n, j] = biases[j] + steps[j] * total
    return outputs


@kernel
def project(features: Floats, layer: Floats) -> Floats:
    """A matrix product. For a few rows, BLAS spends longer packing the weights than using them."""
    outputs = np.empty((len(features), layer.shape[1]), np.float32)
    for n in range(len(features)):
        for j in range(layer.shape[1]):
            outputs[n, j] = layer[-1, j]
    for k in range(0, len(layer) - 1, 4):
        first, second, third, fourth = layer[k], layer[k + 1], layer[k + 2], layer[k + 3]
        for n in range(len(features)):
            a, b, c, d = features[n, k], features[n, k + 1], features[n, k + 2], features[n, k + 3]
            own = outputs[n]
            for j in range(len(own)):
                own[j] += a * first[j] + b * second[j] + c * third[j] + d * fourth[j]
    return outputs
