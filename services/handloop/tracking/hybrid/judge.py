"""The small net that says, from a track's features, whether it is on a hand."""

import math
from dataclasses import dataclass

from handloop.imaging.arrays import Floats
from handloop.imaging.compiler import kernel
from handloop.models.store import Model
from handloop.tracking.hybrid.features import FEATURES


@dataclass(frozen=True, eq=False)
class Judge(Model):
    """A perceptron with one hidden layer."""

    FILE = "judge.npz"

    hidden: Floats
    """(units, FEATURES + 1), with the bias last."""
    output: Floats
    """(units + 1,)"""

    def __post_init__(self) -> None:
        if self.hidden.shape != (len(self.output) - 1, FEATURES + 1):
            raise ValueError(f"it does not weigh {FEATURES} features")

    def belief(self, features: Floats) -> float:
        """The probability that the track's box is on a hand."""
        return _belief(self.hidden, self.output, features)


@kernel
def _belief(hidden: Floats, output: Floats, features: Floats) -> float:
    odds = output[-1]
    for unit in range(len(hidden)):
        total = hidden[unit, -1]
        for k in range(len(features)):
            total += hidden[unit, k] * features[k]
        odds += output[unit] * max(total, 0.0)
    return 1 / (1 + math.exp(-odds))
