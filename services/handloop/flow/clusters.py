"""Clusters of corners: a minimum spanning tree, cut at its long edges (thesis eq. 3.4)."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from handloop.imaging.arrays import Floats, Ints
from handloop.imaging.compiler import kernel

DEVIATIONS = 1.5
NEARBY_EDGES = 3


def cluster_labels(points: Ints, edges: Ints) -> Ints:
    """(N,) labels, equal within a cluster, for points joined by (E, 2) Delaunay edges."""
    lengths = _lengths(points, edges)
    tree = spanning_tree(len(points), edges, lengths.argsort(kind="stable"))
    return _cut(len(points), edges, lengths, tree)


@kernel
def _lengths(points: Ints, edges: Ints) -> Floats:
    lengths = np.empty(len(edges), np.float32)
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        dx, dy = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1]
        lengths[edge] = math.sqrt(dx * dx + dy * dy)
    return lengths


@kernel
def spanning_tree(count: int, edges: Ints, shortest_first: NDArray[np.intp]) -> Ints:
    """Indices of the edges that Kruskal's algorithm keeps among `count` points."""
    parents = _singletons(count)
    tree = np.empty(count, np.int32)
    size = 0
    for edge in shortest_first:
        a, b = _root(parents, edges[edge, 0]), _root(parents, edges[edge, 1])
        if a != b:
            parents[a] = b
            tree[size] = edge
            size += 1
    return tree[:size]


@kernel
def _cut(count: int, edges: Ints, lengths: Floats, tree: Ints) -> Ints:
    # sides[e, s] holds the number, sum and sum of squares of the edge lengths beyond end s of
    # tree edge e. Each round reaches one edge further.
    sides = np.zeros((len(tree), 2, 3), np.float64)
    for _ in range(NEARBY_EDGES):
        branches = np.empty((len(tree), 2, 3), np.float64)
        totals = np.zeros((count, 3), np.float64)
        for e in range(len(tree)):
            for end in range(2):
                power = 1.0
                for k in range(3):
                    branches[e, end, k] = power + sides[e, 1 - end, k]
                    totals[edges[tree[e], end], k] += branches[e, end, k]
                    power *= lengths[tree[e]]
        for e in range(len(tree)):
            for end in range(2):
                for k in range(3):
                    sides[e, end, k] = totals[edges[tree[e], end], k] - branches[e, end, k]
    parents = _singletons(count)
    for e in range(len(tree)):
        consistent = True
        for end in range(2):
            number = sides[e, end, 0]
            if number > 1:  # one edge has no spread to judge by
                mean = sides[e, end, 1] / number
                spread = math.sqrt(max(0.0, sides[e, end, 2] / number - mean * mean))
                consistent &= lengths[tree[e]] <= mean + DEVIATIONS * spread + 1e-3
        if consistent:
            parents[_root(parents, edges[tree[e], 0])] = _root(parents, edges[tree[e], 1])
    for i in range(count):
        parents[i] = _root(parents, np.int32(i))
    return parents


@kernel
def _singletons(count: int) -> Ints:
    parents = np.empty(count, np.int32)
    for i in range(count):
        parents[i] = i
    return parents


@kernel
def _root(parents: Ints, node: np.int32) -> np.int32:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
