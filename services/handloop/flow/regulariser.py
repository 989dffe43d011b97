"""Pull each match towards its neighbours' weighted median (thesis eq. 3.3 and 3.5-3.7)."""

import numpy as np

from handloop.flow.matching import Matcher
from handloop.imaging.arrays import Floats, Ints
from handloop.imaging.compiler import kernel

ROUNDS = 2
# The share of its weight that a neighbour in another cluster keeps. Evenly spread corners fall
# into many small clusters, so at 0 a lot of them would have no neighbour at all.
ACROSS_CLUSTERS = 0.5


def regularised(matcher: Matcher, edges: Ints, weights: Floats, labels: Ints) -> Ints:
    """(N, 2) whole-pixel vectors of the matcher's points.

    Args:
        edges, weights: The points' natural neighbours.
        labels: (N,) the cluster of each point.
    """
    vectors, costs = matcher.unaided
    for _ in range(ROUNDS):
        vectors, costs = matcher.near(neighbour_medians(vectors, costs, edges, weights, labels))
    return vectors


@kernel
def neighbour_medians(
    vectors: Ints, costs: Floats, edges: Ints, weights: Floats, labels: Ints
) -> Ints:
    """(N, 2) weighted vector median of each point's neighbours; its own vector if it has none.

    That is the neighbour's vector with the least weighted L1 distance to the others.
    """
    # Entry 2e + s stands for end s of edge e. Those of one point form a linked list.
    ends = edges.reshape(-1)
    latest, earlier = np.empty(len(vectors), np.int32), np.empty(len(ends), np.int32)
    latest.fill(-1)
    for entry in range(len(ends)):
        earlier[entry], latest[ends[entry]] = latest[ends[entry]], entry
    medians = np.empty((len(vectors), 2), np.int32)
    near = np.empty((len(vectors), 3), np.float32)
    for i in range(len(vectors)):
        count, entry = 0, latest[i]
        while entry >= 0:
            other = ends[entry ^ 1]
            share = 1.0 if labels[other] == labels[i] else ACROSS_CLUSTERS
            near[count, 0], near[count, 1] = vectors[other, 0], vectors[other, 1]
            near[count, 2] = share * weights[entry // 2] / (1 + costs[other])
            count, entry = count + 1, earlier[entry]
        medians[i, 0], medians[i, 1], least = vectors[i, 0], vectors[i, 1], np.inf
        for a in range(count):
            total = 0.0
            for b in range(count):
                total += near[b, 2] * (abs(near[a, 0] - near[b, 0]) + abs(near[a, 1] - near[b, 1]))
            if total < least:
                medians[i, 0], medians[i, 1], least = near[a, 0], near[a, 1], total
    return medians
