"""Sparse flow as one measurement for the particle filter."""

import numpy as np

from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import contain, grown, sizes
from handloop.tracking.particles.filter import UNKNOWN
from handloop_types import FlowField

# Vectors that agree still miss the hand's change of shape, and lag behind a blur.
FLOW_ERROR, BY_LENGTH = 0.025, 0.05  # of the hand's size, and of the movement
UNMEASURED = np.zeros(2, np.float32), np.full(2, UNKNOWN, np.float32)


def flow_shift(flow: FlowField, box: Boxes) -> tuple[Floats, Floats] | None:
    """The median of the vectors in a box and its error, by axis. None if there are too few."""
    own = flow.vectors[contain(grown(box[None], 0.85), flow.points)[0]]
    if len(own) < 2:
        return None
    ordered = np.sort(own, axis=0)
    median = (ordered[len(own) // 2] + ordered[(len(own) - 1) // 2]) / 2
    scatter = np.abs(own - median).sum(axis=0) / len(own)
    error = FLOW_ERROR * sizes(box) + BY_LENGTH * np.hypot(*median)
    return median, scatter + np.float32(error * (1 + 3 / len(own)))
