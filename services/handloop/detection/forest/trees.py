"""The random Hough forest: which leaf a patch reaches, and what that leaf knows."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from handloop.detection.forest.descriptors import ZERO
from handloop.imaging.arrays import Bytes, Ints
from handloop.imaging.compiler import kernel
from handloop.models.store import Model

VOTES_PER_LEAF = 3
VOTE_UNIT = 1 / 20  # of a patch's half width for offsets, of an octave for sizes


@dataclass(frozen=True, eq=False)
class Forest(Model):
    """All trees' nodes in one table. A child of k >= 0 is node k; one below 0 is leaf ~k."""

    FILE = "forest.npz"

    roots: Ints
    """(trees,) as children are written."""
    tests: NDArray[np.int16]
    """(nodes, 3) first, second, threshold: is value[first] - value[second] >= threshold?"""
    children: Ints
    """(nodes, 2) for no and for yes."""
    probabilities: Bytes
    """(leaves,) that a patch here is part of a hand, 0 to 255 (eq. 3.9)."""
    votes: NDArray[np.int8]
    """(leaves, VOTES_PER_LEAF, 4): the way to the hand's centre in the patch's own frame and
    log2(hand size / half width), all in VOTE_UNIT, then a weight from 0 to 127."""

    def __post_init__(self) -> None:
        """Kernels do not check bounds, so a damaged file has to be caught here."""
        nodes, leaves = len(self.tests), len(self.probabilities)
        links = np.concatenate([self.roots, self.children.ravel()])
        forwards = (self.children < 0) | (self.children > np.arange(len(self.children))[:, None])
        if (
            (self.tests.shape, self.children.shape) != ((nodes, 3), (nodes, 2))
            or self.votes.shape != (leaves, VOTES_PER_LEAF, 4)
            or not ((-leaves <= links) & (links < nodes)).all()
            or not ((self.tests[:, :2] >= 0) & (self.tests[:, :2] <= ZERO)).all()
            or not forwards.all()
        ):
            raise ValueError("its trees do not hang together")

    @cached_property
    def fingerprint(self) -> str:
        """The same for two forests that send every patch to the same leaf."""
        shape = self.roots.tobytes() + self.tests.tobytes() + self.children.tobytes()
        return hashlib.sha256(shape).hexdigest()[:16]

    def leaves(self, descriptors: Bytes) -> Ints:
        """(trees, N): the leaf that each patch reaches in each tree."""
        return _descend(self.roots, self.tests, self.children, descriptors)


@kernel
def _descend(roots: Ints, tests: NDArray[np.int16], children: Ints, values: Bytes) -> Ints:
    """All patches take one step at a time, so that their waits for memory overlap."""
    places = np.empty((len(roots), len(values)), np.int32)
    moving = np.empty(len(values), np.uint32)
    for tree in range(len(roots)):
        place = places[tree]
        for n in range(len(values)):
            place[n], moving[n] = roots[tree], n
        count = len(values) if roots[tree] >= 0 else 0
        while count:
            still = 0
            for k in range(count):
                patch = moving[k]
                node = np.uint32(place[patch])
                first = np.int32(values[patch, np.uint16(tests[node, 0])])
                second = np.int32(values[patch, np.uint16(tests[node, 1])])
                child = children[node, np.uint8(first - second >= tests[node, 2])]
                place[patch], moving[np.uint32(still)] = child, patch
                still += child >= 0
            count = still
        for n in range(len(values)):
            place[n] = ~place[n]
    return places
