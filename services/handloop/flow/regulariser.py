"""Choose each match by its cost and by its neighbours' median (thesis eq. 3.3 and 3.5-3.7)."""

from __future__ import annotations

import math

import numpy as np

from handloop.flow.matching import Costs
from handloop.imaging.arrays import Floats, Ints
from handloop.imaging.compiler import kernel

ROUNDS = 3
LENGTH_COST = 1.0  # for each lattice step of a vector's length
DISAGREEMENT_COST = 15.0  # for each lattice step between a vector and its neighbours' median
MAX_DISAGREEMENT = 4  # steps; beyond it the cost is flat, so a clear match can break away
ACROSS_CLUSTERS = 0.25  # the share of its weight that a neighbour in another cluster keeps


@kernel
def neighbour_table(edges: Ints, weights: Floats, labels: Ints) -> tuple[Ints, Ints, Floats]:
    """Point i's neighbours and their weights lie from starts[i] to starts[i + 1]."""
    starts = np.zeros(len(labels) + 2, np.int32)
    for edge in range(len(edges)):
        for end in range(2):
            starts[edges[edge, end] + 2] += 1
    for i in range(len(labels)):
        starts[i + 2] += starts[i + 1]
    others, shares = np.empty(2 * len(edges), np.int32), np.empty(2 * len(edges), np.float32)
    for edge in range(len(edges)):
        for end in range(2):
            own, other = edges[edge, end], edges[edge, 1 - end]
            slot = starts[own + 1]
            others[slot] = other
            shares[slot] = weights[edge] * (1 if labels[own] == labels[other] else ACROSS_CLUSTERS)
            starts[own + 1] += 1
    return starts[:-1], others, shares


@kernel
def regularised_steps(costs: Costs, starts: Ints, others: Ints, shares: Floats) -> Ints:
    """(N, 2) motion of each point in lattice steps."""
    count, side = costs.shape[0], costs.shape[1]
    reach = side // 2
    lengths = np.empty((side, side), np.int32)
    for y in range(side):
        for x in range(side):
            lengths[y, x] = LENGTH_COST * math.sqrt((x - reach) ** 2 + (y - reach) ** 2) + 0.5
    steps, unaided = np.empty((count, 2), np.int32), np.empty(count, np.int32)
    trust = np.empty(count, np.float32)
    flat_lengths = lengths.reshape(-1)
    for i in range(count):
        # Cost and place share a word, which makes the search a plain minimum and so vectorises.
        flat, best = costs[i].reshape(-1), np.int32(2**31 - 1)
        for k in range(len(flat)):
            best = min(best, np.int32((flat[k] + flat_lengths[k]) << 16 | k))
        unaided[i] = best
        steps[i, 1], steps[i, 0] = divmod(best & 0xFFFF, side)
        trust[i] = 1 / (1 + (best >> 16))
    for _ in range(ROUNDS):
        changed = False
        for i in range(count):
            first, last = starts[i], starts[i + 1]
            if first == last:
                continue
            mx = _weighted_median(steps, 0, others, shares, trust, first, last)
            my = _weighted_median(steps, 1, others, shares, trust, first, last)
            best_y, best_x = divmod(unaided[i] & 0xFFFF, side)
            least = (unaided[i] >> 16) + DISAGREEMENT_COST * MAX_DISAGREEMENT
            for y in range(max(0, my - MAX_DISAGREEMENT + 1), min(side, my + MAX_DISAGREEMENT)):
                for x in range(max(0, mx - MAX_DISAGREEMENT + 1), min(side, mx + MAX_DISAGREEMENT)):
                    gap = abs(x - mx) + abs(y - my)
                    cost = costs[i, y, x] + lengths[y, x] + DISAGREEMENT_COST * gap
                    if cost < least:
                        least, best_x, best_y = cost, x, y
            changed |= best_x != steps[i, 0] or best_y != steps[i, 1]
            steps[i, 0], steps[i, 1], trust[i] = best_x, best_y, 1 / (1 + least)
        if not changed:
            break
    for i in range(count):
        steps[i, 0] -= reach
        steps[i, 1] -= reach
    return steps


@kernel
def _weighted_median(
    steps: Ints, axis: int, others: Ints, shares: Floats, trust: Floats, first: int, last: int
) -> int:
    """The neighbours' value with the least weighted distance to the rest. There are about six."""
    median, least = 0, np.inf
    for a in range(first, last):
        value, total = steps[others[a], axis], 0.0
        for b in range(first, last):
            total += shares[b] * trust[others[b]] * abs(steps[others[b], axis] - value)
        if total < least:
            median, least = value, total
    return median
