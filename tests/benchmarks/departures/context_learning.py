"""The thesis's ways of learning and matching context."""

from functools import partial
from unittest.mock import patch

import numpy as np
from patching import afresh

import handloop
from handloop.context import forest, learner, selection
from handloop.context.patches import CELL, DISTANCES, FEATURES, GRID, HISTOGRAMS, describe
from handloop.tracking.classic import track

LEARN = learner.ContextLearner.learn


def correlated(one, context, *args, learn=track.FilteredTrack.learn_context):
    """Keep what `Cover.look` needs to correlate the forest's maps."""
    one.cover.parts = context, one.track.surroundings
    learn(one, context, *args)


def correlate(cover, window, elapsed_s, look=track.Cover.look):
    look(cover, window, elapsed_s)
    if parts := getattr(cover, "parts", None):
        cover.hint = parts[0].look(parts[1], window.place)


def hand_sized(window, skin_table):
    """Each patch is made of the four diagonal neighbours, which cover a hand's size."""
    grid = describe(window, skin_table).reshape(GRID, GRID, FEATURES)
    grid = np.pad(grid, ((1, 1), (1, 1), (0, 0)), "edge")
    a, b, c, d = grid[:-2, :-2], grid[:-2, 2:], grid[2:, :-2], grid[2:, 2:]
    features, sums = a + b + c + d, slice(HISTOGRAMS, None, 4)
    for k, haar in enumerate((a - b + c - d, a + b - c - d, a - b - c + d), 1):
        features[..., HISTOGRAMS + k :: 4] = haar[..., sums]
    return features.reshape(-1, FEATURES)


def by_flow(context, earlier, place, now, with_hand, in_place, moving, rng):
    """Context is near the hand and shares its flow; background does neither."""
    flow = handloop.sparse_flow(context._image, earlier.image)
    move = earlier.place.centre - place.centre
    cells = np.rint((flow.points - place.centre) / (CELL * place.hand_size)) + GRID // 2
    inside = ((cells >= 0) & (cells < GRID)).all(axis=1)
    patches = (cells[inside] @ [1, GRID]).astype(np.int32)
    agrees = np.hypot(*(flow.vectors[inside] - move).T) < np.hypot(*move) / 2
    distances = DISTANCES.ravel()[patches]
    near = (distances > selection.NEAREST) & (distances < selection.FARTHEST)
    found = selection._mean_shift(patches[near & agrees], moving)
    others = patches[(distances >= selection.FARTHEST) & ~agrees]
    others = rng.permutation(others)[: selection.BACKGROUND_EXAMPLES]
    order = rng.permutation(len(found) + len(others))
    return np.concatenate([found, others])[order], order < len(found)


def learn_by_flow(context, own, place, now_s):
    with patch.object(learner, "pick_examples", partial(by_flow, context, own.earlier, place)):
        LEARN(context, own, place, now_s)


def learn_apart(context, own, place, now_s):
    if not hasattr(own, "forest"):
        own.forest = forest.OnlineForest(FEATURES, context._rng)
    context._forest = own.forest
    LEARN(context, own, place, now_s)


def discard_by_chance(trees, worst, discard=forest.OnlineForest._discard):
    """Saffari's rule: a random tree goes, with its error as the probability."""
    tree = trees._rng.integers(forest.TREES)
    if trees._rng.random() < trees._errors[tree]:
        discard(trees, tree)


CHANGES = {
    "hand-sized patches": {learner: {"describe": hand_sized}},
    "in every frame, unweighted": {learner: {"LEARN_EVERY_S": 0, "AT_REST": 1.0}},
    "large trees, discarded by chance": {
        forest: {"NODES": 2047} | afresh(forest, "_learn"),
        forest.OnlineForest: {"_discard": discard_by_chance},
    },
    "examples by sparse flow": {learner.ContextLearner: {"learn": learn_by_flow}},
    "a forest for each hand": {learner.ContextLearner: {"learn": learn_apart}},
    "correlation": {
        track.FilteredTrack: {"learn_context": correlated},
        track.Cover: {"look": correlate},
    },
}
