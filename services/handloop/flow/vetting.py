"""Drop the vectors that nothing bears out: corners get hidden, or leave the picture."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from handloop.imaging.arrays import Flags, Floats, Ints
from handloop.imaging.compiler import kernel

STRETCH = 0.07  # pixels of disagreement allowed for each pixel between two points: turning, zoom


@dataclass(frozen=True)
class Standard:
    """What a vector must show to be reported."""

    min_likeness: float
    """Correlation between the patches at its two ends."""
    witnesses: int
    """How many natural neighbours must agree with it; all of them, if it has fewer."""
    agreement_px: float

    def met_by(self, points: Ints, vectors: Floats, likeness: Floats, edges: Ints) -> Flags:
        """(N,) for points whose natural neighbours are the (E, 2) `edges`."""
        return _met(
            points, vectors, likeness, edges, self.min_likeness, self.witnesses, self.agreement_px
        )


STRICT = Standard(min_likeness=0.8, witnesses=2, agreement_px=0.7)
"""For a scene, which has vectors to spare."""

LENIENT = Standard(min_likeness=0.0, witnesses=1, agreement_px=3.0)
"""For a hand, which blurs and bends as it moves: a rough vector is worth more than none."""


@kernel
def _met(
    points: Ints,
    vectors: Floats,
    likeness: Floats,
    edges: Ints,
    min_likeness: float,
    witnesses: int,
    agreement_px: float,
) -> Flags:
    neighbours, agreeing = np.zeros(len(points), np.int32), np.zeros(len(points), np.int32)
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        apart = abs(points[a, 0] - points[b, 0]) + abs(points[a, 1] - points[b, 1])
        gap = abs(vectors[a, 0] - vectors[b, 0]) + abs(vectors[a, 1] - vectors[b, 1])
        sound = min(likeness[a], likeness[b]) >= min_likeness
        for end in (a, b):
            neighbours[end] += 1
            agreeing[end] += sound and gap <= agreement_px + STRETCH * apart
    met = np.empty(len(points), np.bool_)
    for i in range(len(points)):
        met[i] = likeness[i] >= min_likeness and agreeing[i] >= min(witnesses, neighbours[i])
    return met
