"""The third stage: a track's recent behaviour, and its judge (thesis ch. 4, 3.5.2)."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from handloop.imaging.arrays import Boxes, Floats, Ints
from handloop.imaging.boxes import centre_and_size
from handloop.models.store import Model

WINDOW_S, RECENT_S = 0.7, 0.25
FEATURES = ("wander", "spread", "motion", "consistency", "fill", "contrast", "head", "size")
"""The thesis's five come first, and a tree from release 0.1 reads only those."""


class History:
    """A sliding window over what one track did."""

    def __init__(self) -> None:
        self._rows: deque[tuple[float, ...]] = deque()
        self._size = 1.0

    def add(self, time_s: float, box: Boxes, *measures: float) -> None:
        """Take a frame's box, and its measures of the FEATURES from `spread` on."""
        x, y, self._size = centre_and_size(box)
        self._rows.append((time_s, x, y, *measures))
        while time_s - self._rows[0][0] > WINDOW_S:
            self._rows.popleft()

    def features(self) -> Floats:
        """The FEATURES, none of which depends on the frame rate or the hand's size."""
        rows = np.array(self._rows)
        # The latest frames count most, so that a track that slips off its hand is soon doubted.
        weights = np.exp((rows[:, 0] - rows[-1, 0]) / RECENT_S)
        weights /= weights.sum()
        means = weights @ rows
        offsets = (rows[:, 1:3] - means[1:3]) / self._size
        wander = math.sqrt((((weights * offsets.T) @ offsets) ** 2).sum())
        return np.array([wander, *means[3:]], np.float32)


@dataclass(frozen=True, eq=False)
class TemporalTree(Model):
    """A decision tree in scikit-learn's layout: a child of -1 marks a leaf."""

    FILE = "temporal_tree.npz"

    feature: Ints
    threshold: Floats
    children: Ints
    """(nodes, 2) for at most the threshold, and for above it."""
    beliefs: Floats
    """(nodes,) the probability that a track there is on a hand."""

    def belief(self, features: Floats) -> float:
        node = 0
        for _ in self.beliefs:  # bounded, so that a damaged file cannot hang a session
            if self.children[node, 0] < 0:
                break
            node = self.children[node, int(features[self.feature[node]] > self.threshold[node])]
        return float(self.beliefs[node])
