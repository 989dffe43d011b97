"""One look at some boxes: a window round each, and a classifier that scores and corrects it."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from handloop.detection.forest.rotated import Rotated, corrected, enclosing
from handloop.detection.forest.window import LENGTH, window_features
from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import suppress
from handloop.imaging.compiler import kernel
from handloop.imaging.pyramid import Pyramid

# A classifier's outputs: two log odds, two corrections without their turn, and a log odds for
# each direction. A hand that may point either way has no one best turn.
HAND, FACE, TO_HAND, TO_FACE, TURNS, DIRECTIONS = 0, 1, 2, 6, 10, 16
OUTPUTS = TURNS + DIRECTIONS


class Classifier(Protocol):
    def fits(self, inputs: int, outputs: int) -> bool:
        """Whether its weights have these sizes. Kernels check no bounds."""

    def outputs(self, features: Floats) -> Floats:
        """(N, OUTPUTS)"""


@dataclass(frozen=True, eq=False)
class Findings:
    """What a look made of each of N boxes."""

    looked_at: Rotated
    outputs: Floats
    """(N, OUTPUTS)"""

    @property
    def margins(self) -> Floats:
        """Above 0 for a likely hand."""
        return self.outputs[:, HAND]

    def hands(self) -> Rotated:
        """Where the hand is, if there is one."""
        return corrected(self.looked_at, _corrections(self.outputs, TO_HAND, True))

    def distinct_faces(self, least_margin: float) -> Boxes:
        """The faces among them, best first."""
        rows = self.outputs[:, FACE] > least_margin
        outputs = self.outputs[rows]
        boxes = enclosing(corrected(self.looked_at[rows], _corrections(outputs, TO_FACE, False)))
        return boxes[suppress(boxes, outputs[:, FACE])]

    def best(self, count: int) -> Findings:
        """Those most like a hand, best first."""
        return self[np.argsort(-self.margins)[:count]]

    def __getitem__(self, rows: NDArray[np.integer]) -> Findings:
        return Findings(self.looked_at[rows], self.outputs[rows])


@dataclass(frozen=True, eq=False)
class Look:
    spans: tuple[float, ...]
    """The side of each window, in box sizes."""
    classifier: Classifier

    def __post_init__(self) -> None:
        if not self.classifier.fits(len(self.spans) * LENGTH, OUTPUTS):
            raise ValueError("its weights do not fit the window's features")

    def at(self, pyramid: Pyramid, boxes: Rotated) -> Findings:
        return Findings(boxes, self.classifier.outputs(window_features(pyramid, boxes, self.spans)))

    def at_both_sides(self, pyramid: Pyramid, boxes: Rotated) -> Findings:
        """The mean of a look and of one in a mirror, whose errors partly cancel."""
        outputs = self.classifier.outputs(window_features(pyramid, boxes, self.spans, True))
        outputs[:, [TO_HAND, TO_FACE]] *= -1
        outputs[:, TURNS + 1 :] = outputs[:, :TURNS:-1]
        return Findings(boxes, (outputs + self.at(pyramid, boxes).outputs) / 2)


@kernel
def _corrections(outputs: Floats, start: int, turning: bool) -> Floats:
    """The turn is the mean of the likeliest direction and the two beside it."""
    corrections = np.zeros((len(outputs), 5), np.float32)
    for n in range(len(outputs)):
        for k in range(4):
            corrections[n, k] = outputs[n, start + k]
        if turning:
            odds = outputs[n, TURNS:]
            best = np.argmax(odds)
            before = math.exp(odds[best - 1] - odds[best])
            after = math.exp(odds[best + 1 - DIRECTIONS] - odds[best])
            corrections[n, 4] = (best + (after - before) / (1 + before + after)) * math.tau
            corrections[n, 4] /= DIRECTIONS
    return corrections
