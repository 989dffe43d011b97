"""An online random forest that forgets (after Saffari et al., 2009), in bounded memory."""

import numpy as np

from handloop.imaging.arrays import Flags, Floats, Ints
from handloop.imaging.compiler import kernel

TREES, DEPTH, NODES = 10, 20, 127
REPEATS = 2.0  # how often a tree sees an example, on average. More than 1 makes it learn sooner.
TESTS = 10  # that each leaf tries out
LEAST_EXAMPLES, LEAST_GAIN = 14, 0.04  # for a split; the gain is in Gini impurity
LEAF_MEMORY = 60.0  # examples; older ones fade
CONFIDENT = 4.0  # examples in a leaf for it to have half a vote
DISCARD_EVERY = 400  # examples between replacements of the worst tree
ERROR_MEMORY = 0.02
# A node's row of `_links`. Its children are neighbours, and a leaf has 0 for the first.
CHILD, FEATURE, LEVEL, SEEN = range(4)
# And of `_values`. The last two count its examples.
THRESHOLD, BACKGROUND, CONTEXT = range(3)


class OnlineForest:
    """Tells two kinds of feature vector apart."""

    def __init__(self, features: int, rng: np.random.Generator) -> None:
        self._features, self._rng = features, rng
        self._links = np.zeros((TREES, NODES, 4), np.int32)
        self._values = np.zeros((TREES, NODES, 3), np.float32)
        self._tested = rng.integers(features, size=(TREES, NODES, TESTS), dtype=np.int32)
        # For each test: its threshold, then examples of each kind below it and above it.
        self._trials = np.zeros((TREES, NODES, TESTS, 5), np.float32)
        self._sizes = np.ones(TREES, np.int32)
        self._errors = np.zeros(TREES, np.float32)
        self._since_discard = 0
        self.positives = 0
        """How many examples of the rarer kind it has been shown."""

    def predict(self, features: Floats) -> Floats:
        """(N,) probabilities for (N, features)."""
        return _predict(self._links, self._values, features)

    def learn(self, features: Floats, labels: Flags) -> None:
        """Each tree sees an example a Poisson number of times, and is tested on those it skips."""
        repeats = self._rng.poisson(REPEATS, (TREES, len(labels))).astype(np.int32)
        trees = self._links, self._values, self._tested, self._trials, self._sizes, self._errors
        _learn(*trees, features, labels, repeats)
        self.positives += int(np.count_nonzero(labels))
        self._since_discard += len(labels)
        if self._since_discard >= DISCARD_EVERY:
            self._since_discard = 0
            # A full tree can learn nothing new, however good it is on the old.
            self._discard(int(np.argmax(self._errors + 0.1 * self._sizes / NODES)))

    def _discard(self, tree: int) -> None:
        self._links[tree] = self._values[tree] = self._trials[tree] = self._errors[tree] = 0
        self._tested[tree] = self._rng.integers(self._features, size=(NODES, TESTS))
        self._sizes[tree] = 1


@kernel
def _leaf(links: Ints, values: Floats, tree: int, features: Floats, n: int) -> int:
    node = 0
    while links[tree, node, CHILD]:
        above = features[n, links[tree, node, FEATURE]] > values[tree, node, THRESHOLD]
        node = links[tree, node, CHILD] + above
    return node


@kernel
def _predict(links: Ints, values: Floats, features: Floats) -> Floats:
    votes, voters = np.zeros(len(features), np.float32), np.ones(len(features), np.float32)
    for tree in range(TREES):
        for n in range(len(features)):
            leaf = _leaf(links, values, tree, features, n)
            seen = values[tree, leaf, BACKGROUND] + values[tree, leaf, CONTEXT]
            votes[n] += values[tree, leaf, CONTEXT] / (seen + CONFIDENT)
            voters[n] += seen / (seen + CONFIDENT)
    for n in range(len(features)):
        votes[n] /= voters[n]
    return votes


@kernel
def _learn(
    links: Ints,
    values: Floats,
    tested: Ints,
    trials: Floats,
    sizes: Ints,
    errors: Floats,
    features: Floats,
    labels: Flags,
    repeats: Ints,
) -> None:
    for tree in range(TREES):
        for n in range(len(labels)):
            leaf = _leaf(links, values, tree, features, n)
            own, kind, weight = values[tree, leaf], int(labels[n]), repeats[tree, n]
            if weight == 0:
                wrong = (own[CONTEXT] > own[BACKGROUND]) != labels[n]
                errors[tree] += ERROR_MEMORY * (wrong - errors[tree])
                continue
            own[BACKGROUND + kind] += weight
            kept = min(LEAF_MEMORY / (own[BACKGROUND] + own[CONTEXT]), 1.0)
            own[BACKGROUND], own[CONTEXT] = kept * own[BACKGROUND], kept * own[CONTEXT]
            if sizes[tree] + 2 > NODES or links[tree, leaf, LEVEL] >= DEPTH:
                continue
            seen = links[tree, leaf, SEEN] = links[tree, leaf, SEEN] + 1
            for test in range(min(seen, TESTS)):
                value = features[n, tested[tree, leaf, test]]
                if test == seen - 1:  # each test takes its threshold from another example
                    trials[tree, leaf, test, 0] = value
                above = value > trials[tree, leaf, test, 0]
                trials[tree, leaf, test, 1 + 2 * above + kind] += weight
            if seen >= LEAST_EXAMPLES and seen % 4 == 0:
                sizes[tree] += _split(
                    links[tree], values[tree], tested[tree, leaf], trials[tree], leaf, sizes[tree]
                )


@kernel
def _impurity(first: float, second: float) -> float:
    return 2 * first * second / (first + second + 1e-6)


@kernel
def _split(links: Ints, values: Floats, tested: Ints, trials: Floats, leaf: int, free: int) -> int:
    """Split a leaf by its best test, if that is good enough. Returns the number of nodes used."""
    best, best_gain = -1, LEAST_GAIN
    for test in range(TESTS):
        _, a, b, c, d = trials[leaf, test]
        gain = (_impurity(a + c, b + d) - _impurity(a, b) - _impurity(c, d)) / (a + b + c + d)
        if gain > best_gain:
            best, best_gain = test, gain
    if best < 0:
        return 0
    links[leaf, CHILD], links[leaf, FEATURE] = free, tested[best]
    values[leaf, THRESHOLD] = trials[leaf, best, 0]
    for side in range(2):
        links[free + side, LEVEL] = links[leaf, LEVEL] + 1
        values[free + side, BACKGROUND] = trials[leaf, best, 1 + 2 * side]
        values[free + side, CONTEXT] = trials[leaf, best, 2 + 2 * side]
    return 2
