"""The shapes that hands take, as a mixture of Gaussians.

It gives a few examples of a new pose what they lack: hands in other poses, and the usual ways in
which one pose varies.
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin

from handloop.imaging.arrays import Floats, Ints
from handloop.models.store import Model
from handloop.poses.classifier import SHAPE, features_of

CLUSTERS, MODES = 96, 8


@dataclass(frozen=True, eq=False)
class HandShapes(Model):
    FILE: ClassVar[str] = "hand_shapes.npz"

    means: Floats
    """(CLUSTERS, SHAPE)"""
    modes: Floats
    """(CLUSTERS, MODES, SHAPE): principal axes, each one standard deviation long."""

    @classmethod
    def fit(cls, hands: Floats, seed: int) -> Self:
        shapes = features_of(hands)[:, :SHAPE]
        clusters = KMeans(CLUSTERS, random_state=seed).fit(shapes)
        modes = np.zeros((CLUSTERS, MODES, SHAPE), np.float32)
        for index, mean in enumerate(clusters.cluster_centers_):
            offsets = shapes[clusters.labels_ == index] - mean
            _, lengths, axes = np.linalg.svd(offsets / np.sqrt(len(offsets)), full_matrices=False)
            modes[index, : len(axes)] = (lengths[:, None] * axes)[:MODES]
        return cls(clusters.cluster_centers_.astype(np.float32), modes)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """(count, 21, 3) hands of any shape."""
        clusters = rng.integers(len(self.means), size=count, dtype=np.int32)
        return np.add(self.means[clusters], self._offsets(clusters, rng)).reshape(-1, 21, 3)

    def varied(self, hands: Floats, share: float, rng: np.random.Generator) -> Floats:
        """Each hand at its own roll, changed by `share` of what hands like it differ by."""
        features = features_of(hands)
        shapes, (cos, sin) = (
            features[:, :SHAPE],
            features[:, SHAPE : SHAPE + 2, None].swapaxes(0, 1),
        )
        shapes = shapes + share * self._offsets(pairwise_distances_argmin(shapes, self.means), rng)
        x, y, z = shapes.reshape(-1, 21, 3).transpose(2, 0, 1)
        return np.stack([cos * x - sin * y, sin * x + cos * y, z], axis=2)

    def _offsets(self, clusters: Ints, rng: np.random.Generator) -> Floats:
        amounts = rng.standard_normal((len(clusters), MODES), np.float32)
        return np.einsum("nm,nms->ns", amounts, self.modes[clusters])
