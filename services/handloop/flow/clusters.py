"""Clusters of corners: a minimum spanning tree, cut at its long edges (thesis eq. 3.4)."""

import math

import numpy as np

from handloop.imaging.arrays import Floats, Ints
from handloop.imaging.compiler import kernel

DEVIATIONS = 1.5
NEARBY_EDGES = 3
ROUNDING_PX = 0.01  # so that a row of equal edges is never cut


def cluster_labels(points: Ints, edges: Ints) -> Ints:
    """(N,) labels, equal within a cluster, for points joined by (E, 2) Delaunay edges."""
    lengths = _lengths(points, edges)
    tree = spanning_tree(len(points), edges, lengths)
    labels = np.arange(len(points), dtype=np.int32)
    sums = np.zeros((len(points), 3), np.float32)
    _join_consistent(edges.take(tree, axis=0), lengths.take(tree), sums, labels)
    return labels


def spanning_tree(count: int, edges: Ints, lengths: Floats) -> Ints:
    """Indices of the edges in the minimum spanning tree of `count` points."""
    shortest_first = lengths.argsort(kind="stable").astype(np.int32)
    return _kruskal(edges, shortest_first, np.arange(count, dtype=np.int32))


@kernel
def _lengths(points: Ints, edges: Ints) -> Floats:
    lengths = np.empty(len(edges), np.float32)
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        dx, dy = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1]
        lengths[edge] = math.sqrt(dx * dx + dy * dy)
    return lengths


@kernel
def _kruskal(edges: Ints, shortest_first: Ints, parents: Ints) -> Ints:
    tree = np.empty(len(parents), np.int32)
    size = 0
    for edge in shortest_first:
        a, b = _root(parents, edges[edge, 0]), _root(parents, edges[edge, 1])
        if a != b:
            parents[a] = b
            tree[size] = edge
            size += 1
    return tree[:size]


@kernel
def _join_consistent(tree: Ints, lengths: Floats, sums: Floats, parents: Ints) -> None:
    """Give one parent to all points joined by edges not much longer than those on either side."""
    # Entry 2e + s stands for end s of edge e. `beyond` holds the number, sum and sum of squares
    # of the edge lengths beyond that end, `sums` those round a point. Each round adds one hop.
    ends = tree.reshape(-1)
    beyond, branch = np.empty((len(ends), 3), np.float32), np.empty((len(ends), 3), np.float32)
    beyond.fill(0)
    for _ in range(NEARBY_EDGES):
        sums.fill(0)
        for entry in range(len(ends)):
            length = lengths[entry >> 1]
            for k, term in enumerate((np.float32(1), length, length * length)):
                branch[entry, k] = term + beyond[entry ^ 1, k]
                sums[ends[entry], k] += branch[entry, k]
        for entry in range(len(ends)):
            for k in range(3):
                beyond[entry, k] = sums[ends[entry], k] - branch[entry, k]
    for edge in range(len(tree)):
        consistent = True
        for entry in (2 * edge, 2 * edge + 1):
            number = beyond[entry, 0]
            if number > 1:  # one edge has no spread to judge by
                mean = beyond[entry, 1] / number
                spread = math.sqrt(abs(beyond[entry, 2] / number - mean * mean))
                consistent &= lengths[edge] <= mean + DEVIATIONS * spread + ROUNDING_PX
        if consistent:
            parents[_root(parents, tree[edge, 0])] = _root(parents, tree[edge, 1])
    for i in range(len(parents)):
        parents[i] = _root(parents, parents[i])


@kernel
def _root(parents: Ints, node: np.int32) -> np.int32:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
