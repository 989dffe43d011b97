"""Grow one tree of the Hough forest (thesis ch. 2, 3.2.5)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from handloop.detection.forest.descriptors import CELLS, LENGTH, PER_CELL, RETINA, ZERO
from handloop.detection.forest.trees import VOTE_UNIT, VOTES_PER_LEAF, Forest
from handloop.imaging.arrays import Bytes, Doubles, Flags, Floats, Ints
from handloop.imaging.compiler import kernel

DEPTH = 20
TESTS = 200
SMALLEST_SPLIT = 40  # so that leaves hold about the thesis's 20 patches
JURY = 1500  # patches that choose a node's test; more would pick the same one
PARZEN = 0.7  # bandwidth in the patch's half widths


@dataclass(frozen=True, eq=False)
class Patches:
    """Training patches. `targets` is (N, 3) as in `Forest.votes`, in whole units."""

    descriptors: Bytes
    positive: Flags
    targets: Floats


def grow_tree(patches: Patches, rng: np.random.Generator) -> Forest:
    """A forest of one tree, grown on a bootstrap sample."""
    count = len(patches.positive)
    balance = patches.positive.sum() / max(
        count - int(patches.positive.sum()), 1
    )  # eq. 3.9's lambda
    tests: list[Ints] = []
    children: list[list[int]] = []
    leaves: list[Ints] = []

    def grow(members: Ints, depth: int) -> int:
        positive = patches.positive[members]
        hands = int(positive.sum())
        if depth < DEPTH and len(members) >= SMALLEST_SPLIT and hands > 0:
            # Offsets matter only among hands, and labels only where both kinds are left.
            by_offset = hands > 0.97 * len(members) or (
                hands > max(10, 0.3 * len(members)) and rng.random() < 0.5
            )
            jury = (members[positive] if by_offset else members)[:JURY]
            test = _choose_test(patches, jury, by_offset, rng)
            yes = _answers(patches.descriptors, members, test)
            if 0 < yes.sum() < len(members):
                node = len(tests)
                tests.append(test)
                children.append([])
                children[node] += [grow(members[~yes], depth + 1), grow(members[yes], depth + 1)]
                return node
        leaves.append(members)
        return -len(leaves)

    root = grow(rng.integers(count, size=count, dtype=np.int32), 0)
    probabilities = np.empty(len(leaves), np.uint8)
    votes = np.zeros((len(leaves), VOTES_PER_LEAF, 4), np.int8)
    for leaf, members in enumerate(leaves):
        hands = members[patches.positive[members]]
        others = balance * (len(members) - len(hands))
        probabilities[leaf] = round(255 * len(hands) / (len(hands) + others + 1))
        _modes(patches.targets[hands[:60]], votes[leaf])
    return Forest(
        np.array([root], np.int32),
        np.array(tests, np.int16).reshape(-1, 3),
        np.array(children, np.int32).reshape(-1, 2),
        probabilities,
        votes,
    )


def join(trees: list[Forest]) -> Forest:
    nodes = np.cumsum([0] + [len(tree.tests) for tree in trees]).tolist()
    leaves = np.cumsum([0] + [len(tree.probabilities) for tree in trees]).tolist()

    def relinked(links: list[Ints]) -> Ints:
        moved = [np.where(k < 0, k - leaves[i], k + nodes[i]) for i, k in enumerate(links)]
        return np.concatenate(moved)

    return Forest(
        relinked([tree.roots for tree in trees]),
        np.concatenate([tree.tests for tree in trees]),
        relinked([tree.children for tree in trees]),
        np.concatenate([tree.probabilities for tree in trees]),
        np.concatenate([tree.votes for tree in trees]),
    )


def _choose_test(patches: Patches, jury: Ints, by_offset: bool, rng: np.random.Generator) -> Ints:
    tests = _random_tests(patches.descriptors, jury, rng.random((TESTS, 5)))
    # Each side of a split is summed up by the total of these columns over its patches.
    columns = patches.targets[jury] if by_offset else patches.positive[jury, None]
    sums = _sums_of_yes(patches.descriptors, jury, tests, columns.astype(np.float32))
    return tests[_best(sums, len(jury), columns.sum(axis=0, dtype=np.float64), by_offset)]


@kernel
def _random_tests(values: Bytes, jury: Ints, draws: Doubles) -> Ints:
    """Compare one bin of two cells, or read one value. A random patch gives the threshold."""
    tests = np.empty((len(draws), 3), np.int32)
    for k in range(len(draws)):
        first = int(draws[k, 0] * LENGTH)
        if draws[k, 1] < 0.1:  # one value in 83 would hardly ever be tried otherwise
            first = PER_CELL * (int(draws[k, 0] * CELLS) + 1) - 1
        elif draws[k, 1] < 0.2:
            first = RETINA + int(draws[k, 0] * (LENGTH - RETINA))
        second = first % PER_CELL + PER_CELL * int(draws[k, 2] * CELLS)
        if first >= RETINA or second == first or draws[k, 3] < 0.4:
            second = ZERO
        patch = jury[int(draws[k, 4] * len(jury))]
        difference = np.int32(values[patch, first]) - np.int32(values[patch, second])
        tests[k, 0], tests[k, 1], tests[k, 2] = first, second, difference + (difference <= 0)
    return tests


@kernel
def _sums_of_yes(values: Bytes, jury: Ints, tests: Ints, columns: Floats) -> Floats:
    """(1 + columns, tests): how many patches answer yes, and the sums of their columns."""
    sums = np.zeros((1 + columns.shape[1], len(tests)), np.float32)
    yes = np.empty(len(tests), np.float32)
    for n in range(len(jury)):
        own = values[jury[n]]
        for k in range(len(tests)):
            first, second = own[np.uint32(tests[k, 0])], own[np.uint32(tests[k, 1])]
            yes[k] = np.int32(first) - np.int32(second) >= tests[k, 2]
        for column in range(len(sums)):
            amount = columns[n, column - 1] if column else np.float32(1)
            for k in range(len(tests)):
                sums[column, k] += yes[k] * amount
    return sums


@kernel
def _entropy(share: float) -> float:
    if not 0 < share < 1:
        return 0.0
    return -share * math.log(share) - (1 - share) * math.log(1 - share)


@kernel
def _best(sums: Floats, count: int, totals: Doubles, by_offset: bool) -> int:
    """The test with the least offset uncertainty, or the most normalised information gain."""
    best, best_merit = 0, -1.0
    for k in range(sums.shape[1]):
        yes, no = sums[0, k], count - sums[0, k]
        if min(yes, no) < 4:
            continue
        merit = 0.0
        if by_offset:  # what the split takes off the sum of squares, but for a constant
            for column in range(len(totals)):
                part = sums[1 + column, k]
                merit += part**2 / yes + (totals[column] - part) ** 2 / no
        else:
            before = _entropy(totals[0] / count)
            after = yes * _entropy(sums[1, k] / yes) + no * _entropy((totals[0] - sums[1, k]) / no)
            merit = 2 * (before - after / count) / (before + _entropy(yes / count))
        if merit > best_merit:
            best, best_merit = k, merit
    return best


@kernel
def _answers(values: Bytes, members: Ints, test: Ints) -> Flags:
    yes = np.empty(len(members), np.bool_)
    for n in range(len(members)):
        first, second = values[members[n], test[0]], values[members[n], test[1]]
        yes[n] = np.int32(first) - np.int32(second) >= test[2]
    return yes


@kernel
def _modes(targets: Floats, votes: NDArray[np.int8]) -> None:
    """Keep the modes of a leaf's Parzen density, each weighted by the share that it explains."""
    count = len(targets)
    near = np.empty((count, count), np.float32)
    for a in range(count):
        for b in range(count):
            distance = 0.0
            for axis in range(3):
                distance += (targets[a, axis] - targets[b, axis]) ** 2
            near[a, b] = math.exp(-distance / (2 * PARZEN**2))
    left = np.ones(count, np.float32)
    for k in range(min(VOTES_PER_LEAF, count)):
        mode, mass = 0, 1e-6
        for a in range(count):
            density = 0.0
            for b in range(count):
                density += near[a, b] * left[b]
            if density > mass:
                mode, mass = a, density
        for axis in range(3):
            mean = 0.0
            for b in range(count):
                mean += near[mode, b] * left[b] * targets[b, axis] / mass
            votes[k, axis] = min(max(round(mean / VOTE_UNIT), -127), 127)
        votes[k, 3] = round(127 * mass / (count + 1))
        for b in range(count):
            left[b] *= 1 - near[mode, b]
