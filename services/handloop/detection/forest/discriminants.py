"""The second stage of a format 1 model folder: linear discriminants on an upright window."""

from dataclasses import dataclass

import numpy as np

from handloop.detection.forest.look import HAND, OUTPUTS, TO_FACE, TO_HAND, TURNS
from handloop.detection.forest.perceptron import project
from handloop.detection.forest.window import COLOUR, LENGTH
from handloop.imaging.arrays import Floats

SPANS = (1.6,)
_COMPONENTS = 124
_SOFTNESS = 0.4  # discriminants are too sure of one kind; this lets near kinds correct the box too
_NEVER = -30


@dataclass(frozen=True, eq=False)
class Discriminants:
    """LDA with a class for each of several kinds of hand and of background."""

    layer: Floats
    """(COLOUR + 1, kinds + 4 + components), with the biases last: a discriminant for each kind,
    hands first; then the box correction; then the features' principal components."""
    experts: Floats
    """(components + 1, kinds of hand, 4): each kind's own linear addition to the correction."""

    def fits(self, inputs: int, outputs: int) -> bool:
        return (
            (inputs, outputs, len(self.layer)) == (LENGTH, OUTPUTS, COLOUR + 1)
            and self.experts.shape[::2] == (_COMPONENTS + 1, 4)
            and 0 < self.experts.shape[1] < self.layer.shape[1] - 4 - _COMPONENTS
        )

    def outputs(self, features: Floats) -> Floats:
        """As a perceptron's, but it sees no face and never turns a box."""
        cuts = self.experts.shape[1], -4 - _COMPONENTS, -_COMPONENTS
        hands, others, shared, components = np.split(project(features, self.layer), cuts, axis=1)
        say = np.exp(_SOFTNESS * (hands - hands.max(axis=1, keepdims=True)))
        say[say <= 0.05] = 0
        each = np.tensordot(components, self.experts[:-1], 1) + self.experts[-1]
        corrections = shared + (say[..., None] * each).sum(axis=1) / say.sum(axis=1, keepdims=True)
        outputs = np.zeros((len(features), OUTPUTS), np.float32)
        outputs[:, :TO_HAND] = outputs[:, TURNS + 1 :] = _NEVER
        outputs[:, HAND] = np.logaddexp.reduce(hands, axis=1) - np.logaddexp.reduce(others, axis=1)
        outputs[:, TO_HAND:TO_FACE] = corrections[:, [0, 1, 3, 2]]
        return outputs
