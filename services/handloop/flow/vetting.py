"""Drop the vectors that nothing bears out: corners get hidden, or leave the picture."""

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
        sound = likeness >= self.min_likeness
        tally = np.zeros((len(points), 2), np.int32)
        _hear_neighbours(points, vectors, edges, self.witnesses, self.agreement_px, tally, sound)
        return sound


STRICT = Standard(min_likeness=0.8, witnesses=2, agreement_px=0.7)
"""For a scene, which has vectors to spare."""

LENIENT = Standard(min_likeness=0.0, witnesses=1, agreement_px=3.0)
"""For a hand, which blurs and bends as it moves: a rough vector is worth more than none.

A likeness of 0 lets through the whole-pixel matches whose sub-pixel alignment failed.
"""


@kernel
def _hear_neighbours(
    points: Ints,
    vectors: Floats,
    edges: Ints,
    witnesses: int,
    agreement_px: float,
    tally: Ints,
    sound: Flags,
) -> None:
    """Tally each point's neighbours and witnesses, and clear `sound` where these are too few."""
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        apart = abs(points[a, 0] - points[b, 0]) + abs(points[a, 1] - points[b, 1])
        gap = abs(vectors[a, 0] - vectors[b, 0]) + abs(vectors[a, 1] - vectors[b, 1])
        agree = sound[a] & sound[b] & (gap <= agreement_px + STRETCH * apart)
        for end in (a, b):
            tally[end, 0] += 1
            tally[end, 1] += agree
    for i in range(len(points)):
        sound[i] &= tally[i, 1] >= min(witnesses, tally[i, 0])
