import dataclasses

import numpy as np
import pytest

from handloop.detection.forest.descriptors import STRIDE, ZERO
from handloop.detection.forest.priors import FLOOR, LeafPriors
from handloop.detection.forest.trees import VOTE_UNIT, VOTES_PER_LEAF, Forest
from handloop.detection.forest.voting import Votes
from handloop.imaging.boxes import as_boxes, centres, sizes


def depth(forest, link):
    return 0 if link < 0 else 1 + max(depth(forest, child) for child in forest.children[link])


def test_the_shipped_forest_has_15_trees_of_depth_20():
    forest = Forest.load()
    assert len(forest.roots) == 15
    assert depth(forest, forest.roots[0]) == 20


def test_descent_equals_a_plain_walk():
    forest = Forest.load()
    values = np.random.default_rng(0).integers(0, 36, (20, STRIDE), np.uint8)
    values[:, ZERO] = 0

    def walk(link, own):
        while link >= 0:
            first, second, threshold = forest.tests[link]
            link = forest.children[link, int(int(own[first]) - int(own[second]) >= threshold)]
        return ~link

    assert forest.leaves(values).tolist() == [[walk(r, v) for v in values] for r in forest.roots]


def test_a_forest_with_a_loop_is_refused():
    forest = Forest.load()
    children = forest.children.copy()
    children[5, 0] = 5
    with pytest.raises(ValueError, match="hang together"):
        dataclasses.replace(forest, children=children)


def one_leaf(ahead, octaves):
    votes = np.zeros((1, VOTES_PER_LEAF, 4), np.int8)
    votes[0, 0] = ahead / VOTE_UNIT, 0, octaves / VOTE_UNIT, 127
    no_nodes = np.empty((0, 3), np.int16), np.empty((0, 2), np.int32)
    return Forest(np.array([-1], np.int32), *no_nodes, np.array([255], np.uint8), votes)


def vote(patches, angles, weights):
    arrays = [np.array(values, np.float32) for values in (patches, angles, weights)]
    leaves = np.zeros((1, len(patches)), np.int32)
    return Votes((200, 160), one_leaf(2, 2), *arrays[:2], leaves, arrays[2])


def test_votes_turn_and_scale_with_their_patches():
    votes = vote([[84, 84, 8], [100, 68, 8], [116, 84, 8]], [0, np.pi / 2, np.pi], [1, 1, 1])
    boxes, _ = votes.peaks(1)
    assert centres(boxes)[0] == pytest.approx([100, 84], abs=1)
    assert sizes(boxes)[0] == pytest.approx(32, abs=1)


def test_a_vote_from_among_many_patches_counts_for_less():
    crowd = [[x, y, 8] for x in range(84, 120, 8) for y in range(68, 104, 8)]
    place = as_boxes([84, 68, 116, 100])
    alone = vote([[84, 84, 8]], [0], [1]).strengths_at(place)
    among = vote([[84, 84, 8], *crowd], [0] * 26, [1] + [0] * 25).strengths_at(place)
    assert 0 < among[0] < alone[0] / 2


def test_priors_start_neutral_learn_both_ways_and_forget():
    priors, leaves = LeafPriors(3), np.array([[0, 1, 2]], np.int32)
    assert priors.weights(leaves).tolist() == [1, 1, 1]
    for _ in range(100):
        priors.learn(leaves[:, :2], np.array([False, True]), 0.1)
    wrong, right, unseen = priors.weights(leaves)
    assert (wrong, unseen) == (pytest.approx(FLOOR), 1)
    assert right > 1.4
    for _ in range(800):
        priors.learn(leaves[:, :0], np.array([], bool), 0.5)
    assert priors.weights(leaves) == pytest.approx(1, abs=0.05)
